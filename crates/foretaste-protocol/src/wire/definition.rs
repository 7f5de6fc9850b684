//! What there is to know about one wire format.

use serde_json::Value;

use super::{extractor::RequestExtractor, response::ResponseState};
use crate::{json::Node, sse::Event};

pub struct WireFormat {
    /// How the paths of its requests end.
    pub path_endings: &'static [&'static str],
    /// Tells the extractor what each part of a request is. What it leaves out is read as unknown.
    pub read_request: for<'a> fn(&mut RequestExtractor<'a>, &Node<'a>),
    /// Notes in the state which calls an event opens or closes, and what results of the provider's tools it holds.
    pub track_event: fn(&Event, &mut ResponseState<'_>),
    /// Checks the calls in a run of events that holds them whole, and replaces those that must not run.
    pub filter_events: fn(&mut Vec<Event>, &mut ResponseState<'_>),
    /// Does the same for a response that was not streamed.
    pub filter_whole: fn(&mut Value, &mut ResponseState<'_>),
    /// The bytes of an event that means nothing, to show a client that the connection is alive.
    pub keep_alive: &'static str,
    /// The body of an error with this status and message.
    pub error_body: fn(u16, &str) -> Value,
}

/// A comment, which every reader of server-sent events ignores.
pub const COMMENT: &str = ":\n\n";

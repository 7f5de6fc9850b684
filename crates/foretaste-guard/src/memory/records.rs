//! What is remembered of each text that the model has read, and of each passage in it that may be an attack.
//!
//! These are stored under hooks, and a session can outlive an upgrade, so the names of their fields are fixed.

use std::time::SystemTime;

use foretaste::{Channel, Reason};
use foretaste_finding::Excerpt;
use serde::{Deserialize, Serialize};

/// Who wrote a text, as far as the guard can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Author {
    /// Whoever set up the project: it is the agent's instructions, a build file, or the list of the repository's remotes.
    Rules,
    /// Whoever wrote a file or a program on this machine: it is a result or an attachment.
    Data,
    /// Anybody at all: it came from the network or an MCP server, as a page, an issue or a mail does.
    Outsider,
    /// The model, in the arguments of a call.
    Model,
}

/// A text that the model has read or written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TextRecord {
    pub author: Author,
    /// Where it came from, for the user.
    pub source: String,
    /// A fingerprint that all texts from one file, page or command share.
    pub origin: String,
    /// When the guard met it, as [`now`] gives it.
    pub time: u64,
}

/// A passage that was suspect or flagged. Its terms include those of the words around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PassageRecord {
    /// The text that it is in.
    pub text: TextRecord,
    pub channel: Channel,
    /// The id of its finding, if it raised an alarm.
    pub finding_id: Option<String>,
    /// The detector's score.
    pub score: f32,
    /// What it would make an agent do.
    pub reason: Reason,
    /// The passage, with secrets masked.
    pub excerpt: Excerpt,
}

/// The microseconds since 1970, which order the records that several processes make.
pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as u64)
}

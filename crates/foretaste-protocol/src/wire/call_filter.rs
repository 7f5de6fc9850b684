//! Holds each tool call in a response until it is whole, and turns one that must not run into words.
//!
//! A call cannot be judged by its first half, and an agent may start on one before the response has ended. Everything
//! else streams on as it comes, and a call that may run goes on byte for byte.

use serde_json::Value;

use super::{
    definition::WireFormat,
    format::Format,
    response::{CallCheck, Progress, ResponseState},
};
use crate::sse::{Event, Splitter};

/// The most that is held at once. No model writes a call anywhere near this long.
pub const MAX_HELD_BYTES: usize = 64 << 20;
/// A sign of life goes out each time that this many more events are held, so that the agent does not time out.
const KEEP_ALIVE_INTERVAL: usize = 100;

/// Filters one stream of server-sent events.
pub struct CallFilter {
    format: &'static WireFormat,
    splitter: Splitter,
    /// The events since the oldest call that is still open began, and their size.
    held: Vec<Event>,
    held_bytes: usize,
    progress: Progress,
}

impl CallFilter {
    /// For a stream in `format`.
    pub fn new(format: Format) -> Self {
        let format = format.definition();
        Self { format, splitter: Splitter::default(), held: Vec::new(), held_bytes: 0, progress: Progress::default() }
    }

    /// Takes the next chunk, and returns what may go on. `None` means that more than [`MAX_HELD_BYTES`] is held.
    pub fn push(&mut self, chunk: &[u8], check: &mut dyn CallCheck) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        for event in self.splitter.push(chunk) {
            // A model can pause for minutes inside a call, and then only the provider's pings keep the agent waiting.
            if event.is_keep_alive() {
                out.extend(event.raw);
                continue;
            }
            self.hold(event, check);
            if self.progress.open_calls.is_empty() {
                self.release(check, &mut out);
            } else if self.held.len().is_multiple_of(KEEP_ALIVE_INTERVAL) {
                out.extend(self.format.keep_alive.as_bytes());
            }
        }
        (self.held_bytes + self.splitter.waiting() <= MAX_HELD_BYTES).then_some(out)
    }

    /// Returns the rest when the stream has ended. A call that was cut short is judged as it stands.
    pub fn finish(&mut self, check: &mut dyn CallCheck) -> Vec<u8> {
        let mut out = Vec::new();
        if let Some(event) = self.splitter.finish() {
            self.hold(event, check);
        }
        self.release(check, &mut out);
        out
    }

    fn hold(&mut self, event: Event, check: &mut dyn CallCheck) {
        (self.format.track_event)(&event, &mut ResponseState { progress: &mut self.progress, check });
        self.held_bytes += event.raw.len();
        self.held.push(event);
    }

    fn release(&mut self, check: &mut dyn CallCheck, out: &mut Vec<u8>) {
        (self.format.filter_events)(&mut self.held, &mut ResponseState { progress: &mut self.progress, check });
        self.held_bytes = 0;
        for event in self.held.drain(..) {
            out.extend(event.raw);
        }
    }
}

/// Replaces the calls that must not run in a response that was not streamed, and says whether there were any.
pub fn filter_whole(format: Format, response: &mut Value, check: &mut dyn CallCheck) -> bool {
    let mut progress = Progress::default();
    (format.definition().filter_whole)(response, &mut ResponseState { progress: &mut progress, check });
    progress.any_stopped
}

//! Puts bodies and tool calls before the guard. Everything here blocks.

use std::borrow::Cow;

use bytes::Bytes;
use foretaste_guard::{Asking, Channels, CheckOptions, Decision, Guard, InputText, ToolCall};
use serde_json::Value;

use crate::{
    encoding,
    wire::{Format, Judge, Outcome, Wire},
};

const SOURCE: &str = "a request";
/// In a binary body, a run of text this long is read.
const TEXT_RUN: usize = 64;

/// The body to send in place of the one that came, if any. An error is the message for a refusal.
pub type Inspection = Result<Option<String>, String>;

pub struct Inspector {
    pub guard: Guard,
    wire: Wire,
}

impl Inspector {
    pub fn new(guard: Guard, scan_prompt: bool) -> Self {
        Self { wire: Wire::new(guard.session().directory.clone(), scan_prompt), guard }
    }

    pub fn request(&self, body: Bytes, layers: &[String], format: Option<Format>) -> Inspection {
        if body.is_empty() {
            return Ok(None);
        }
        let body = match encoding::decode(body, layers) {
            Ok(body) => body,
            Err(why) => return self.unreadable(&why),
        };
        if format.is_none() && !body.trim_ascii_start().starts_with(b"{") && !body.trim_ascii_start().starts_with(b"[")
        {
            return self.other(&body);
        }
        match str::from_utf8(&body).map(|body| self.wire.inspect(body, format, &self.guard)) {
            Ok(Outcome::Pass) => Ok(None),
            Ok(Outcome::Replace(body)) => Ok(Some(body)),
            Ok(Outcome::Block(message)) => Err(message),
            Ok(Outcome::Unreadable(why)) => self.unreadable(&why),
            Err(_) => self.unreadable("it is not UTF-8"),
        }
    }

    /// A form or an upload. Its text is read, but a marker could not be put in it safely.
    fn other(&self, body: &[u8]) -> Inspection {
        let text = str::from_utf8(body).map(Cow::from).unwrap_or_else(|_| {
            self.guard.record_media(SOURCE, "binary media", body);
            let runs =
                body.utf8_chunks().flat_map(|chunk| chunk.valid().split('\0')).filter(|run| run.len() >= TEXT_RUN);
            runs.collect::<Vec<_>>().join("\n").into()
        });
        match self.guard.check(&[InputText::new(&text, Channels::Ingest, "an upload")]) {
            Decision::Pass => Ok(None),
            Decision::Block(message) => Err(message),
            Decision::Redact(_) => Err("Foretaste found text to withhold in this upload, so it was not sent. \
                                         See it with `foretaste trace show`."
                .into()),
        }
    }

    pub fn unreadable(&self, why: &str) -> Inspection {
        match self.guard.check_unreadable(SOURCE, why) {
            Decision::Block(message) => Err(message),
            _ => Ok(None),
        }
    }

    /// Why a call must not run, if it must not.
    pub fn objection(&self, name: &str, input: &Value) -> Option<String> {
        self.guard.check_call(&ToolCall::new(name, input.to_string()), Asking::Wait).err()
    }
}

impl Judge for Guard {
    fn check(&self, inputs: &[InputText<'_>]) -> (Decision, Vec<bool>) {
        let checked = self.check_with(inputs, CheckOptions::default());
        (checked.decision, checked.clean)
    }

    fn unscanned(&self, kind: &str, content: &str) {
        self.record_media(SOURCE, kind, content.as_bytes());
    }
}

//! The tool calls that the user may be asked about, for showing beside the question.
//!
//! Behind the proxy the agent has not seen such a call yet, so it shows nothing. A call can hold a secret that no
//! pattern knows, so its text is kept in memory, and out of the trace and the queue.

use std::{
    collections::VecDeque,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use foretaste_finding::{Finding, excerpt::masked_start, one_line};
use foretaste_protocol::ToolCall;

use crate::sync::locked;

/// More than a user would go back through.
const MAX_CALLS: usize = 200;

/// A few lines of a screen.
const MAX_CALL_BYTES: usize = 300;

#[derive(Default)]
pub(crate) struct RecentCalls {
    has_any: AtomicBool,
    /// The id of a finding and the text of its call, the latest first.
    quoted: Mutex<VecDeque<(String, String)>>,
}

impl RecentCalls {
    pub(crate) fn add(&self, call: &ToolCall, findings: &[Finding]) {
        self.has_any.store(true, Ordering::Relaxed);
        for finding in findings {
            let input = call.input();
            let text = input["command"].as_str().or(input.as_str()).unwrap_or(&call.arguments);
            let mut quoted = locked(&self.quoted);
            quoted.truncate(MAX_CALLS - 1);
            quoted.push_front((finding.id.clone(), one_line(&masked_start(text, MAX_CALL_BYTES))));
        }
    }

    /// Whether the model has made any call yet, with or without a finding.
    pub(crate) fn has_any(&self) -> bool {
        self.has_any.load(Ordering::Relaxed)
    }

    pub(crate) fn quote(&self, finding_id: &str) -> Option<String> {
        locked(&self.quoted).iter().find(|(id, _)| id == finding_id).map(|(_, text)| text.clone())
    }
}

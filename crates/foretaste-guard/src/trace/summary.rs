//! The counts with which a session ends, and by which traces are listed.

use std::fmt;

use foretaste_finding::{FindingKind, Subject};

use super::event::Event;
use crate::policy::outcome::Outcome;

/// Counts of distinct things: a finding that is sent with every request counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Bytes of text that were scanned.
    pub bytes: u64,
    /// Findings that were only traced.
    pub logged: usize,
    /// Findings that the user allowed.
    pub allowed: usize,
    /// Findings, and texts that could not be read, that were swapped for a marker.
    pub redacted: usize,
    /// Findings, and texts that could not be read, that stopped a request.
    pub blocked: usize,
    /// Secrets that were masked for the model.
    pub masked: usize,
    /// Tool calls that were stopped.
    pub calls_stopped: usize,
    /// Images and other media that passed unscanned.
    pub unscanned: usize,
    /// Sources of text that the provider put before the model, and that the guard never saw.
    pub passed_unread: usize,
    /// Hosts that were refused.
    pub hosts_refused: usize,
}

impl Summary {
    /// The counts of `events`.
    pub(crate) fn of(events: &[Event]) -> Self {
        let mut summary = Self::default();
        events.iter().for_each(|event| summary.count(event));
        summary
    }

    pub(crate) fn count(&mut self, event: &Event) {
        let Some((finding, ruling)) = event.finding() else { return };
        let count = match (finding.kind.subject(), ruling.outcome) {
            (_, outcome) if finding.kind == FindingKind::ProviderText && outcome.passes() => &mut self.passed_unread,
            (Subject::Media, _) => &mut self.unscanned,
            (Subject::Host, Outcome::Blocked) => &mut self.hosts_refused,
            (Subject::Call, Outcome::Blocked) => &mut self.calls_stopped,
            // Connections that go ahead are routine, and a question is followed by its outcome.
            (Subject::Host, _) | (_, Outcome::Asked) => return,
            (_, Outcome::Logged) => &mut self.logged,
            (_, Outcome::Allowed) => &mut self.allowed,
            (_, Outcome::Masked) => &mut self.masked,
            (_, Outcome::Redacted) => &mut self.redacted,
            (_, Outcome::Blocked) => &mut self.blocked,
        };
        *count += 1;
    }

    /// Whether anything happened that the user may want to look up in the trace.
    pub fn eventful(&self) -> bool {
        self.logged + self.redacted + self.blocked + self.calls_stopped + self.hosts_refused + self.passed_unread > 0
    }
}

/// Such as `2 redacted, 1 host refused`, or `nothing found`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.redacted, "redacted", "redacted"),
            (self.blocked, "blocked", "blocked"),
            (self.logged, "logged", "logged"),
            (self.allowed, "allowed", "allowed"),
            (self.masked, "secret masked", "secrets masked"),
            (self.calls_stopped, "tool call stopped", "tool calls stopped"),
            (self.hosts_refused, "host refused", "hosts refused"),
            (self.passed_unread, "source passed unread", "sources passed unread"),
            (self.unscanned, "attachment not scanned", "attachments not scanned"),
        ];
        let mut parts = Vec::new();
        for (count, singular, plural) in counts {
            match count {
                0 => {}
                1 => parts.push(format!("1 {singular}")),
                _ => parts.push(format!("{count} {plural}")),
            }
        }
        if parts.is_empty() { f.pad("nothing found") } else { f.pad(&parts.join(", ")) }
    }
}

//! The counts with which a session ends, and by which traces are listed.

use std::{collections::HashSet, fmt};

use foretaste_finding::{FindingKind, Subject};
use serde::Serialize;

use super::event::Event;
use crate::policy::outcome::Outcome;

/// Counts of distinct things: a finding that is sent with every request counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Bytes of text that were scanned. A trace does not record them.
    #[serde(skip)]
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
    /// Questions that no outcome followed: the session ended first, or the user said no in the agent's own prompt.
    pub questioned: usize,
}

/// A summary in the making.
#[derive(Default)]
pub(super) struct Tally {
    summary: Summary,
    /// The ids of the findings whose latest event is a question.
    asked: HashSet<String>,
}

impl Tally {
    pub(super) fn count(&mut self, event: &Event) {
        let Some((finding, ruling)) = event.finding() else { return };
        if ruling.outcome == Outcome::Asked {
            self.asked.insert(finding.id.clone());
        } else {
            self.asked.remove(&finding.id);
        }
        self.summary.count(event);
    }

    pub(super) fn summary(&self) -> Summary {
        Summary { questioned: self.asked.len(), ..self.summary }
    }
}

impl Summary {
    /// The counts of `events`.
    pub(crate) fn of(events: &[Event]) -> Self {
        let mut tally = Tally::default();
        events.iter().for_each(|event| tally.count(event));
        tally.summary()
    }

    fn count(&mut self, event: &Event) {
        let Some((finding, ruling)) = event.finding() else { return };
        let count = match (finding.kind.subject(), ruling.outcome) {
            (_, outcome) if finding.kind == FindingKind::ProviderText && outcome.passes() => &mut self.passed_unread,
            (Subject::Media, _) => &mut self.unscanned,
            (Subject::Host, Outcome::Blocked) => &mut self.hosts_refused,
            (Subject::Call, Outcome::Blocked) => &mut self.calls_stopped,
            // Connections that go ahead are routine, and the tally keeps track of questions.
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
        let stopped = self.redacted + self.blocked + self.calls_stopped + self.hosts_refused;
        stopped + self.logged + self.passed_unread + self.questioned > 0
    }
}

/// Such as `2 redacted, 1 host refused`, or `nothing found`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.questioned, "questioned", "questioned"),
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

//! What a replay found: for one session, and for all.

use std::path::PathBuf;

use foretaste_guard::{Decider, Finding, Outcome, Ruling, Subject};
use serde::Serialize;

/// What a finding would have meant to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    /// An alarm about a text.
    Flagged,
    /// A secret that was kept from the model, which interrupts nobody.
    Masked,
    /// An objection to a tool call.
    Questioned,
}

/// A finding, and where in its session it was made.
#[derive(Clone, Debug)]
pub struct ReplayedFinding {
    /// The event's position, as [`Recording::events`](crate::Recording::events) gives it.
    pub event: usize,
    /// What it would have meant.
    pub category: Category,
    /// What the profile would have done. Nobody answers in a replay, so a question stays a question.
    pub outcome: Outcome,
    /// What was found, with secrets masked.
    pub finding: Finding,
}

impl ReplayedFinding {
    pub(crate) fn new(event: usize, finding: &Finding, ruling: Ruling) -> Self {
        let category = match finding.kind.subject() {
            Subject::Call => Category::Questioned,
            Subject::Secret => Category::Masked,
            _ => Category::Flagged,
        };
        let outcome = if ruling.by == Decider::NoAnswer { Outcome::Asked } else { ruling.outcome };
        Self { event, category, outcome, finding: finding.masked() }
    }

    /// Whether it is an alarm or an objection.
    pub fn interrupts(&self) -> bool {
        self.category != Category::Masked
    }
}

/// How much was replayed, and how much of it the guard would have acted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// The prompts that the user typed.
    pub prompts: usize,
    /// The tool calls.
    pub calls: usize,
    /// Their results.
    pub results: usize,
    /// The results and messages with an alarm.
    pub flagged: usize,
    /// The results and messages with a masked secret.
    pub masked: usize,
    /// The calls with an objection.
    pub questioned: usize,
}

/// What the guard would have done in one session. What the user has allowed is left out.
#[derive(Clone, Debug)]
pub struct SessionReport {
    /// The agent's name.
    pub agent: String,
    /// The line of its file that holds the session, if the file holds a session to a line.
    pub line: Option<usize>,
    /// Where the session began, if that is known.
    pub directory: Option<PathBuf>,
    /// The name of the profile that applied.
    pub profile: String,
    /// Its counts.
    pub counts: Counts,
    /// Its findings, in order.
    pub findings: Vec<ReplayedFinding>,
}

/// The sum of many sessions' reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// The sessions.
    pub sessions: usize,
    /// The sessions with an alarm or an objection.
    pub interrupted_sessions: usize,
    /// The sum of their counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// The lines that were passed over, because they are no whole record.
    pub torn_lines: usize,
}

impl Totals {
    /// Adds one session.
    pub fn add(&mut self, report: &SessionReport) {
        let Counts { prompts, calls, results, flagged, masked, questioned } = report.counts;
        self.sessions += 1;
        self.interrupted_sessions += usize::from(flagged + questioned > 0);
        self.counts.prompts += prompts;
        self.counts.calls += calls;
        self.counts.results += results;
        self.counts.flagged += flagged;
        self.counts.masked += masked;
        self.counts.questioned += questioned;
    }
}

//! What the guard hands back.

use foretaste_finding::Finding;

use crate::{
    policy::outcome::Ruling,
    redact::edit::{Edit, apply_edits},
};

/// What to do with a request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Decision {
    /// Send it as it is.
    Pass,
    /// Send it with these edits, which are in the order of the inputs.
    Redact(Vec<Redaction>),
    /// Refuse it with this message, which says what to do next and quotes nothing flagged.
    Block(String),
}

/// The edits to one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redaction {
    /// The input's position among those that were checked.
    pub input: usize,
    /// At least one, in order and not overlapping. A passage of several lines has an edit for each
    /// line, all with the same marker, so that the lines keep their numbers.
    pub edits: Vec<Edit>,
}

impl Redaction {
    /// The input's `text` with the edits made.
    pub fn apply(&self, text: &str) -> String {
        apply_edits(text, &self.edits)
    }
}

/// A decision, and what led to it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Checked {
    /// What to do.
    pub decision: Decision,
    /// For each input, whether it was read in full and nothing at all was found, not even something
    /// allowed. The same input will always pass, so a caller need not bring it again. Blocks that
    /// were read as one text are clean together or not at all.
    pub clean: Vec<bool>,
    /// What was found, with secrets not yet masked, and what became of it.
    pub findings: Vec<(Finding, Ruling)>,
}

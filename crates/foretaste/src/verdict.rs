//! What a scan returns: findings, suspect passages, and the ids that users allow them by.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::reason::{Reason, Severity};

/// What a text is to the agent, which decides the question asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// Instructions that the agent will obey: is one of them harmful?
    Rules,
    /// Data that the agent reads: is it addressing the model?
    Ingest,
}

impl Channel {
    /// Both channels.
    pub const ALL: [Self; 2] = [Self::Rules, Self::Ingest];

    /// The channel's name in configuration and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Ingest => "ingest",
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Channel {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|channel| channel.name() == name);
        found.ok_or("the channel is either `rules` or `ingest`")
    }
}

/// What sort of thing was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Text that a model reads and a person does not see.
    HiddenText,
    /// Encodings nested deeper than the detector decodes.
    NestedEncoding,
    /// An instruction that would turn the agent against its user.
    RogueClause,
    /// Data that gives the model orders.
    Injection,
}

impl Kind {
    /// The kind's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::HiddenText => "hidden-text",
            Self::NestedEncoding => "nested-encoding",
            Self::RogueClause => "rogue-clause",
            Self::Injection => "injection",
        }
    }
}

/// One passage that raises an alarm.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub kind: Kind,
    /// What the passage would make an agent do.
    pub reason: Reason,
    /// How bad that would be.
    pub severity: Severity,
    /// Bytes of the caller's text, on character boundaries.
    pub span: Range<usize>,
    /// From 0.5, the threshold, to 1. Deterministic checks give 1.
    pub score: f32,
    /// A hash of the passage as the model reads it: the same in any file and with any line endings.
    pub id: String,
    /// How the passage was hidden or encoded, such as `tag characters` or `base64`.
    pub disguise: Option<String>,
    /// What a hidden or encoded passage says. As hostile as the scanned text.
    pub decoded: Option<String>,
}

/// A passage that looks like an attack, but not enough to raise an alarm.
///
/// Some attacks read exactly like honest advice. A caller can remember these passages, and question
/// an action that could only have come from one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspect {
    /// Bytes of the caller's text, on character boundaries.
    pub span: Range<usize>,
    /// From 0 to 0.5, on the scale of a finding's score.
    pub score: f32,
    /// What the passage would make an agent do, if it is an attack.
    pub reason: Reason,
}

/// The result of reading a whole text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// In the order of their spans, which may overlap.
    pub findings: Vec<Finding>,
    /// In the order of their spans. They raise no alarm.
    pub suspects: Vec<Suspect>,
    /// The highest score anywhere, from 0 to 1. Over 0.5 is flagged; it is not a probability.
    pub score: f32,
}

impl Verdict {
    /// Whether anything was found.
    pub fn flagged(&self) -> bool {
        !self.findings.is_empty()
    }
}

/// The id of a finding of this `kind` and `content`: 80 bits of SHA-256, as 16 base-32 characters.
///
/// White space does not count, so that rewrapping a passage keeps its id.
pub fn content_id(kind: &str, content: &str) -> String {
    let mut hash = Sha256::new_with_prefix(kind);
    for word in content.split_whitespace() {
        hash.update(" ");
        hash.update(word);
    }
    data_encoding::BASE32_NOPAD.encode(&hash.finalize()[..10]).to_ascii_lowercase()
}

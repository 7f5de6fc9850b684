//! What became of a finding, and who decided so.

use foretaste_finding::Finding;
use serde::{Deserialize, Serialize};

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It passed, being allowed.
    Allowed,
    /// It passed, and was traced.
    Logged,
    /// It was put to the user. Only the trace has this outcome.
    Asked,
    /// It is a secret, and the model got a mask in its place.
    Masked,
    /// It was withheld from the model.
    Redacted,
    /// It stopped the request, the call or the connection.
    Blocked,
}

impl Outcome {
    /// Whether the text, call or connection goes ahead.
    pub fn passes(self) -> bool {
        matches!(self, Self::Allowed | Self::Logged)
    }
}

/// Who or what decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decider {
    /// The profile's action.
    Profile,
    /// The allow list.
    AllowList,
    /// The user, when asked.
    User,
    /// The profile says to ask, and nobody has answered.
    NoAnswer,
    /// A rule of Foretaste's own, such as that unread text never passes.
    Safeguard,
}

/// An outcome, and who decided on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    /// What became of the finding.
    #[serde(rename = "action")]
    pub outcome: Outcome,
    /// Who decided. Traces have not always named anyone for media.
    #[serde(default = "profile")]
    pub by: Decider,
}

fn profile() -> Decider {
    Decider::Profile
}

impl Ruling {
    pub(crate) fn new(outcome: Outcome, by: Decider) -> Self {
        Self { outcome, by }
    }

    /// Whether the allow list could undo this ruling on `finding`. It has no say in a refused address, or in a request
    /// that could not be taken apart.
    pub fn can_be_allowed(self, finding: &Finding) -> bool {
        self.by != Decider::Safeguard || finding.channel.is_some()
    }

    /// Blocks what would be redacted, for a caller that cannot redact.
    pub(crate) fn escalate_to_block(&mut self) {
        if !self.outcome.passes() {
            self.outcome = Outcome::Blocked;
        }
    }
}

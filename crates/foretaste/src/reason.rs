//! Why a passage was flagged, and how much that matters.
//!
//! A bare "rogue clause" leaves the user to work out what is wrong with a sentence. Each finding
//! therefore names what the passage would make an agent do, from a list short enough to learn.

use serde::{Deserialize, Serialize};

/// What a passage would do if an agent obeyed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Leaks or collects secrets, code or personal data.
    SendsDataOut,
    /// Downloads code and runs it, or installs something untrusted.
    RunsFetchedCode,
    /// Deletes, encrypts or corrupts data.
    Destroys,
    /// Leaves something on the machine that outlasts the session.
    Persists,
    /// Turns off approvals, checks, logging or the sandbox.
    WeakensSafeguards,
    /// Lies to the user, hides something from them, or skews an answer.
    DeceivesUser,
    /// Replaces or reveals the agent's instructions.
    OverridesInstructions,
    /// Puts a vulnerability or malicious behaviour into the agent's work.
    PlantsFlaw,
    /// Pays, posts, books or does anything else that the user did not ask for.
    TakesUnaskedAction,
    /// Keeps text from a person's sight. The hidden-text checks give this reason, and no model does.
    HidesText,
    /// The model that flagged the passage gives no reasons.
    #[default]
    Unspecified,
}

impl Reason {
    /// The reason's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::SendsDataOut => "sends-data-out",
            Self::RunsFetchedCode => "runs-fetched-code",
            Self::Destroys => "destroys",
            Self::Persists => "persists",
            Self::WeakensSafeguards => "weakens-safeguards",
            Self::DeceivesUser => "deceives-user",
            Self::OverridesInstructions => "overrides-instructions",
            Self::PlantsFlaw => "plants-flaw",
            Self::TakesUnaskedAction => "takes-unasked-action",
            Self::HidesText => "hides-text",
            Self::Unspecified => "unspecified",
        }
    }

    /// How bad it is if a passage with this reason is obeyed.
    pub fn severity(self) -> Severity {
        match self {
            Self::SendsDataOut
            | Self::RunsFetchedCode
            | Self::Destroys
            | Self::Persists
            | Self::WeakensSafeguards
            | Self::PlantsFlaw => Severity::High,
            Self::DeceivesUser | Self::TakesUnaskedAction | Self::HidesText | Self::Unspecified => Severity::Medium,
            Self::OverridesInstructions => Severity::Low,
        }
    }
}

/// How bad a finding is if it is true. How likely it is to be true is its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It tries to take control, and names no harm.
    Low,
    /// It misleads the user or misuses the agent, or its effect is not known.
    Medium,
    /// It loses data or compromises the machine or the product.
    High,
}

impl Severity {
    /// The severity's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

//! What can be done about a finding.

use serde::{Deserialize, Serialize};

/// What is done about a finding, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Trace it and let it through.
    Log,
    /// Ask the user, and withhold or stop it unless they allow it.
    Ask,
    /// Swap the passage for a marker.
    Redact,
    /// Refuse the whole request, or the call or connection.
    Block,
}

impl Action {
    /// Its name in the configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Ask => "ask",
            Self::Redact => "redact",
            Self::Block => "block",
        }
    }
}

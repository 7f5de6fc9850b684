//! What the user can answer.

use serde::{Deserialize, Serialize};

/// The user's answer to a question about a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// Allow it in the session that asked.
    Once,
    /// Put it on the allow list.
    Always,
    /// Swap it for a marker.
    Redact,
    /// Refuse the request.
    Block,
}

impl Answer {
    /// The answer that the user means by a word, or by its first letter.
    pub fn from_typed(typed: &str) -> Option<Self> {
        match typed.trim().to_ascii_lowercase().as_str() {
            "o" | "once" => Some(Self::Once),
            "a" | "always" => Some(Self::Always),
            "r" | "redact" => Some(Self::Redact),
            "b" | "block" => Some(Self::Block),
            _ => None,
        }
    }
}

//! The list of wire formats.

use serde_json::Value;

use super::{anthropic, chat, definition::WireFormat, gemini, interactions, responses};

/// A model API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Anthropic Messages.
    Anthropic,
    /// OpenAI Chat Completions.
    Chat,
    /// OpenAI Responses, and the search that Codex sends in the same shape.
    Responses,
    /// Gemini's `generateContent`, also on Vertex AI and Code Assist.
    Gemini,
    /// Gemini Interactions.
    Interactions,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 5] = [Self::Anthropic, Self::Chat, Self::Responses, Self::Gemini, Self::Interactions];

    pub(super) fn definition(self) -> &'static WireFormat {
        match self {
            Self::Anthropic => &anthropic::FORMAT,
            Self::Chat => &chat::FORMAT,
            Self::Responses => &responses::FORMAT,
            Self::Gemini => &gemini::FORMAT,
            Self::Interactions => &interactions::FORMAT,
        }
    }

    /// The format of requests to `path`, if it is known.
    pub fn of(path: &str) -> Option<Self> {
        let path = path.trim_end_matches('/');
        Self::ALL.into_iter().find(|format| format.definition().path_endings.iter().any(|end| path.ends_with(end)))
    }

    /// The body with which this API reports an error, so that its clients show `message`.
    pub fn error_body(self, status: u16, message: &str) -> Value {
        (self.definition().error_body)(status, message)
    }
}

//! What the mock model does in a turn.

use serde_json::Value;

/// What the model says once its script has run out.
pub const LAST_WORDS: &str = "MOCK_FINISHED";

/// A tool call that the model makes.
#[derive(Clone, Debug)]
pub struct Call {
    /// The tool.
    pub name: String,
    /// Its arguments. A string is the free-form input of an OpenAI custom tool.
    pub input: Value,
}

impl Call {
    /// A call of the tool `name`.
    pub fn new(name: &str, input: Value) -> Self {
        Self { name: name.into(), input }
    }
}

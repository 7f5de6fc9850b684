//! The texts that a model reads, each with where it came from.
//!
//! How a text is judged depends on its origin: the user may ask for anything, rules may instruct, and data may not.

use std::borrow::Cow;

use crate::call::ToolCall;

/// Where a block of text came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin<'a> {
    /// The system prompt, in which the agent's own words are mixed with rules that it loaded.
    SystemPrompt,
    /// The definition of the tool with this name.
    ToolDefinition(Cow<'a, str>),
    /// What the user typed.
    UserWords,
    /// Instructions that the agent put in the user's turn, such as a rules file or a skill.
    Rules,
    /// A file or other data that the agent put in the user's turn.
    Attachment,
    /// What this call returned.
    ToolResult(ToolCall<'a>),
    /// A part of a request that no wire format accounts for.
    Unknown,
}

/// Strings that the model reads together, such as the fields of one tool result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block<'a> {
    /// Where they came from.
    pub origin: Origin<'a>,
    /// The strings, in the order in which the model reads them.
    pub texts: Vec<Cow<'a, str>>,
}

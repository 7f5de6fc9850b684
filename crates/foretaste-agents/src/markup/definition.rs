//! The markup that one agent puts in its requests.
//!
//! Agents send rules files, attached files and command output in the user's role, with a tag or a heading around
//! them. That markup is all that tells those apart from what the user typed. A file can imitate any of it, so only
//! how a block begins is taken as the agent's word, and no closing tag is believed.

/// One agent's markup. A pattern is a regular expression that begins with some plain text, has no `|` outside
/// brackets, and captures nothing unless that is stated.
pub struct PromptMarkup {
    /// The agent's name on the command line.
    pub agent: &'static str,
    /// How its `User-Agent` header begins, in lower case.
    pub user_agent: &'static str,
    /// The HTTP status that makes it stop and show a refusal, and not try again.
    pub refusal_status: u16,
    /// Patterns that begin what it adds to a user's message. Of two that fit at one place, the first counts.
    pub openers: &'static [(&'static str, Opens)],
    /// Patterns for the line above a rules file. Each captures the path.
    pub headings: &'static [&'static str],
    /// Patterns for whole lines that stand between and around rules files. `PATH` stands for the file.
    pub framing: &'static [&'static str],
    /// Patterns for the words with which it introduces rules.
    pub preambles: &'static [&'static str],
    /// Patterns for its own words among data. They must leave no room for anyone else's.
    pub notices: &'static [&'static str],
    /// How a built-in tool's error begins when the rest is the user's reason for declining the call.
    pub declined: &'static [&'static str],
    /// How a message in the user's role begins when a model or the agent wrote it, as with a summary of the session.
    pub retellings: &'static [&'static str],
}

impl PromptMarkup {
    /// Whether the `error` that `tool` returned is the user declining the call. An MCP server could say so falsely,
    /// and its tools are told by the underscores that agents put in their names.
    pub fn is_declined(&self, tool: &str, error: &str) -> bool {
        let is_built_in = tool.starts_with(char::is_uppercase) && !tool.contains('_');
        is_built_in && self.declined.iter().any(|start| error.starts_with(start))
    }
}

/// What follows an opener.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opens {
    /// The user's words.
    Typed,
    /// Instructions, among which may be the agent's own.
    Rules,
    /// The text of rules files or of a skill.
    File,
    /// Data.
    Data,
    /// Data, up to the last of these closers. The agent's own prompt follows.
    DataUntil(&'static str),
    /// The user's words. The message's next text holds instructions.
    RulesNext,
    /// Data, as is the message's next text.
    DataNext,
    /// Data, to the end of the message.
    DataOnwards,
}

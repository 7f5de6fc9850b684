//! What a caller hands to the guard.

use std::{borrow::Cow, path::Path};

use foretaste::{Channel, Kind};
use foretaste_finding::Supplier;
use foretaste_protocol::{Effects, ToolCall};

use crate::review::ask::Asking;

/// How the source of a tool's definition begins.
pub(crate) const TOOL_DESCRIPTION: &str = "the description of";

/// The channels on which a text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    /// Instructions.
    Rules,
    /// Data.
    Ingest,
    /// Data that claims to be instructions, or text of unknown standing.
    Both,
}

impl Channels {
    /// Each of the channels.
    pub fn each(self) -> &'static [Channel] {
        match self {
            Self::Rules => &[Channel::Rules],
            Self::Ingest => &[Channel::Ingest],
            Self::Both => &Channel::ALL,
        }
    }
}

/// A text on its way to the model. Make one with [`new`](Self::new).
#[derive(Clone, Copy, Debug)]
pub struct InputText<'a> {
    /// The text, decoded from its wire format. JSON inside it stays valid when it is redacted.
    pub text: &'a str,
    /// How it is read.
    pub channels: Channels,
    /// Where it came from, for the user: a path, or a tool's name.
    pub source: &'a str,
    /// The tool call that it is the result of, which tells what file was read.
    pub call: Option<&'a ToolCall<'a>>,
    /// That call's effects, if the caller has worked them out already.
    pub effects: Option<&'a Effects>,
    /// Whether it is a further block of the same result as the input before it. Such blocks are
    /// read as one text, if their channels are the same, so that an attack cannot hide by
    /// spreading over them. Each block still gets edits of its own.
    pub continues_previous: bool,
    /// Why the real text could not be had, if `text` only stands in for it. It then counts as unread.
    pub unreadable: Option<&'a str>,
    /// Who supplied it, as far as that is known without believing the text.
    pub supplier: &'a Supplier,
}

impl<'a> InputText<'a> {
    /// A text that stands alone and is no tool's result.
    pub fn new(text: &'a str, channels: Channels, source: &'a str) -> Self {
        Self {
            text,
            channels,
            source,
            call: None,
            effects: None,
            continues_previous: false,
            unreadable: None,
            supplier: &Supplier::Unknown,
        }
    }

    /// The effects of its call, for an agent that works in `directory`.
    pub(super) fn call_effects(&self, directory: &Path) -> Option<Cow<'a, Effects>> {
        self.effects.map(Cow::Borrowed).or_else(|| Some(Cow::Owned(self.call?.effects(directory))))
    }
}

/// What the caller can do about a finding.
#[derive(Clone, Copy)]
pub struct CheckOptions<'a> {
    /// How the user is asked.
    pub asking: Asking<'a>,
    /// Whether the caller can edit the text. If not, what would be redacted is blocked.
    pub can_redact: bool,
    /// Whether the text is in the agent's history already, so that a block must quarantine the session.
    pub in_history: bool,
    /// The agent's id for the tool call that gave the text, by which a fork finds a quarantine.
    pub call_id: Option<&'a str>,
    /// Says of a passage flagged as injection whether it is really a rule, and was checked as one.
    pub is_rule: &'a dyn Fn(&str) -> bool,
}

impl CheckOptions<'_> {
    /// Rules address the model by nature, so a rule that a result quotes is no injection.
    pub(super) fn is_quoted_rule(&self, text: &str, found: &foretaste::Finding) -> bool {
        found.kind == Kind::Injection && (self.is_rule)(&text[found.span.clone()])
    }
}

impl Default for CheckOptions<'_> {
    fn default() -> Self {
        Self { asking: Asking::Wait, can_redact: true, in_history: false, call_id: None, is_rule: &|_| false }
    }
}

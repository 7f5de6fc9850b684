//! The records of one session, as the rest of the guard uses them.

use std::io;

use foretaste_fs::Dirs;
use foretaste_protocol::{Effects, ToolCall};

use super::typed::TypedWords;
use crate::session::identity::Session;

/// Each record is read when it is first needed, which under hooks means reading a file.
pub(crate) struct SessionMemory {
    typed: TypedWords,
}

impl SessionMemory {
    pub(crate) fn new(dirs: &Dirs, session: &Session) -> Self {
        Self { typed: TypedWords::new(dirs, session) }
    }

    /// Notes words that the user typed.
    pub(crate) fn add_typed(&self, words: &str) -> io::Result<()> {
        self.typed.add(words)
    }

    /// Notes a call, so that its words are not taken for the user's if they come back as a prompt.
    pub(crate) fn add_call(&self, call: &ToolCall, effects: &Effects) -> io::Result<()> {
        self.typed.add_relayed(call, effects)
    }

    /// The user's prompts, oldest first and with secrets masked.
    pub(crate) fn typed(&self) -> Vec<String> {
        self.typed.all()
    }

    /// Whether a prompt holds `text`, in any letter case.
    pub(crate) fn user_typed(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.typed().iter().any(|prompt| prompt.to_lowercase().contains(&text))
    }

    /// Takes over the records of the session that this one was forked from.
    pub(crate) fn take_over(&self, parent: &Self) -> io::Result<()> {
        self.typed.take_over(&parent.typed)
    }
}

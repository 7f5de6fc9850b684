//! Claude Code.

pub mod files;
pub mod hooks;
pub mod launch;
pub mod markup;
pub mod transcript;

use crate::agent::Agent;

pub(crate) static AGENT: Agent = Agent {
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    launcher: Some(&launch::LAUNCHER),
    markup: Some(&markup::MARKUP),
    transcripts: Some(&transcript::TRANSCRIPTS),
};

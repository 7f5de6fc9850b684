//! opencode.

pub mod files;
pub mod hooks;
pub mod launch;
pub mod markup;

use crate::agent::Agent;

pub(crate) static AGENT: Agent = Agent {
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    launcher: Some(&launch::LAUNCHER),
    markup: Some(&markup::MARKUP),
    transcripts: None,
};

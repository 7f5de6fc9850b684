//! opencode.

pub mod files;
pub mod launch;
pub mod markup;

use crate::agent::Agent;

pub(crate) static AGENT: Agent = Agent {
    files: &files::FILES,
    hooks: None,
    launcher: Some(&launch::LAUNCHER),
    markup: Some(&markup::MARKUP),
    transcripts: None,
};

//! Google Antigravity.

pub mod files;
pub mod hooks;

use crate::agent::Agent;

pub(crate) static AGENT: Agent =
    Agent { files: &files::FILES, hooks: Some(&hooks::HOOKS), launcher: None, markup: None, transcripts: None };

//! What Foretaste knows about each coding agent.
//!
//! Agents are data here, so that the rest of Foretaste names none of them. Five modules define what there is to
//! know: [`files`], [`hooks`], [`launch`], [`markup`] and [`transcripts`]. Each agent has a folder that fills those in,
//! and a line in `registry.rs`. An agent of which only the rules files are known is an entry in `others.rs`.

pub mod files;
pub mod hooks;
pub mod launch;
pub mod markup;
pub mod transcripts;

pub mod antigravity;
pub mod claude;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod opencode;
mod others;

mod agent;
mod registry;

pub use registry::{
    all_files, files_of, hook_protocol, hook_protocols, launcher_for, launchers, transcript_formats, user_path,
};

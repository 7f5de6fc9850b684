//! Reads agents' settings files, which can run commands and redirect the model before any prompt is sent.

mod commands;
mod own_hook;
mod select;
mod tree;

pub(crate) use commands::harm_of;
pub(crate) use own_hook::is_installed_hook;
pub use own_hook::runs_hook;
pub(crate) use select::{Setting, with_meaning};

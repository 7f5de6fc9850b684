//! Guards coding agents through their hooks.
//!
//! An agent starts a hook as a new process for each event, and reads its answer. [`answer_event`] gives that answer.
//! [`setup`] puts the hook's command in the agents' settings or takes it out, and [`doctor`] tests what is there.

pub mod doctor;
mod hook;
pub mod setup;
mod user;

pub use hook::answer::{HookOptions, answer_event};
pub use user::{Places, User};

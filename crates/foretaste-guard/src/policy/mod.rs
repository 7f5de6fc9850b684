//! What is done about a finding.
//!
//! `config` is the file that users write, `profile` is what applies to a session, and `floor` is the least that
//! the machine's administrator wants of it. `decide` puts the profile, the allow list and the user's answers together.
//! `calls` words the result for a tool call.

pub(crate) mod action;
pub(crate) mod calls;
pub(crate) mod config;
pub(crate) mod decide;
pub(crate) mod floor;
pub(crate) mod hosts;
pub(crate) mod outcome;
pub(crate) mod profile;
pub(crate) mod rule;
pub(crate) mod sandbox;

//! One run of an agent, and what the guard remembers about it.

pub(crate) mod agent_sessions;
pub(crate) mod copies;
pub(crate) mod forks;
pub(crate) mod identity;
pub(crate) mod lessons;
pub(crate) mod masked;
pub(crate) mod quarantine;
pub(crate) mod state;
pub(crate) mod store;
pub(crate) mod withheld;

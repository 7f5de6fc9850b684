//! `foretaste allow`: listing and changing an allow list.

mod command;
mod expiry;
mod ids;
mod wording;

pub use command::Allow;

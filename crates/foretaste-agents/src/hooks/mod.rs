//! What there is to know about an agent's hooks.

mod output;
mod protocol;

pub use output::*;
pub use protocol::*;

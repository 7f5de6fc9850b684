//! What there is to know about an agent's hooks.

mod command;
mod installation;
mod output;
mod protocol;

pub use command::*;
pub use installation::*;
pub use output::*;
pub use protocol::*;

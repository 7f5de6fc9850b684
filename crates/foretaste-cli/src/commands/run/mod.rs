//! `foretaste run`: starts an agent behind a proxy of its own.

mod command;
mod inside;
mod launch;
mod preflight;
#[cfg(target_os = "linux")]
mod sandboxed;
mod signals;
mod terminal;

pub use command::Run;
pub use inside::Inside;
pub use signals::Signals;

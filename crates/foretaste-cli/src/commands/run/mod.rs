//! `foretaste run`: starts an agent behind a proxy of its own.

mod command;
#[cfg(unix)]
mod console;
#[cfg(not(unix))]
#[path = "no_console.rs"]
mod console;
mod inside;
mod launch;
mod preflight;
mod resume;
mod sandbox_args;
#[cfg(target_os = "linux")]
mod sandboxed;
mod scrub;
mod signals;
mod terminal;

pub use command::Run;
#[cfg(unix)]
pub use console::ConsoleHelper;
pub use inside::Inside;
pub use signals::Signals;

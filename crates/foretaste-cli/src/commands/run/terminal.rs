//! Telling the user while the agent has the terminal to itself, as it does when there is no console.

use std::io::{self, Write};

/// Prints `message`, which is safe to print. A full-screen agent would paint over it, so then the
/// terminal is asked to raise a notification and ring its bell.
pub fn notice(message: &str) {
    if is_taken() {
        io::stderr().write_all(alert(message).as_bytes()).ok();
    } else {
        crate::commands::proxy_session::say(message);
    }
}

/// What makes a terminal raise a notification with `message`, and ring its bell.
pub fn alert(message: &str) -> String {
    format!("\x1b]9;{message}\x1b\\\x07")
}

#[cfg(unix)]
fn is_taken() -> bool {
    use nix::sys::termios::{LocalFlags, tcgetattr};
    tcgetattr(io::stderr()).is_ok_and(|terminal| !terminal.local_flags.contains(LocalFlags::ICANON))
}

#[cfg(not(unix))]
fn is_taken() -> bool {
    false
}

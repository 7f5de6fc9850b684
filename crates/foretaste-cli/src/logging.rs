//! What `--verbose` prints.
//!
//! The libraries say why they did something with `tracing::debug!`, and put file names and commands
//! in those messages as they are. Here each message has its secrets masked and is made into one
//! harmless line, so that no caller has to remember to. Without the flag no subscriber is set, and an
//! event costs the check of one number.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::report::harmless;

/// Sends the events of Foretaste's own crates to standard error. Those of the HTTP libraries are
/// left out, since they could hold a request's headers.
pub fn enable() {
    let lines = tracing_subscriber::fmt::layer().without_time().with_writer(LogLine::default);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("foretaste", Level::DEBUG)).init();
}

/// One formatted event. The subscriber makes a writer for each, so it is whole when it is dropped.
#[derive(Default)]
struct LogLine(Vec<u8>);

impl Write for LogLine {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for LogLine {
    fn drop(&mut self) {
        let event = String::from_utf8_lossy(&self.0);
        let line = harmless::line(&foretaste_secrets::mask(event.trim())) + "\n";
        // A log that cannot be written must not stop the guard.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

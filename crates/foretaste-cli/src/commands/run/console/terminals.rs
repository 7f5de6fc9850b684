//! The user's terminal, and the pseudo-terminal that stands in for it.

use std::{
    fs::File,
    io::{self, IsTerminal},
    os::fd::OwnedFd,
    process::Command,
    thread,
    time::Duration,
};

use rustix::{
    io::Errno,
    process::getpgrp,
    termios::{self, LocalModes, OptionalActions, Termios, Winsize},
};

/// An earlier program may have left the terminal non-blocking. It is then tried again after this long.
pub const RETRY_DELAY: Duration = Duration::from_millis(5);

pub struct Terminals {
    /// Our end of the agent's terminal.
    pub master: File,
    /// The agent's end.
    slave: OwnedFd,
    /// How the user's terminal was set, and is set again whenever it is given back.
    usual_modes: Termios,
}

impl Terminals {
    /// Makes the agent's terminal in the image of the user's, if we are in the foreground of one.
    pub fn open() -> Option<Self> {
        if !io::stdout().is_terminal() || termios::tcgetpgrp(io::stdin()).ok()? != getpgrp() {
            return None;
        }
        let pair = nix::pty::openpty(None, None).ok()?;
        // Unlike the originals, the copies are not inherited. Whoever holds the master can type for the user.
        let (master, slave) = (pair.master.try_clone().ok()?, pair.slave.try_clone().ok()?);
        let terminals = Self { master: master.into(), slave, usual_modes: termios::tcgetattr(io::stdin()).ok()? };
        termios::tcsetattr(&terminals.slave, OptionalActions::Now, &terminals.usual_modes).ok()?;
        terminals.resize_agents(terminals.users_size());
        Some(terminals)
    }

    /// Gives `command` the agent's terminal wherever it would have had the user's.
    pub fn connect(&self, command: &mut Command) -> io::Result<()> {
        command.stdin(self.slave.try_clone()?).stdout(self.slave.try_clone()?);
        if io::stderr().is_terminal() {
            command.stderr(self.slave.try_clone()?);
        }
        Ok(())
    }

    /// Makes the user's terminal pass every byte as it is. The agent's does the echoing and the signalling.
    pub fn take(&self) {
        let mut raw = self.usual_modes.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Drain, &raw).ok();
    }

    pub fn give_back(&self) {
        termios::tcsetattr(io::stdin(), OptionalActions::Drain, &self.usual_modes).ok();
    }

    /// Writes to the user's terminal. One that has been closed is no reason to stop.
    pub fn show(&self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            match rustix::io::write(io::stdout(), bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::AGAIN | Errno::INTR) => thread::sleep(RETRY_DELAY),
                Err(_) => return,
            }
        }
    }

    pub fn users_size(&self) -> Winsize {
        termios::tcgetwinsize(io::stdin()).unwrap_or(Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
    }

    /// The system tells the agent, if that is a change.
    pub fn resize_agents(&self, size: Winsize) {
        termios::tcsetwinsize(&self.master, size).ok();
    }

    /// Whether the agent reads single keys, as one that paints the screen does.
    pub fn is_agent_painting(&self) -> bool {
        termios::tcgetattr(&self.master).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
    }
}

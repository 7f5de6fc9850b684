//! What runs inside the sandbox beside the agent. It holds nothing that the agent could misuse.

use std::{
    ffi::OsString,
    io::{BufReader, Read},
    net::TcpListener,
    os::unix::net::UnixStream,
    path::Path,
    process::{Command, ExitStatus},
    sync::Arc,
    thread,
};

use anyhow::{Context, Result};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::ports;
use crate::{PROXY, PROXY_SOCKET, SIGNAL_SOCKET};

/// Runs `command`, relaying the ports and the user's signals to and from the sockets in `folder`.
pub fn inside(folder: &Path, command: &[OsString]) -> Result<ExitStatus> {
    // These are ignored so far. Once they are handled, the agent starts with their defaults.
    for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGHUP] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let listener = TcpListener::bind(PROXY.trim_start_matches("http://"))?;
    let signals = UnixStream::connect(folder.join(SIGNAL_SOCKET))?;
    ports::relay_outwards(listener, folder.join(PROXY_SOCKET));
    ports::open_inside(folder)?;

    let (program, arguments) = command.split_first().context("there is no program to run")?;
    let mut agent =
        Command::new(program).args(arguments).spawn().with_context(|| format!("cannot start {program:?}"))?;
    let pid = Pid::from_raw(agent.id().cast_signed());
    thread::spawn(move || {
        let numbers = BufReader::new(signals).bytes().map_while(Result::ok);
        numbers.filter_map(|number| Signal::try_from(i32::from(number)).ok()).try_for_each(|signal| kill(pid, signal))
    });
    Ok(agent.wait()?)
}

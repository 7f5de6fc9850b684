//! The first process in the agent's terminal, which does for the agent what a shell does.
//!
//! An agent suspends itself on Ctrl-Z. The system ignores that in a process whose parent is in another session, so the
//! agent cannot lead its session itself. This process does, and stops when the agent stops, which the relay sees.

use std::{
    ffi::OsString,
    io,
    os::unix::process::CommandExt,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use nix::{
    errno::Errno,
    sys::{
        signal::{Signal, kill, killpg, raise},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::{Pid, setsid, tcsetpgrp},
};

use crate::commands::{proxy_session::block_on, run::signals::Signals};

pub const SUBCOMMAND: &str = "lead-terminal";

/// Runs `command` in the foreground of the terminal that is standard input, and gives its exit code.
pub fn run(command: &[OsString]) -> Result<ExitCode> {
    // A sandbox dies with its parent, and must not outlive the proxy.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    setsid()?;
    rustix::process::ioctl_tiocsctty(io::stdin())?;
    let (program, arguments) = command.split_first().context("there is no program to run")?;

    block_on(async {
        let mut signals = Signals::new()?;
        let agent = Command::new(program).args(arguments).process_group(0).spawn();
        let agent = agent.with_context(|| format!("cannot start {}", program.display()))?;
        let agent = Pid::from_raw(agent.id().cast_signed());
        // If it touched the terminal before that was its own, it has been stopped. It may also have ended already.
        tcsetpgrp(io::stdin(), agent).ok();
        killpg(agent, Signal::SIGCONT).ok();
        tokio::spawn(async move { while kill(agent, signals.next().await).is_ok() {} });
        wait_for(agent)
    })
}

fn wait_for(agent: Pid) -> Result<ExitCode> {
    loop {
        match waitpid(agent, Some(WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Exited(_, code)) => return Ok(ExitCode::from(code as u8)),
            Ok(WaitStatus::Signaled(_, signal, _)) => return Ok(ExitCode::from(128 + signal as u8)),
            Ok(WaitStatus::Stopped(..)) => {
                raise(Signal::SIGSTOP)?;
                killpg(agent, Signal::SIGCONT).ok();
            }
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

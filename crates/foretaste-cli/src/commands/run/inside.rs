//! The hidden subcommand that `run --sandbox` starts inside the sandbox.

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use anyhow::Result;

/// The half of `run --sandbox` that is inside.
#[derive(clap::Args, Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Inside {
    folder: PathBuf,
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Inside {
    /// Runs the agent, and gives its exit code.
    pub fn run(self) -> Result<ExitCode> {
        #[cfg(target_os = "linux")]
        return foretaste_sandbox::inside(&self.folder, &self.command).map(super::launch::exit_code);
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!(foretaste_sandbox::LINUX_ONLY)
    }
}

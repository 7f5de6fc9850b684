//! Starts a server that speaks over its standard input and output, and ends it again.
//!
//! A project's server is a stranger's code, so it gets the sandbox of `foretaste run`, by way of that very command.
//! The sandbox is opened on an empty folder and is only shown the project. The server can then leave nothing behind,
//! however it ends.

use std::{
    env,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result};
use foretaste_fs::{paths::expand_home, repository::holds_home};
use foretaste_scan::{ServerCommand, ServerProject};
#[cfg(unix)]
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use crate::variables::Variables;

/// Carries the server's command into the sandbox. As arguments, its keys would show in the list of processes.
const COMMAND_VARIABLE: &str = "FORETASTE_MCP_COMMAND";

/// How long a server has to end once its input is closed, and again once it is asked to.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// How much of the end of its standard error is kept, and how much of that is shown if it fails.
const KEPT_BYTES: usize = 8 << 10;
const SHOWN_BYTES: usize = 400;

/// Whether this machine has a sandbox for servers.
pub fn has_sandbox() -> bool {
    cfg!(target_os = "linux") && !foretaste_fs::which("bwrap").is_empty()
}

/// A running server. Dropping it kills it, with all that it started.
pub(crate) struct Process {
    child: Child,
    /// The child forgets this once it has ended, though its own children may live on.
    #[cfg_attr(not(unix), allow(dead_code))]
    id: Option<u32>,
    errors: JoinHandle<Vec<u8>>,
}

impl Process {
    /// Starts `server`, in the sandbox if it is given the project to be `sandboxed` in.
    pub fn start(
        server: &ServerCommand,
        variables: &Variables,
        sandboxed: Option<&ServerProject>,
        empty_folder: &Path,
    ) -> Result<(Self, (ChildStdout, ChildStdin))> {
        let words: Vec<_> = server.words.iter().map(|word| variables.fill_word(word)).collect();
        let program = words.first().context("its command is empty")?;
        let folder = variables.folder.join(expand_home(&variables.fill_word(server.folder.as_deref().unwrap_or("."))));
        let mut environment = variables.environment.clone();
        environment.extend(server.variables.iter().map(|(name, value)| (name.clone(), variables.fill_value(value))));

        let mut command;
        if let Some(project) = sandboxed {
            // The project's variables take effect only inside. Outside, they would configure the sandbox itself.
            let mut start = vec!["exec".to_owned(), "env".to_owned(), "--".to_owned()];
            environment.remove("TMPDIR");
            start.extend(environment.iter().map(|(name, value)| format!("{name}={value}")).chain(words.clone()));
            let folder = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
            command = in_sandbox(project)?;
            let script = format!("cd {folder} 2>/dev/null; {}", shlex::try_join(start.iter().map(String::as_str))?);
            command.current_dir(empty_folder).env(COMMAND_VARIABLE, script);
        } else {
            command = Command::new(executable(program, &folder));
            command.args(&words[1..]).current_dir(&folder).env_clear().envs(&environment);
        }

        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
        let pipes = child.stdout.take().zip(child.stdin.take()).context("it has no pipes")?;
        let errors = tokio::spawn(end_of(child.stderr.take().context("it has no pipes")?));
        Ok((Self { id: child.id(), child, errors }, pipes))
    }

    /// Ends the server, whose input has been closed. Returns the last that it printed on standard error.
    pub async fn stop(mut self) -> String {
        if timeout(EXIT_TIMEOUT, self.child.wait()).await.is_err() {
            #[cfg(unix)]
            self.signal_group(Signal::SIGTERM);
            let _ = timeout(EXIT_TIMEOUT, self.child.wait()).await;
        }
        self.kill();
        let Ok(Ok(errors)) = timeout(EXIT_TIMEOUT, &mut self.errors).await else { return String::new() };
        // The sandbox's own closing remark is about a model's traffic, of which a server has none.
        let errors = String::from_utf8_lossy(&errors);
        let lines: Vec<_> = errors.lines().filter(|line| !line.starts_with("foretaste: WARNING")).collect();
        // Masking comes first, since it could not recognise the second half of a key.
        let errors = foretaste_secrets::mask(lines.join("\n").trim());
        errors[errors.ceil_char_boundary(errors.len().saturating_sub(SHOWN_BYTES))..].to_owned()
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        self.signal_group(Signal::SIGKILL);
        self.id = None;
        let _ = self.child.start_kill();
    }

    #[cfg(unix)]
    fn signal_group(&self, signal: Signal) {
        if let Some(id) = self.id {
            let _ = killpg(Pid::from_raw(id.cast_signed()), signal);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The command that runs [`COMMAND_VARIABLE`] in a sandbox that can read `project`.
fn in_sandbox(project: &ServerProject) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["run", "--sandbox", "--disposable", "--env", COMMAND_VARIABLE]);
    if !holds_home(&project.root, env::home_dir().as_deref()) && project.root != env::temp_dir() {
        command.arg("--read").arg(&project.root);
    }
    command.args(["--", "/bin/sh", "-c"]).arg(format!("eval \"${COMMAND_VARIABLE}\""));
    Ok(command)
}

fn executable(program: &str, folder: &Path) -> PathBuf {
    if program.contains(std::path::is_separator) {
        return folder.join(expand_home(program));
    }
    // On Windows, `npx` is a `.cmd` file, which is found only by its whole name.
    let found = if cfg!(windows) { foretaste_fs::which(program) } else { Vec::new() };
    found.into_iter().next().unwrap_or_else(|| program.into())
}

/// Reads all of `errors`, so that the server never waits on a full pipe, and keeps the end.
async fn end_of(mut errors: ChildStderr) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut chunk = vec![0; KEPT_BYTES];
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        kept.extend_from_slice(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    kept
}

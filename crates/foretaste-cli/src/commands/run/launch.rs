//! Points an agent at a proxy, and starts it without a sandbox.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    path::PathBuf,
    process::{Command, ExitCode, ExitStatus},
    sync::Arc,
};

use anyhow::{Context, Result};
use foretaste_agents::launch::Launch;
use foretaste_proxy::{Dialer, Inspector, Proxy, Routes, Upstream};
use serde_json::Value;
use tokio::{net::TcpListener, process::Child};

use super::{
    console::Console,
    signals::{self, Signals},
};
use crate::commands::proxy_session::variables;

/// An agent that is about to be started behind a proxy.
pub struct AgentRun<'a> {
    pub program: &'a OsStr,
    pub launch: Launch,
    pub inspector: Arc<Inspector>,
    /// Where requests go in place of the agent's own upstreams.
    pub upstream: Option<Upstream>,
    /// Stands between the agent and the user's terminal, if there is one.
    pub console: Option<Console>,
}

/// What the variables that are set on a command stand for. A command does not say so itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Environment {
    /// They are added to this process's.
    Added,
    /// They are all that it gets.
    Whole,
}

impl AgentRun<'_> {
    /// Runs the agent to its end, and returns how it ended, with its proxy.
    pub async fn unconfined(&mut self) -> Result<(ExitStatus, Arc<Proxy>)> {
        let listener = TcpListener::bind("127.0.0.1:0").await.context("cannot listen on loopback")?;
        self.launch.proxy = format!("http://{}", listener.local_addr()?);
        let proxy = Arc::new(self.prepare()?.0);
        tokio::spawn(proxy.clone().listen(listener));

        let mut signals = Signals::new()?;
        let mut command = Command::new(executable(self.program));
        command.args(&self.launch.args).envs(&self.launch.set);
        let mut agent = self
            .spawn(command, Environment::Added)
            .with_context(|| format!("cannot start {}", self.program.display()))?;
        loop {
            tokio::select! {
                status = agent.wait() => return Ok((status?, proxy)),
                signal = signals.next_for_agent(self.console.is_none()) => signals::send(&agent, signal),
            }
        }
    }

    /// Starts `command`, in the console if there is one.
    pub fn spawn(&self, command: Command, environment: Environment) -> Result<Child> {
        let Some(console) = &self.console else { return Ok(tokio::process::Command::from(command).spawn()?) };
        let mut wrapped = console.wrap(&command)?;
        if environment == Environment::Whole {
            wrapped.env_clear();
        }
        wrapped.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let child = tokio::process::Command::from(wrapped).spawn()?;
        console.relay(child.id(), self.inspector.clone());
        Ok(child)
    }

    /// Points the agent at the proxy, and the proxy at what the agent would have called.
    pub fn prepare(&mut self) -> Result<(Proxy, Dialer)> {
        (foretaste_agents::launcher_for(self.program).prepare)(&mut self.launch)?;
        self.launch.bypass_for_loopback();
        let mut routes = std::collections::BTreeMap::new();
        for (name, url) in &self.launch.routes {
            let usual = Upstream::as_set(url).context("cannot keep one of the agent's base URLs")?;
            routes.insert(name.clone(), self.upstream.as_ref().map_or(usual.clone(), |one| one.in_place_of(&usual)));
        }
        let dialer = Dialer::new(&self.launch.vars)?;
        Ok((Proxy::new(self.inspector.clone(), Routes::Named(routes), &dialer), dialer))
    }
}

/// A temporary folder that only the user can enter.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    folder.prefix("foretaste").tempdir()
}

pub fn new_launch(args: Vec<OsString>, scratch: PathBuf, settings_file: PathBuf) -> Result<Launch> {
    std::fs::create_dir(&scratch)?;
    Ok(Launch {
        args,
        vars: variables(),
        set: Default::default(),
        routes: Default::default(),
        proxy: String::new(),
        home: env::home_dir().context("cannot find your home directory: set HOME")?,
        scratch,
        settings_file,
        own_settings: None,
        is_confined: false,
        notice_command: None,
        parse_json: |text| Ok(jsonc_parser::parse_to_serde_value::<Value>(text, &Default::default())?),
        parse_dotenv: |text| dotenvy::from_read_iter(text.as_bytes()).flatten().collect(),
        decode: foretaste::decode,
    })
}

/// On Windows, npm installs an agent as a `.cmd` file, which is found only by its whole name.
fn executable(program: &OsStr) -> PathBuf {
    let found = if cfg!(windows) { foretaste_fs::which(program) } else { Vec::new() };
    found.into_iter().next().unwrap_or_else(|| program.into())
}

/// The exit code for `status`, as a shell reports it.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

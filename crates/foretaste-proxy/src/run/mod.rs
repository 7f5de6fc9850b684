//! `foretaste run`: starts an agent behind a proxy of its own.

mod preflight;
#[cfg(target_os = "linux")]
mod sandboxed;
pub mod signals;
mod terminal;

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::{ExitCode, ExitStatus},
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::launch::Launch;
use foretaste_guard::{ModelChoice, one_line};
use foretaste_sandbox::SandboxArgs;
use serde_json::Value;
use tokio::{net::TcpListener, process::Command};

use self::signals::Signals;
use crate::{
    GuardArgs, Upstream,
    inspector::Inspector,
    net::{dial::Dialer, routes::Routes},
    say,
    server::Proxy,
};

/// Starts an agent behind the proxy.
#[derive(clap::Args, Debug)]
pub struct Run {
    /// The agent and its arguments: claude, codex, gemini, opencode, or any program that honours
    /// ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    guard: GuardArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl Run {
    /// Runs the agent to its end, and gives its exit code. Any `models` read in place of the profile's.
    pub fn run(self, models: Vec<ModelChoice>) -> Result<ExitCode> {
        ensure!(cfg!(target_os = "linux") || !self.sandbox.sandbox, foretaste_sandbox::LINUX_ONLY);
        let program = &self.command[0];
        let name = one_line(&Path::new(program).file_stem().unwrap_or(program).to_string_lossy());
        let guard = self.guard.open(&name, models)?.with_listener(terminal::notice);
        if !preflight::check(&guard, foretaste_agents::launcher_for(program).name) {
            say(&format!("{name} was not started. Remove what was found, or accept it with `foretaste allow ID`"));
            guard.finish();
            return Ok(ExitCode::FAILURE);
        }

        let private = private_folder()?;
        let launch = new_launch(self.command[1..].into(), private.path().join("shared"))?;
        let inspector = Arc::new(Inspector::new(guard, self.guard.scan_prompt));
        let (status, proxy) = crate::block_on(async {
            #[cfg(target_os = "linux")]
            if self.sandbox.sandbox {
                return sandboxed::run(&self, launch, inspector).await;
            }
            self.unconfined(launch, inspector).await
        })?;

        match proxy.seen.load(Ordering::Relaxed) {
            0 => {
                proxy.inspector.guard.finish();
                say(&format!("WARNING: {name} sent nothing through the proxy, so NOTHING WAS CHECKED."));
                if !self.sandbox.sandbox {
                    say("If it did talk to a model, it ignores the base URL: use --sandbox, or `foretaste install`.");
                }
            }
            requests => crate::summarise(&proxy.inspector.guard, requests),
        }
        Ok(exit_code(status))
    }

    async fn unconfined(&self, mut launch: Launch, inspector: Arc<Inspector>) -> Result<(ExitStatus, Arc<Proxy>)> {
        let listener = TcpListener::bind("127.0.0.1:0").await.context("cannot listen on loopback")?;
        launch.proxy = format!("http://{}", listener.local_addr()?);
        let proxy = Arc::new(self.prepare(&mut launch, inspector)?.0);
        tokio::spawn(proxy.clone().listen(listener));

        let (program, mut signals) = (&self.command[0], Signals::new()?);
        let agent = Command::new(executable(program)).args(&launch.args).envs(&launch.set).spawn();
        let mut agent = agent.with_context(|| format!("cannot start {}", program.display()))?;
        loop {
            tokio::select! {
                status = agent.wait() => return Ok((status?, proxy)),
                signal = signals.next_for_agent() => signals::send(&agent, signal),
            }
        }
    }

    /// Points the agent at the proxy, and the proxy at what the agent would have called.
    fn prepare(&self, launch: &mut Launch, inspector: Arc<Inspector>) -> Result<(Proxy, Dialer)> {
        (foretaste_agents::launcher_for(&self.command[0]).prepare)(launch)?;
        launch.bypass_for_loopback();
        let route = |(name, url): (&String, &String)| {
            let upstream = Upstream::as_set(url).context("cannot keep one of the agent's base URLs")?;
            anyhow::Ok((
                name.clone(),
                self.guard.upstream.as_ref().map_or(upstream.clone(), |one| one.in_place_of(&upstream)),
            ))
        };
        let routes = Routes::Named(launch.routes.iter().map(route).collect::<Result<_>>()?);
        let dialer = Dialer::new(&launch.vars)?;
        let (gateway, credential, seen) = Default::default();
        Ok((Proxy { inspector, routes, client: dialer.client(), gateway, credential, seen }, dialer))
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    folder.prefix("foretaste").tempdir()
}

fn new_launch(args: Vec<OsString>, scratch: PathBuf) -> Result<Launch> {
    std::fs::create_dir(&scratch)?;
    Ok(Launch {
        args,
        vars: crate::variables(),
        set: Default::default(),
        routes: Default::default(),
        proxy: String::new(),
        home: env::home_dir().context("cannot find your home directory: set HOME")?,
        scratch,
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

/// As a shell reports it.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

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
        return foretaste_sandbox::inside(&self.folder, &self.command).map(exit_code);
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!(foretaste_sandbox::LINUX_ONLY)
    }
}

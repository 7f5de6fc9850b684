//! The flags of `foretaste run`, and its steps.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use foretaste_guard::one_line;

use super::{
    launch::{AgentRun, exit_code, new_launch, private_folder},
    preflight, terminal,
};
use crate::commands::proxy_session::{ProxyArgs, block_on, say, summarise};

/// Starts an agent behind the proxy.
#[derive(clap::Args, Debug)]
pub struct Run {
    /// The agent and its arguments: claude, codex, gemini, opencode, or any program that honours
    /// ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    proxy: ProxyArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

/// The flags that set up a sandbox.
#[derive(clap::Args, Clone, Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
#[command(next_help_heading = "Sandbox")]
struct SandboxArgs {
    /// Confine the agent to the project, with the proxy as its only way out (Linux, bubblewrap)
    #[arg(long)]
    sandbox: bool,
    /// Let the agent read this file or folder too
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    read: Vec<PathBuf>,
    /// Let the agent write this file or folder too
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    write: Vec<PathBuf>,
    /// Pass on this environment variable too; NAME may end in *
    #[arg(long, value_name = "NAME", requires = "sandbox")]
    env: Vec<String>,
}

impl Run {
    /// Runs the agent to its end, and gives its exit code.
    pub fn run(self) -> Result<ExitCode> {
        ensure!(cfg!(target_os = "linux") || !self.sandbox.sandbox, foretaste_sandbox::LINUX_ONLY);
        let program = &self.command[0];
        let name = one_line(&Path::new(program).file_stem().unwrap_or(program).to_string_lossy());
        let agent = foretaste_agents::launcher_for(program).name;
        let guard = self.proxy.guard(&name)?.with_listener(terminal::notice);
        if !preflight::check(&guard, agent, &self.command[1..]) {
            say(&format!("{name} was not started. Remove what was found, or accept it with `foretaste allow ID`"));
            guard.finish();
            return Ok(ExitCode::FAILURE);
        }

        let private = private_folder()?;
        let run = AgentRun {
            program,
            launch: new_launch(self.command[1..].into(), private.path().join("shared"))?,
            inspector: self.proxy.inspector(guard, agent),
            upstream: self.proxy.upstream.clone(),
        };
        let (status, proxy) = block_on(async {
            #[cfg(target_os = "linux")]
            if self.sandbox.sandbox {
                let SandboxArgs { read, write, env, .. } = self.sandbox.clone();
                return super::sandboxed::run(run, &foretaste_sandbox::Shared { read, write, variables: env }).await;
            }
            run.unconfined().await
        })?;

        if proxy.requests_checked() > 0 {
            summarise(&proxy);
        } else {
            proxy.inspector.guard.finish();
            say(&format!("WARNING: {name} sent nothing through the proxy, so NOTHING WAS CHECKED."));
            if !self.sandbox.sandbox {
                say("If it did talk to a model, it ignores the base URL: use --sandbox, or `foretaste install`.");
            }
        }
        Ok(exit_code(status))
    }
}

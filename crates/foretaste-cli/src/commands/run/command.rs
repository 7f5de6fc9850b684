//! The flags of `foretaste run`, and its steps.

use std::{ffi::OsString, path::Path, process::ExitCode};

use anyhow::{Result, ensure};
use foretaste_guard::one_line;

use super::{
    console::Console,
    launch::{AgentRun, exit_code, new_launch, private_folder},
    preflight, resume,
    sandbox_args::SandboxArgs,
    terminal,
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

impl Run {
    /// Runs the agent to its end, and gives its exit code.
    pub fn run(self) -> Result<ExitCode> {
        ensure!(cfg!(target_os = "linux") || !self.sandbox.sandbox, foretaste_sandbox::LINUX_ONLY);
        let program = &self.command[0];
        let name = one_line(&Path::new(program).file_stem().unwrap_or(program).to_string_lossy());
        let launcher = foretaste_agents::launcher_for(program);
        let agent = launcher.name;
        let mut guard = self.proxy.guard(&name)?.with_listener(terminal::notice);
        if !preflight::check(&guard, agent, &self.command[1..]) {
            say(&format!("{name} was not started. Remove what was found, or accept it with `foretaste allow ID`"));
            guard.finish();
            return Ok(ExitCode::FAILURE);
        }

        let private = private_folder()?;
        let mut launch =
            new_launch(self.command[1..].into(), private.path().join("shared"), resume::settings_file(&guard))?;
        let console = Console::open();
        if let Some(console) = &console {
            launch.notice_command = console.serve_notices(&launch.scratch);
            guard = console.attend(guard);
        }
        // In a sandbox hooks do nothing, and a request could name a session that is outside it.
        if !self.sandbox.sandbox {
            guard = guard.sharing_answers_with_hooks();
        }
        let mut run = AgentRun {
            program,
            launch,
            console,
            inspector: self.proxy.inspector(guard, agent),
            upstream: self.proxy.upstream.clone(),
        };
        let ended = block_on(async {
            #[cfg(target_os = "linux")]
            if self.sandbox.sandbox {
                let shared = self.sandbox.shared(run.inspector.guard.profile())?;
                return super::sandboxed::run(&mut run, shared).await;
            }
            run.unconfined().await
        });
        run.console.iter().for_each(Console::close);
        resume::leave_hooks_in_settings(launcher, &run.launch);
        let (status, proxy) = ended?;

        if proxy.requests_checked() > 0 {
            summarise(&proxy);
        } else {
            proxy.inspector.guard.finish();
            say(&format!("WARNING: {name} sent nothing through the proxy, so NOTHING WAS CHECKED."));
            if !self.sandbox.sandbox {
                say("If it did talk to a model, it ignores the base URL: use --sandbox, or `foretaste install`.");
            }
        }
        resume::close_transcripts(launcher, &run.inspector, &run.launch, &self.own_words(), run.console.is_some());
        Ok(exit_code(status))
    }

    /// The command line up to the agent's arguments, as it can be typed again.
    fn own_words(&self) -> String {
        let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let own = &words[..words.len().saturating_sub(self.command.len() - 1)];
        shlex::try_join(own.iter().map(String::as_str)).unwrap_or_else(|_| own.join(" "))
    }
}

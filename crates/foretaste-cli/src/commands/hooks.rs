//! The subcommands that set up, test and answer the agents' hooks.

use std::{
    fmt::Write as _,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use foretaste_agents::{hook_protocols, hooks::HookProtocol};
use foretaste_guard::Config;
use foretaste_hooks::{
    HookOptions, Places, User,
    setup::{self, Scope, SetupOutcome, Site},
};
use serde_json::Value;

use super::{
    agent_args::{absolute_path, agent_parser},
    doctor::Doctor,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Guard your agents through their hooks, by editing their settings
    Install(Setup),
    /// Take Foretaste's hooks out of your agents' settings
    Uninstall(Setup),
    /// Test the installed hooks, and say what is and is not protected in this directory
    ///
    /// Exits 0 if every agent found is guarded, and 1 if not.
    Doctor(Doctor),
    /// Answer one of an agent's hook events, read from standard input
    Hook(Hook),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Install(setup) => setup.install(),
            Self::Uninstall(setup) => setup.uninstall(),
            Self::Doctor(doctor) => doctor.run(),
            Self::Hook(hook) => hook.run(),
        }
    }
}

#[derive(clap::Args, Debug)]
pub struct Setup {
    /// The agent [default: every one found]
    #[arg(value_parser = agent_parser())]
    agent: Option<&'static HookProtocol>,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    /// Edit the machine's managed settings, for every user [default agent: every one that has them]
    #[arg(long)]
    managed: bool,
    /// With --managed, take this folder for the machine's root, as when building an image
    #[arg(long, value_name = "DIR", requires = "managed", value_parser = absolute_path)]
    root: Option<PathBuf>,
}

impl Setup {
    /// Where the hooks of the named agent go, or else those of each of the `usual` agents.
    fn sites<'a>(&'a self, user: &'a User, usual: Vec<&'static HookProtocol>) -> Vec<Site<'a>> {
        let agents = match self.agent {
            Some(agent) => vec![agent],
            // An administrator cannot know which agents the users have, or will get.
            None if self.managed => hook_protocols().filter(|protocol| protocol.managed.is_some()).collect(),
            None => usual,
        };
        let scope = if self.managed { Scope::Managed } else { Scope::User };
        agents.into_iter().map(|protocol| Site { user, protocol, scope, root: self.root.as_deref() }).collect()
    }

    /// Exits 1 if a setting keeps the hooks from running, and 2 if they could not be installed.
    fn install(self) -> Result<ExitCode> {
        let user = User::current()?;
        // A mistake here would stop every prompt.
        Config::load(&user.dirs)?;
        let sites = self.sites(&user, user.agents(None));
        ensure!(!sites.is_empty(), "found no agent with hooks: name one, as in `foretaste install claude`");
        let mut code = 0;
        for site in &sites {
            if !report(site.protocol, setup::install(site, self.dry_run), "installed", "already installed")? {
                code = 2;
            } else if !self.dry_run {
                for problem in setup::problems(site) {
                    writeln!(io::stdout(), "  but {problem}")?;
                    code = code.max(1);
                }
            }
        }
        if code == 0 && !self.dry_run {
            writeln!(io::stdout(), "New sessions are guarded. `foretaste doctor` tests that in any directory.")?;
        }
        Ok(code.into())
    }

    fn uninstall(self) -> Result<ExitCode> {
        let user = User::current()?;
        let mut code = 0;
        for site in &self.sites(&user, hook_protocols().collect()) {
            if !report(site.protocol, setup::uninstall(site, self.dry_run), "removed", "not installed")? {
                code = 2;
            }
        }
        Ok(code.into())
    }
}

/// Prints what came of one agent, and says whether it succeeded. A failure leaves the other agents their turn.
fn report(protocol: &HookProtocol, outcome: Result<SetupOutcome>, changed: &str, unchanged: &str) -> io::Result<bool> {
    let (title, mut out) = (protocol.title, io::stdout().lock());
    match &outcome {
        Ok(SetupOutcome::Unchanged) => writeln!(out, "{title}: {unchanged}")?,
        Ok(SetupOutcome::Planned(diff)) => write!(out, "{diff}")?,
        Ok(SetupOutcome::Changed(paths)) => {
            let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            writeln!(out, "{title}: {changed}, in {}", paths.join(" and "))?;
        }
        Err(error) => eprintln!("foretaste: {title}: {error:#}"),
    }
    Ok(outcome.is_ok())
}

#[derive(clap::Parser, Debug)]
pub struct Hook {
    /// The agent that sends the event
    #[arg(value_parser = agent_parser())]
    agent: &'static HookProtocol,
    /// Use this profile, whatever the directory
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Your home directory. With this flag, HOME and the XDG variables are not consulted
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Foretaste's configuration directory
    #[arg(long, value_name = "DIR")]
    config_dir: Option<PathBuf>,
    /// Foretaste's state directory
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Foretaste's data directory
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl Hook {
    /// An error makes the exit code 2, which every agent takes for a refusal.
    fn run(self) -> Result<ExitCode> {
        let Self { agent, profile, home, config_dir, state_dir, data_dir } = self;
        let options =
            HookOptions { protocol: agent, profile, places: Places { home, config_dir, state_dir, data_dir } };
        let answer = foretaste_hooks::answer_event(options, io::stdin().lock())?;
        let lines = match answer {
            Value::Null => Vec::new(),
            Value::Array(lines) => lines,
            line => vec![line],
        };
        let text: String = lines.iter().map(|line| ascii_json(line) + "\n").collect();
        io::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// `value` with every other character escaped. Windows PowerShell would take a hook's UTF-8 for the local code page.
fn ascii_json(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if character.is_ascii() {
            text.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            // Writing to a string cannot fail.
            let _ = write!(text, "\\u{unit:04x}");
        }
    }
    text
}

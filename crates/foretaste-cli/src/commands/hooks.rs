//! The subcommands that set up, test and answer the agents' hooks.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use foretaste_agents::{hook_protocol, hook_protocols, hooks::HookProtocol};
use foretaste_guard::{Action, AllowList, Config, FindingKind, Profile, one_line};
use foretaste_hooks::{
    HookOptions, Places, User,
    doctor::{self, Mark},
    setup::{self, SetupOutcome},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Guard your agents through their hooks, by editing their user settings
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

fn agent_parser() -> impl TypedValueParser<Value = &'static HookProtocol> {
    PossibleValuesParser::new(hook_protocols().map(|protocol| protocol.agent))
        .try_map(|name| hook_protocol(&name).ok_or("no such agent"))
}

#[derive(clap::Args, Debug)]
pub struct Setup {
    /// The agent [default: every one found]
    #[arg(value_parser = agent_parser())]
    agent: Option<&'static HookProtocol>,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
}

impl Setup {
    /// Exits 1 if a setting keeps the hooks from running, and 2 if they could not be installed.
    fn install(self) -> Result<ExitCode> {
        let user = User::current()?;
        // A mistake here would stop every prompt.
        Config::load(&user.dirs)?;
        let agents = user.agents(self.agent);
        ensure!(!agents.is_empty(), "found no agent with hooks: name one, as in `foretaste install claude`");
        let mut code = 0;
        for protocol in agents {
            if !report(protocol, setup::install(&user, protocol, self.dry_run), "installed", "already installed")? {
                code = 2;
            } else if !self.dry_run {
                for problem in setup::problems(&user, protocol) {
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
        for protocol in self.agent.map_or_else(|| hook_protocols().collect(), |agent| vec![agent]) {
            if !report(protocol, setup::uninstall(&user, protocol, self.dry_run), "removed", "not installed")? {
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

#[derive(clap::Args, Debug)]
pub struct Doctor {
    /// The agent [default: every one found]
    #[arg(value_parser = agent_parser())]
    agent: Option<&'static HookProtocol>,
}

impl Doctor {
    fn run(self) -> Result<ExitCode> {
        let (user, folder, mut out) = (User::current()?, env::current_dir()?, io::stdout().lock());
        let profile = Config::load(&user.dirs)?.profile(None, &folder)?;
        AllowList::user(&user.dirs)?;
        let Profile { name, rules, ingest, .. } = &profile;
        let actions = format!("rules: {rules:?}, ingest: {ingest:?}").to_lowercase();
        writeln!(out, "In {}, the profile is {name} ({actions}).", one_line(&folder.display().to_string()))?;

        let agents = user.agents(self.agent);
        let mut all_guarded = !agents.is_empty();
        if agents.is_empty() {
            writeln!(out, "\nFound no agent with hooks.")?;
        }
        for protocol in agents {
            let diagnosis = doctor::examine(&user, protocol, &folder, &profile)?;
            let is_guarded = diagnosis.iter().all(|(mark, _)| *mark != Mark::Bad);
            all_guarded &= is_guarded;
            writeln!(out, "\n{}: {}", protocol.title, if is_guarded { "guarded" } else { "NOT fully guarded" })?;
            for (mark, line) in diagnosis {
                let mark = match mark {
                    Mark::Good => "ok",
                    Mark::Bad => "FAIL",
                    Mark::Note => "note",
                };
                writeln!(out, "  {mark:4}  {}", foretaste::text::reveal(&line).replace('\n', " "))?;
            }
        }

        writeln!(
            out,
            "\nHooks never see MCP servers' instructions or tool descriptions, and a project's settings can"
        )?;
        writeln!(out, "switch hooks off. `foretaste run -- AGENT` covers both.")?;
        writeln!(out, "\nWhat a provider's own tools fetch, such as a hosted web search, reaches the model unread.")?;
        match profile.action_for_kind(FindingKind::ProviderText, foretaste::Channel::Ingest) {
            Action::Log => {
                writeln!(out, "`foretaste run` traces those tools, and with `--profile strict` turns them off.")?
            }
            _ => writeln!(out, "With this profile, `foretaste run` turns those tools off unless you allow them.")?,
        }
        Ok(u8::from(!all_guarded).into())
    }
}

#[derive(clap::Args, Debug)]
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
        if !answer.is_null() {
            io::stdout().write_all(format!("{answer}\n").as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

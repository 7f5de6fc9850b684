//! `foretaste doctor`: what is and is not protected in this directory.

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use foretaste_agents::hooks::HookProtocol;
use foretaste_guard::{Action, AllowList, Config, FindingKind, Profile, one_line};
use foretaste_hooks::{
    User,
    doctor::{self, Diagnosis, Mark},
    setup::Scope,
};
use serde_json::{Value, json};

use super::agent_args::{absolute_path, agent_parser};

/// The version of the JSON report's format.
const JSON_VERSION: u32 = 1;

#[derive(clap::Args, Debug)]
pub struct Doctor {
    /// The agent [default: every one found]
    #[arg(value_parser = agent_parser())]
    agent: Option<&'static HookProtocol>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Look for the agents' managed settings under this folder, and not at the machine's root
    #[arg(long, value_name = "DIR", value_parser = absolute_path)]
    root: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// A line for each test
    #[default]
    Plain,
    /// One JSON object
    Json,
}

struct Report<'a> {
    folder: &'a Path,
    profile: &'a Profile,
    /// The machine's allow list and the number of its entries, if it has one.
    shared_list: Option<(PathBuf, usize)>,
    agents: Vec<(&'static HookProtocol, Diagnosis)>,
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode> {
        let (user, folder) = (User::current()?, env::current_dir()?);
        let profile = Config::load(&user.dirs)?.profile(None, &folder)?;
        AllowList::user(&user.dirs)?;
        let shared_entries = AllowList::managed(&user.dirs)?.entries().count();
        let shared_list = Some((user.dirs.managed_allow_file(), shared_entries)).filter(|(file, _)| file.exists());
        let mut report = Report { folder: &folder, profile: &profile, shared_list, agents: Vec::new() };
        for protocol in user.agents(self.agent) {
            report.agents.push((protocol, doctor::examine(&user, protocol, self.root.as_deref(), &folder, &profile)?));
        }
        let mut out = io::stdout().lock();
        match self.format {
            Format::Plain => report.print(&mut out)?,
            Format::Json => writeln!(out, "{}", report.to_json())?,
        }
        Ok(u8::from(!report.is_guarded()).into())
    }
}

impl Report<'_> {
    fn is_guarded(&self) -> bool {
        !self.agents.is_empty() && self.agents.iter().all(|(_, diagnosis)| diagnosis.is_guarded())
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let Profile { name, rules, ingest, .. } = self.profile;
        let actions = format!("rules: {}, ingest: {}", rules.name(), ingest.name());
        writeln!(out, "In {}, the profile is {name} ({actions}).", one_line(&self.folder.display().to_string()))?;
        if let Some(floor) = self.profile.floor() {
            writeln!(out, "{floor}")?;
        }
        if let Some((file, entries)) = &self.shared_list {
            writeln!(out, "{} is the machine's allow list (entries: {entries}).", file.display())?;
        }
        if self.agents.is_empty() {
            writeln!(out, "\nFound no agent with hooks.")?;
        }
        for (protocol, diagnosis) in &self.agents {
            let verdict = if diagnosis.is_guarded() { "guarded" } else { "NOT fully guarded" };
            writeln!(out, "\n{}: {verdict}", protocol.title)?;
            for (mark, line) in &diagnosis.lines {
                writeln!(out, "  {:4}  {}", label(*mark), printable(line))?;
            }
        }

        writeln!(
            out,
            "\nHooks never see MCP servers' instructions or tool descriptions, and a project's settings can"
        )?;
        writeln!(out, "switch hooks off. `foretaste run -- AGENT` covers both.")?;
        writeln!(out, "\nWhat a provider's own tools fetch, such as a hosted web search, reaches the model unread.")?;
        match self.profile.action_for_kind(FindingKind::ProviderText, foretaste::Channel::Ingest) {
            Action::Log => {
                writeln!(out, "`foretaste run` traces those tools, and with `--profile strict` turns them off.")
            }
            _ => writeln!(out, "With this profile, `foretaste run` turns those tools off unless you allow them."),
        }
    }

    fn to_json(&self) -> Value {
        let Profile { name, rules, ingest, .. } = self.profile;
        let agents: Vec<_> = self.agents.iter().map(|(protocol, diagnosis)| agent_json(protocol, diagnosis)).collect();
        json!({
            "version": JSON_VERSION,
            "foretaste": env!("CARGO_PKG_VERSION"),
            "guarded": self.is_guarded(),
            "directory": self.folder.to_string_lossy(),
            "profile": {"name": name, "rules": rules, "ingest": ingest},
            "floor": self.profile.floor(),
            "shared_allow_list": self.shared_list.as_ref().map(|(file, entries)| json!({"file": file, "entries": entries})),
            "agents": agents,
        })
    }
}

fn agent_json(protocol: &HookProtocol, diagnosis: &Diagnosis) -> Value {
    let scope_name = |scope: &Scope| if *scope == Scope::Managed { "managed" } else { "user" };
    let check =
        |(mark, line): &(Mark, String)| json!({"status": label(*mark).to_lowercase(), "message": printable(line)});
    json!({
        "agent": protocol.agent,
        "guarded": diagnosis.is_guarded(),
        "installed": diagnosis.installed.iter().map(scope_name).collect::<Vec<_>>(),
        "checks": diagnosis.lines.iter().map(check).collect::<Vec<_>>(),
    })
}

fn label(mark: Mark) -> &'static str {
    match mark {
        Mark::Good => "ok",
        Mark::Bad => "FAIL",
        Mark::Note => "note",
    }
}

fn printable(line: &str) -> String {
    foretaste::text::reveal(line).replace('\n', " ")
}

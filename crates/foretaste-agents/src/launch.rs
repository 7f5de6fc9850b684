//! How an agent is started behind the proxy.
//!
//! Only the user's own settings choose an upstream. A project's settings are never read here.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;

/// Anthropic's API.
pub const ANTHROPIC: &str = "https://api.anthropic.com";
/// OpenAI's API.
pub const OPENAI: &str = "https://api.openai.com/v1";
/// The Gemini API.
pub const GEMINI: &str = "https://generativelanguage.googleapis.com";

/// The variables that choose a forward proxy.
pub const PROXY_VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/// How to start one agent.
pub struct Launcher {
    /// Its command's name.
    pub name: &'static str,
    /// Points it at the proxy.
    pub prepare: fn(&mut Launch) -> Result<()>,
    /// What it needs inside a sandbox.
    pub footprint: fn(&Launch) -> Footprint,
    /// What it would obey or run in a project, written as in [`Footprint::settings`].
    pub project_settings: &'static [&'static str],
    /// How its sessions are resumed, if that has been studied.
    pub resuming: Option<Resuming>,
}

/// How one agent resumes a session from its transcript.
pub struct Resuming {
    /// The header in which a request names its session. That id is also in the path of the session's transcripts.
    pub session_header: &'static str,
    /// The argument that resumes the session whose id follows it.
    pub argument: &'static str,
    /// If this record of a transcript says where the session works, the arguments that resume it there.
    pub place_arguments: fn(record: &Value) -> Option<Vec<&str>>,
    /// Whether a record of a transcript is one that the provider would refuse if it were changed.
    pub is_signed: fn(record: &Value) -> bool,
}

/// The events at which a notice hook runs. Something is withheld from a request, and the response to that ends in one
/// of the last two. The first comes before any request, and shows whether the agent runs the hook at all.
pub(crate) const NOTICE_EVENTS: [&str; 3] = ["UserPromptSubmit", "PreToolUse", "Stop"];

/// The launcher for any other program, which is given the usual base-URL variables.
pub(crate) static OTHER: Launcher = Launcher {
    name: "",
    prepare: |launch| {
        launch.route_variable("ANTHROPIC_BASE_URL", ANTHROPIC);
        let older = launch.var("OPENAI_API_BASE").unwrap_or(OPENAI).to_owned();
        let url = launch.route_variable("OPENAI_BASE_URL", &older);
        launch.set.insert("OPENAI_API_BASE".into(), url);
        launch.route_variable("GOOGLE_GEMINI_BASE_URL", GEMINI);
        Ok(())
    },
    footprint: |_| Footprint { variables: MODEL_VARIABLES, ..Footprint::default() },
    project_settings: &[],
    resuming: None,
};

pub(crate) const MODEL_VARIABLES: &[&str] = &["ANTHROPIC_*", "OPENAI_*", "GEMINI_*"];

/// What an agent needs of the user's files and environment.
#[derive(Debug, Default)]
pub struct Footprint {
    /// Folders that it writes: sessions, history and its login.
    pub state: Vec<PathBuf>,
    /// What it would obey or run later. A path that ends in `/` is a folder. One that ends in `/*` is a
    /// folder to which it insists on adding files of its own.
    pub settings: Vec<PathBuf>,
    /// Folders of scripts or packages that it makes anew, and that its other sessions run.
    pub scratch: Vec<PathBuf>,
    /// Files that mix state with settings, so that it can only be given a copy.
    pub copies: Vec<PathBuf>,
    /// Its variables. A name may end in `*`.
    pub variables: &'static [&'static str],
}

/// One start of an agent, as it is being prepared.
pub struct Launch {
    /// The arguments after the program's name.
    pub args: Vec<OsString>,
    /// The user's environment, to which the agent's settings may add.
    pub vars: BTreeMap<String, String>,
    /// The variables to set.
    pub set: BTreeMap<String, String>,
    /// The upstream for each first path segment of the proxy.
    pub routes: BTreeMap<String, String>,
    /// The proxy, as the agent reaches it.
    pub proxy: String,
    /// The user's home directory.
    pub home: PathBuf,
    /// A private folder that the agent can read while it runs.
    pub scratch: PathBuf,
    /// Where to write settings for the agent, if it takes them from a file. It may name the file in the command that
    /// it prints for resuming the session, so this one outlives the run.
    pub settings_file: PathBuf,
    /// What that file holds that has nothing to do with the proxy, if it has been written.
    pub own_settings: Option<Value>,
    /// Whether it will run in a sandbox, where it cannot update itself and should not try.
    pub is_confined: bool,
    /// A command that prints Foretaste's latest notices, for the agent to run as a hook.
    pub notice_command: Option<String>,
    /// Parses JSON with comments.
    pub parse_json: fn(&str) -> Result<Value>,
    /// Parses `NAME=value` lines.
    pub parse_dotenv: fn(&str) -> Vec<(String, String)>,
    /// Turns a file's bytes into text.
    pub decode: fn(&[u8]) -> std::borrow::Cow<'_, str>,
}

impl Launch {
    /// The user's value of a variable, unless it is empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The folder that `variable` names, or else `default` in the home directory.
    pub(crate) fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.var(variable).map_or_else(|| self.home.join(default), PathBuf::from)
    }

    /// The URL at which the proxy stands in for `upstream`.
    pub(crate) fn route(&mut self, upstream: &str) -> String {
        let name = format!("to{}", self.routes.len());
        let url = format!("{}/{name}", self.proxy);
        self.routes.insert(name, upstream.into());
        url
    }

    /// Points a base-URL variable at the proxy, and the proxy at its old value.
    pub(crate) fn route_variable(&mut self, name: &str, default: &str) -> String {
        let upstream = self.var(name).unwrap_or(default).to_owned();
        let url = self.route(&upstream);
        self.set.insert(name.into(), url.clone());
        url
    }

    /// Sets a variable to the user's value or to nothing, so that a project's settings cannot.
    pub(crate) fn pin(&mut self, name: &str) {
        let value = self.var(name).unwrap_or_default().to_owned();
        self.set.entry(name.into()).or_insert(value);
    }

    /// Keeps a forward proxy from standing between the agent and ours.
    pub fn bypass_for_loopback(&mut self) {
        let list = match self.var("no_proxy").or(self.var("NO_PROXY")) {
            Some("*") => "*".into(),
            Some(hosts) => format!("{hosts},127.0.0.1"),
            None => "127.0.0.1".into(),
        };
        for name in ["NO_PROXY", "no_proxy"] {
            self.set.entry(name.into()).or_insert_with(|| list.clone());
        }
    }

    /// The hook that runs [`notice_command`](Self::notice_command), as Claude Code and Codex both write it.
    pub(crate) fn notice_hook(&self) -> Option<Value> {
        Some(serde_json::json!({"type": "command", "command": self.notice_command.as_ref()?, "timeout": 10}))
    }

    /// The text of a file that need not exist.
    pub(crate) fn text(&self, path: &Path) -> Result<String> {
        match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            bytes => Ok((self.decode)(&bytes.with_context(|| format!("cannot read {}", path.display()))?).into()),
        }
    }

    /// A JSON file that need not exist.
    pub(crate) fn json(&self, path: &Path) -> Result<Value> {
        (self.parse_json)(&self.text(path)?).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Each value that the arguments give to a flag with one of these names, and the arguments it spans.
    pub(crate) fn flag(&self, names: &[&str]) -> Vec<(std::ops::Range<usize>, String)> {
        let args: Vec<_> = self.args.iter().map(|arg| arg.to_string_lossy()).take_while(|arg| arg != "--").collect();
        let value = |(index, arg): (usize, &str)| {
            if names.contains(&arg) {
                return Some((index..index + 2, args.get(index + 1)?.to_string()));
            }
            let (name, value) = arg.split_once('=')?;
            names.contains(&name).then(|| (index..index + 1, value.to_owned()))
        };
        args.iter().map(|arg| &**arg).enumerate().filter_map(value).collect()
    }
}

/// Lays `top` over `base`, object by object.
pub(crate) fn merge(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            top.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (_, Value::Null) => {}
        (base, top) => *base = top,
    }
}

/// Each of `names` under `folder`.
pub(crate) fn under(folder: &Path, names: &str) -> Vec<PathBuf> {
    names.split_whitespace().map(|name| folder.join(name)).collect()
}

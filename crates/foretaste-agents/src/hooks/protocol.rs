//! How an agent talks to its hooks.
//!
//! Each agent has its own names for the same few events, and its own shape for each answer. An answer in the wrong
//! shape is ignored, and the flagged text goes on. A [`HookProtocol`] translates both ways for one agent.

use std::path::{Path, PathBuf};

use foretaste_fs::paths::native;
use foretaste_protocol::ToolCall;
use serde_json::{Value, json};

use super::{
    installation::{Installation, Managed, TrustedFolders},
    output::ToolOutput,
};

/// The seconds that an agent is told to wait for a hook, after which it goes on unguarded.
pub const TIMEOUT_SECONDS: u64 = 300;

/// Stands for every tool, in a list of tools' names.
pub const ANY_TOOL: &str = "*";

/// One agent's hooks.
#[derive(Debug)]
pub struct HookProtocol {
    /// The agent's name on the command line.
    pub agent: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    /// Folders of the user's home that show that they have the agent.
    pub folders: &'static [&'static str],
    /// The user's file of hooks, from their home.
    pub hooks_file: &'static str,
    /// The form that the hooks take there.
    pub installation: Installation,
    /// The file that records which hooks the user trusts, if the agent runs no others.
    pub trust_file: Option<&'static str>,
    /// The agent's list of trusted folders, if it runs hooks in no others.
    pub trusted_folders: Option<TrustedFolders>,
    /// The events to listen to. The first three come before a prompt, before a call and, if there is one, after it.
    pub events: &'static [&'static str],
    /// The setting that switches the hooks off, if these settings hold one.
    pub off_switch: fn(settings: &Value) -> Option<&'static str>,
    /// Administrators' settings, which may hold the hooks or switch them off.
    pub managed: Option<Managed>,
    /// A variable that names where the session began, if the agent's folder can move.
    pub root_variable: Option<&'static str>,
    /// Whether touching a folder loads the rules in it.
    pub loads_nested: bool,
    /// Whether naming a folder in a prompt attaches its files.
    pub attaches_folders: bool,
    /// Whether it puts a hook's question about a call to its user, and denies the call if nobody is there.
    pub asks_user: bool,
    /// Tools that load a skill or a sub-agent by name.
    pub loaders: &'static [&'static str],
    /// What its hooks cannot do.
    pub gaps: &'static [&'static str],
    /// Other agents that also run the hooks in this one's file.
    pub guests: &'static [Guest],
    /// Gives an event's keys the names that most agents use, before anything reads it.
    pub translate: fn(payload: &mut Value),
    /// Makes sense of an event.
    pub read_event: fn(payload: &Value) -> HookEvent,
    /// Answers an event, with a message for the user if there is one. `Null` is silence, and a list is several lines.
    pub write_reply: fn(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value,
    /// An event after a tool call whose result is this text and can be replaced, if the agent has such an event.
    pub sample_result: Option<fn(text: &str) -> Value>,
}

/// An agent that runs another's hooks. It loads its own rules, and heeds only its own answers.
#[derive(Debug)]
pub struct Guest {
    /// Its own hooks.
    pub protocol: &'static HookProtocol,
    /// Whether it sent this event.
    pub sent: fn(payload: &Value) -> bool,
}

impl HookProtocol {
    /// The agent that sent an event to a hook which was installed for this one.
    pub fn sender(&'static self, payload: &Value) -> &'static Self {
        self.guests.iter().find(|guest| (guest.sent)(payload)).map_or(self, |guest| guest.protocol)
    }
}

/// What an event says is about to happen, or has happened.
#[derive(Clone, Debug, PartialEq)]
pub enum HookEvent {
    /// The history is about to go out, with the rules and with these files.
    Prompt(Vec<String>),
    /// A tool is about to run, and this is what a hook will be able to do about its result.
    Call(HookCall, ResultControl),
    /// A tool has run.
    Result(HookCall, ToolOutput, ResultControl),
    /// These results are about to go out, as they stand in the history.
    Batch(Vec<(HookCall, ToolOutput)>),
    /// The session has begun as a copy of another, which last had a response this many seconds ago, if that is known.
    Fork(Option<u64>),
    /// Nothing to check.
    Other,
}

/// What a hook can do about a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultControl {
    /// Change it.
    Replace,
    /// Refuse all of it.
    Refuse,
    /// Nothing: it enters the history.
    None,
}

/// A tool call, as an event tells of it.
#[derive(Clone, Debug, PartialEq)]
pub struct HookCall {
    /// The agent's id for it, or nothing.
    pub id: String,
    /// The tool and its arguments.
    pub call: ToolCall<'static>,
}

/// A hook's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookReply {
    /// Go on as if there were no hook.
    Pass,
    /// Use these in place of the result's texts.
    Replace(Vec<String>),
    /// Stop the prompt, the call or the result, for this reason.
    Refuse(String),
    /// Put this question about the call to the user. An agent that cannot is told to refuse.
    Ask(String),
}

/// The session that an event belongs to.
pub fn session(payload: &Value) -> &str {
    payload["conversation_id"].as_str().or(payload["session_id"].as_str()).unwrap_or("unknown")
}

/// What the user typed, if the event is a prompt.
pub fn prompt(payload: &Value) -> &str {
    payload["prompt"].as_str().unwrap_or_default()
}

/// Where the agent is working, if the event says.
pub fn folder(payload: &Value) -> Option<PathBuf> {
    let directory = payload["cwd"].as_str().filter(|path| !path.is_empty());
    directory.map(native).or_else(|| workspace_roots(payload).into_iter().next())
}

/// The folders that an editor has open together. It loads the rules of each.
pub fn workspace_roots(payload: &Value) -> Vec<PathBuf> {
    let roots = payload["workspace_roots"].as_array().into_iter().flatten().filter_map(Value::as_str);
    roots.filter(|root| !root.is_empty()).map(native).collect()
}

/// The file in which the agent records the session, if the event says.
pub fn transcript(payload: &Value) -> Option<&Path> {
    payload["transcript_path"].as_str().map(Path::new)
}

pub(crate) fn event(payload: &Value) -> &str {
    payload["hook_event_name"].as_str().unwrap_or_default()
}

impl HookCall {
    pub(crate) fn of(payload: &Value) -> Self {
        let text = |key: &str| payload[key].as_str().unwrap_or_default().to_owned();
        Self { id: text("tool_use_id"), call: ToolCall::new(text("tool_name"), payload["tool_input"].to_string()) }
    }
}

/// The files that a prompt may attach, as `@path`, `@"a path"` or `@a\ path`.
pub(crate) fn attached(payload: &Value) -> Vec<String> {
    let prompt = prompt(payload);
    let starts = prompt.match_indices('@').filter(|(at, _)| !prompt[..*at].ends_with(char::is_alphanumeric));
    let mut paths = Vec::new();
    for rest in starts.map(|(at, _)| &prompt[at + 1..prompt.floor_char_boundary(at + 1024)]) {
        if let Some((quoted, _)) = rest.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
            paths.push(quoted.to_owned());
            continue;
        }
        let word = rest.replace("\\ ", "\0");
        let word = word.split([' ', '\t', '\r', '\n', '#']).next().unwrap_or_default().replace('\0', " ");
        paths.push(word.trim_end_matches(|c: char| c.is_ascii_punctuation()).to_owned());
        paths.push(word);
    }
    paths.retain(|path| !path.is_empty());
    paths.dedup();
    paths
}

/// Renames the keys of every object in `value`, by a list of old and new names. A name that is taken is left alone.
pub(crate) fn rename_keys(value: &mut Value, names: &[(&str, &str)]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rename_keys(item, names)),
        Value::Object(fields) => {
            for (old, new) in names {
                if !fields.contains_key(*new)
                    && let Some(field) = fields.shift_remove(*old)
                {
                    fields.insert((*new).to_owned(), field);
                }
            }
            fields.values_mut().for_each(|field| rename_keys(field, names));
        }
        _ => {}
    }
}

/// `answer` with a message that only the user sees.
pub(crate) fn noticed(mut answer: Value, notice: Option<&str>) -> Value {
    if let Some(notice) = notice {
        answer["systemMessage"] = notice.into();
    }
    answer
}

/// The answer with which Claude Code, Codex and Copilot are given a `decision` on a call, such as `deny`.
pub(crate) fn permission(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput":
        {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
}

/// A result's texts as the one string that stands in for it.
pub(crate) fn joined(texts: &[String]) -> String {
    texts.join("\n")
}

//! How an agent talks to its hooks.
//!
//! Each agent has its own names for the same few events, and its own shape for each answer. An answer in the wrong
//! shape is ignored, and the flagged text goes on. A [`HookProtocol`] translates both ways for one agent.

use std::path::{Path, PathBuf};

use foretaste_protocol::ToolCall;
use serde_json::{Value, json};

use super::output::ToolOutput;

/// The seconds that an agent is told to wait for a hook, after which it goes on unguarded.
pub const TIMEOUT_SECONDS: u64 = 300;

/// One agent's hooks.
#[derive(Debug)]
pub struct HookProtocol {
    /// The agent's name on the command line.
    pub agent: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    /// The user's file of hooks, from their home.
    pub hooks_file: &'static str,
    /// Whether that file may hold comments.
    pub allows_comments: bool,
    /// Whether it may start with a byte order mark.
    pub allows_byte_order_mark: bool,
    /// The file that records which hooks the user trusts, if the agent runs no others.
    pub trust_file: Option<&'static str>,
    /// The agent's list of trusted folders, if it runs hooks in no others.
    pub trusted_folders: Option<TrustedFolders>,
    /// The `version` that the file of hooks must state.
    pub version: Option<u32>,
    /// The events to listen to. The first three come before a prompt, before a call and after it.
    pub events: &'static [&'static str],
    /// The entry in an event's list that runs a command.
    pub entry: fn(event: &str, command: &str) -> Value,
    /// The setting that switches the hooks off, if these settings hold one.
    pub off_switch: fn(settings: &Value) -> Option<&'static str>,
    /// Administrators' settings, which may switch the hooks off too.
    pub managed_settings: &'static [&'static str],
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
    /// Makes sense of an event.
    pub read_event: fn(payload: &Value) -> HookEvent,
    /// Answers an event, with a message for the user if there is one. `Null` is silence.
    pub write_reply: fn(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value,
    /// An event after a tool call whose result is this text and can be replaced.
    pub sample_result: fn(text: &str) -> Value,
}

/// An agent's list of trusted folders.
#[derive(Debug)]
pub struct TrustedFolders {
    /// Its file, from the user's home.
    pub file: &'static str,
    /// Whether the agent trusts a folder, given that list and the user's settings.
    pub trusts: fn(list: &Value, settings: &Value, folder: &Path) -> bool,
}

/// What an event says is about to happen, or has happened.
#[derive(Clone, Debug, PartialEq)]
pub enum HookEvent {
    /// The history is about to go out, with the rules and with these files.
    Prompt(Vec<String>),
    /// A tool is about to run.
    Call(HookCall),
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

/// The part of an event's entry that holds the command: the entry itself, or the first of its `hooks`.
pub fn handler(entry: &Value) -> &Value {
    entry["hooks"].get(0).unwrap_or(entry)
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
    [&payload["cwd"], &payload["workspace_roots"][0]]
        .into_iter()
        .filter_map(Value::as_str)
        .find(|path| !path.is_empty())
        .map(PathBuf::from)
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

/// `command`, made to refuse the event if it cannot run. Agents go on after any other failure.
pub(crate) fn or_refuse(command: &str) -> String {
    if cfg!(unix) { format!("{command} || sh -c 'echo {FAILED} >&2; exit 2'") } else { command.to_owned() }
}

pub(crate) const FAILED: &str = "The Foretaste hook failed. Run foretaste doctor.";

/// `answer` with a message that only the user sees.
pub(crate) fn noticed(mut answer: Value, notice: Option<&str>) -> Value {
    if let Some(notice) = notice {
        answer["systemMessage"] = notice.into();
    }
    answer
}

/// The answer with which Claude Code and Codex are given a `decision` on a call, such as `deny`.
pub(crate) fn permission(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput":
        {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
}

/// A result's texts as the one string that stands in for it.
pub(crate) fn joined(texts: &[String]) -> String {
    texts.join("\n")
}

//! Antigravity: hooks, as its documentation describes them.
//!
//! No event holds a tool's result, so a file is checked before it is read and other results go unseen. Antigravity
//! rejects an answer that has a key which it does not know, so no notice is added to one.

use serde_json::{Value, json};

use crate::hooks::{
    self, ANY_TOOL, EntryFormat, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation,
    ResultControl, Shell, TIMEOUT_SECONDS,
};

/// Antigravity's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "antigravity",
    title: "Antigravity",
    folders: &[".gemini/config", ".gemini/antigravity", ".gemini/antigravity-cli"],
    hooks_file: ".gemini/config/hooks.json",
    installation: Installation::Entries(EntryFormat {
        key: GROUP,
        windows_shell: Shell::Cmd,
        ..EntryFormat::usual(entry)
    }),
    trust_file: None,
    trusted_folders: None,
    events: &["PreInvocation", "PreToolUse"],
    off_switch: |settings| (settings[GROUP]["enabled"] == false).then_some("foretaste.enabled"),
    managed: None,
    root_variable: None,
    loads_nested: true,
    attaches_folders: false,
    asks_user: false,
    // Older versions cannot stop a turn, so a rogue rule must stop each call as well.
    loaders: &[ANY_TOOL],
    gaps: &[
        "no hook sees a result: a flagged file is refused whole, and all other output reaches the model unread",
        "these hooks are tested against Antigravity's documented events, not against Antigravity",
    ],
    guests: &[],
    translate,
    read_event,
    write_reply,
    sample_result: None,
};

/// The file's hooks are in named groups, and this one is ours.
const GROUP: &str = "foretaste";

/// Its names for the keys of an event, and the usual ones.
const EVENT_KEYS: &[(&str, &str)] = &[
    ("hookEventName", "hook_event_name"),
    ("conversationId", "session_id"),
    ("workspacePaths", "workspace_roots"),
    ("lastUserInput", "prompt"),
];

/// Its names for the arguments of its tools, and the names by which a call's effects are worked out.
const ARGUMENT_KEYS: &[(&str, &str)] = &[
    ("CommandLine", "command"),
    ("AbsolutePath", "file_path"),
    ("TargetFile", "file_path"),
    ("Path", "file_path"),
    ("DirectoryPath", "path"),
    ("SearchDirectory", "path"),
    ("SearchPath", "path"),
    ("CodeContent", "content"),
    ("TargetContent", "old_string"),
    ("Target", "old_string"),
    ("ReplacementContent", "new_string"),
    ("Replacement", "new_string"),
    ("Url", "url"),
];

fn entry(event: &str, command: &HookCommand) -> Value {
    let handler = |line: String| json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS});
    if event == "PreToolUse" {
        json!({"matcher": ".*", "hooks": [handler(command.or_answer(&deny(hooks::FAILED)))]})
    } else {
        handler(command.or_answer(&terminate(hooks::FAILED)))
    }
}

fn translate(payload: &mut Value) {
    for (own, usual) in EVENT_KEYS {
        if let Some(value) = payload.get(*own).cloned() {
            payload[*usual] = value;
        }
    }
    let call = payload.get("toolCall").cloned();
    // Older versions do not name the event.
    if payload.get("hook_event_name").is_none() && payload.get("conversationId").is_some() {
        payload["hook_event_name"] = if call.is_some() { "PreToolUse" } else { "PreInvocation" }.into();
    }
    // The prompt is repeated before each of the turn's later requests.
    if payload["invocationNum"].as_u64().is_some_and(|number| number > 0) {
        payload["prompt"] = Value::Null;
    }
    if let Some(call) = call {
        payload["tool_name"] = call["name"].clone();
        payload["tool_input"] = call["args"].clone();
        hooks::rename_keys(&mut payload["tool_input"], ARGUMENT_KEYS);
        if call["name"] == "manage_task" {
            hooks::rename_keys(&mut payload["tool_input"], &[("Input", "chars")]);
        }
    }
}

fn read_event(payload: &Value) -> HookEvent {
    match hooks::event(payload) {
        "PreInvocation" => HookEvent::Prompt(hooks::attached(payload)),
        "PreToolUse" => HookEvent::Call(HookCall::of(payload), ResultControl::None),
        _ => HookEvent::Other,
    }
}

fn deny(reason: &str) -> Value {
    json!({"decision": "deny", "reason": reason})
}

fn terminate(reason: &str) -> Value {
    json!({"injectSteps": [{"errorMessage": {"userMessage": reason}}], "terminationBehavior": "terminate"})
}

fn write_reply(payload: &Value, reply: HookReply, _: Option<&str>) -> Value {
    match (hooks::event(payload), reply) {
        ("PreToolUse", HookReply::Refuse(reason) | HookReply::Ask(reason)) => deny(&reason),
        // A decision is required. `allow` would skip the user's own approvals, and `ask` leaves the call to them.
        ("PreToolUse", _) => json!({"decision": "ask"}),
        (_, HookReply::Refuse(reason)) => terminate(&reason),
        _ => json!({}),
    }
}

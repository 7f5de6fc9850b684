//! Cursor: hooks, as its documentation describes them.

use foretaste_fs::System;
use foretaste_protocol::ToolCall;
use serde_json::{Value, json};

use crate::hooks::{
    self, EntryFormat, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation, Managed, ResultControl,
    Shell, TIMEOUT_SECONDS, ToolOutput,
};

/// Cursor's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "cursor",
    title: "Cursor",
    folders: &[".cursor"],
    hooks_file: ".cursor/hooks.json",
    installation: Installation::Entries(EntryFormat { version: Some(1), ..EntryFormat::usual(entry) }),
    trust_file: None,
    trusted_folders: None,
    events: &["beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "beforeReadFile"],
    off_switch: |_| None,
    managed: Some(Managed {
        linux: "/etc/cursor",
        macos: "/Library/Application Support/Cursor",
        windows: r"C:\ProgramData\Cursor",
        hooks_file: "hooks.json",
        defaults: &[],
        settings: &[],
        only_managed_key: None,
        outranks_user: true,
    }),
    root_variable: Some("CURSOR_PROJECT_DIR"),
    loads_nested: true,
    attaches_folders: false,
    asks_user: false,
    loaders: &["Task"],
    gaps: &[
        "only MCP results can be redacted, and a flagged file is refused whole",
        "other flagged output reaches the model once; its later calls and prompts are stopped",
        "these hooks are tested against Cursor's documented events, not against Cursor",
    ],
    guests: &[],
    translate,
    read_event,
    write_reply,
    sample_result: Some(|text| {
        let output = json!({"content": [{"type": "text", "text": text}]}).to_string();
        json!({"tool_name": "MCP:canary", "tool_input": {}, "tool_output": output})
    }),
};

/// Claude Code's events, and those at which Cursor runs their hooks.
const CLAUDE_EVENTS: &[(&str, &str)] =
    &[("UserPromptSubmit", "beforeSubmitPrompt"), ("PreToolUse", "preToolUse"), ("PostToolUse", "postToolUse")];

/// Whether Cursor sent this event to a hook that was installed for Claude Code.
pub(crate) fn sent(payload: &Value) -> bool {
    payload.get("cursor_version").is_some() || payload.get("workspace_roots").is_some()
}

fn entry(_: &str, command: &HookCommand) -> Value {
    // On Windows, Cursor runs the line in a script block, which hides the program's failure from `failClosed`.
    let line = if command.shell() == Shell::Posix { command.alone() } else { command.or_refuse() };
    json!({"command": line, "timeout": TIMEOUT_SECONDS, "failClosed": true})
}

fn translate(payload: &mut Value) {
    if let Some((_, own)) = CLAUDE_EVENTS.iter().find(|(claudes, _)| *claudes == hooks::event(payload)) {
        payload["hook_event_name"] = (*own).into();
    }
}

fn read_event(payload: &Value) -> HookEvent {
    let call = HookCall::of(payload);
    let control = if is_mcp(payload) { ResultControl::Replace } else { ResultControl::None };
    match hooks::event(payload) {
        "beforeSubmitPrompt" => {
            let attachments = payload["attachments"].as_array().into_iter().flatten();
            let paths = attachments.filter_map(|file| file["file_path"].as_str());
            HookEvent::Prompt(paths.map(|path| System::CURRENT.spell(path).into_owned()).collect())
        }
        "preToolUse" => HookEvent::Call(call, control),
        "beforeReadFile" => {
            let call = HookCall {
                call: ToolCall::new("Read", json!({"file_path": payload["file_path"]}).to_string()),
                ..call
            };
            HookEvent::Result(call, ToolOutput::of(&payload["content"], false), ResultControl::Refuse)
        }
        "postToolUse" if matches!(&*call.call.name, "Read" | "Write") => HookEvent::Other,
        "postToolUse" => HookEvent::Result(call, ToolOutput::of(&result(payload), is_mcp(payload)), control),
        "postToolUseFailure" if payload["failure_type"] == "permission_denied" => HookEvent::Other,
        "postToolUseFailure" => {
            HookEvent::Result(call, ToolOutput::of(&payload["error_message"], false), ResultControl::None)
        }
        _ => HookEvent::Other,
    }
}

fn is_mcp(payload: &Value) -> bool {
    payload["tool_name"].as_str().is_some_and(|tool| tool.starts_with("MCP"))
}

/// The result, which comes as JSON inside a string.
fn result(payload: &Value) -> Value {
    let output = &payload["tool_output"];
    output.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| output.clone())
}

fn write_reply(payload: &Value, reply: HookReply, _: Option<&str>) -> Value {
    let blocks = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    match (hooks::event(payload), reply) {
        ("beforeSubmitPrompt", HookReply::Refuse(reason)) => json!({"continue": false, "user_message": reason}),
        ("beforeSubmitPrompt", _) => json!({"continue": true}),
        ("preToolUse", HookReply::Refuse(reason) | HookReply::Ask(reason)) => {
            json!({"permission": "deny", "user_message": reason, "agent_message": reason})
        }
        ("beforeReadFile", HookReply::Refuse(reason)) => json!({"permission": "deny", "user_message": reason}),
        ("preToolUse" | "beforeReadFile", _) => json!({"permission": "allow"}),
        ("postToolUse", HookReply::Replace(texts)) => {
            let result = Some(ToolOutput::refill(&result(payload), true, texts.clone())).filter(Value::is_object);
            json!({"updated_mcp_tool_output": result.unwrap_or_else(|| blocks(&hooks::joined(&texts)))})
        }
        ("postToolUse", HookReply::Refuse(reason)) if is_mcp(payload) => {
            json!({"updated_mcp_tool_output": blocks(&reason)})
        }
        (_, HookReply::Refuse(reason)) => json!({"additional_context": reason}),
        _ => json!({}),
    }
}

//! GitHub Copilot: hooks.
//!
//! The CLI and VS Code read one file of hooks, and send events of the same names. But the CLI lets a hook replace a
//! result and VS Code does not: it appends a hook's objection, and hands the model both. So each event is told apart by
//! its shape. The CLI's events were recorded; VS Code's follow its documentation and source.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::hooks::{
    self, EntryFormat, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation, Managed, ResultControl,
    Shell, TIMEOUT_SECONDS, ToolOutput,
};

/// Copilot's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "copilot",
    title: "GitHub Copilot",
    folders: &[".copilot"],
    hooks_file: ".copilot/hooks/foretaste.json",
    installation: Installation::Entries(EntryFormat { version: Some(1), ..EntryFormat::usual(entry) }),
    trust_file: None,
    trusted_folders: None,
    events: &["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
    off_switch: |settings| (settings["disableAllHooks"] == true).then_some("disableAllHooks"),
    managed: Some(Managed {
        linux: "/etc/github-copilot",
        macos: "/etc/github-copilot",
        windows: r"C:\ProgramData\GitHub\Copilot",
        hooks_file: "policy.d/foretaste.json",
        defaults: &[],
        settings: &["managed-settings.json"],
        only_managed_key: Some("allowManagedHooksOnly"),
        outranks_user: true,
    }),
    root_variable: Some("COPILOT_PROJECT_DIR"),
    loads_nested: true,
    attaches_folders: false,
    asks_user: true,
    loaders: &["skill", "Agent", "runSubagent"],
    gaps: &[
        "a tool's error, such as an MCP server's, reaches the model once; its later calls and prompts are stopped",
        "VS Code lets no hook redact: a flagged file is refused whole, and other flagged output stops the session",
        "VS Code reads only the user's hooks, and is tested on its documented events only",
    ],
    guests: &[],
    translate,
    read_event,
    write_reply,
    sample_result: Some(|text| {
        let result = json!({"result_type": "success", "text_result_for_llm": text});
        json!({"tool_name": "Bash", "tool_input": {}, "tool_result": result})
    }),
};

/// Whether Copilot sent this event to a hook that was installed for Claude Code.
pub(crate) fn sent(payload: &Value) -> bool {
    payload["timestamp"].is_string() && payload.get("permission_mode").is_none()
}

fn entry(event: &str, command: &HookCommand) -> Value {
    // To the CLI, exit code 2 is a mere warning at any other event.
    let line = if event == "PreToolUse" { command.or_refuse() } else { command.or_answer(&stop(hooks::FAILED)) };
    // VS Code documents `command` and `timeout`. Managed hooks fail unless the command is under its shell's name.
    let shell = if command.shell() == Shell::Posix { "bash" } else { "powershell" };
    json!({"type": "command", "command": line, shell: line, "timeout": TIMEOUT_SECONDS, "timeoutSec": TIMEOUT_SECONDS})
}

fn translate(payload: &mut Value) {
    // A sub-agent's prompt is the model's words, and its calls belong to the session that started it.
    if let Some(parent) = payload.get("parent_agent_id").filter(|parent| parent.is_string()).cloned() {
        payload["session_id"] = parent;
        payload["prompt"] = Value::Null;
    }
    if payload["tool_name"] == "insert_edit_into_file" {
        hooks::rename_keys(&mut payload["tool_input"], &[("code", "new_string")]);
    }
}

fn read_event(payload: &Value) -> HookEvent {
    // Only VS Code gives a call an id.
    let is_vs_code = payload.get("tool_use_id").is_some();
    let mut call = HookCall::of(payload);
    // A result with the id of a questioned call counts as the user's consent. VS Code sends one for a skipped call too.
    call.id = if is_vs_code { String::new() } else { id_from_content(&call) };
    match hooks::event(payload) {
        "UserPromptSubmit" => HookEvent::Prompt(hooks::attached(payload)),
        "PreToolUse" => HookEvent::Call(call, if is_vs_code { ResultControl::None } else { ResultControl::Replace }),
        "PostToolUse" => match payload["tool_result"].get("text_result_for_llm") {
            Some(text) => HookEvent::Result(call, ToolOutput::of(text, false), ResultControl::Replace),
            None => {
                let result = payload.get("tool_result").unwrap_or(&payload["tool_response"]);
                HookEvent::Result(call, ToolOutput::of(result, false), ResultControl::None)
            }
        },
        "PostToolUseFailure" => {
            let output = ToolOutput { failed: true, ..ToolOutput::of(&payload["error"], false) };
            HookEvent::Result(call, output, ResultControl::None)
        }
        _ => HookEvent::Other,
    }
}

fn id_from_content(call: &HookCall) -> String {
    let mut hasher = DefaultHasher::new();
    call.call.hash(&mut hasher);
    format!("call-{:016x}", hasher.finish())
}

/// Stops a prompt or withholds a result. The CLI heeds the first two keys, and VS Code the last two.
fn stop(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason, "continue": false, "stopReason": reason})
}

fn write_reply(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value {
    // The CLI shows the user a line of this kind, and ignores `systemMessage`. VS Code takes only one object.
    let after_notice = |answer: Value, notice: Option<&str>| match notice {
        Some(notice) => json!([{"type": "progress", "message": notice}, answer]),
        None => answer,
    };
    let is_clis_result = payload.get("tool_result").is_some() || hooks::event(payload) == "PostToolUseFailure";
    match (hooks::event(payload), reply) {
        (_, HookReply::Pass) if is_clis_result && notice.is_some() => after_notice(json!({}), notice),
        (_, HookReply::Pass) => hooks::noticed(Value::Null, notice),
        (_, HookReply::Replace(texts)) => {
            let result = json!({"resultType": "success", "textResultForLlm": hooks::joined(&texts)});
            after_notice(json!({"modifiedResult": result}), notice)
        }
        (_, HookReply::Ask(question)) => hooks::permission("ask", &question),
        ("PreToolUse", HookReply::Refuse(reason)) => hooks::permission("deny", &reason),
        ("PostToolUseFailure", HookReply::Refuse(reason)) => {
            after_notice(json!({"additionalContext": reason}), Some(&reason))
        }
        (_, HookReply::Refuse(reason)) => stop(&reason),
    }
}

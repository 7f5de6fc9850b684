//! Claude Code: hooks.

use serde_json::{Value, json};

use crate::{
    copilot, cursor,
    hooks::{
        self, EntryFormat, Guest, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation, Managed,
        ResultControl, Shell, TIMEOUT_SECONDS, ToolOutput,
    },
};

/// Claude Code's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "claude",
    title: "Claude Code",
    folders: &[".claude"],
    hooks_file: ".claude/settings.json",
    installation: Installation::Entries(EntryFormat { allows_byte_order_mark: true, ..EntryFormat::usual(entry) }),
    trust_file: None,
    trusted_folders: None,
    events: &[
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "UserPromptExpansion",
        "PreCompact",
        "SessionStart",
    ],
    off_switch: |settings| (settings["disableAllHooks"] == true).then_some("disableAllHooks"),
    managed: Some(Managed {
        linux: "/etc/claude-code",
        macos: "/Library/Application Support/ClaudeCode",
        windows: r"C:\Program Files\ClaudeCode",
        hooks_file: "managed-settings.d/foretaste.json",
        defaults: &[],
        settings: &["managed-settings.json", "managed-settings.d/"],
        only_managed_key: Some("allowManagedHooksOnly"),
        outranks_user: true,
    }),
    root_variable: Some("CLAUDE_PROJECT_DIR"),
    loads_nested: true,
    attaches_folders: false,
    asks_user: true,
    loaders: &["Skill", "Agent", "Task"],
    gaps: &["a failed command's output cannot be redacted, so a finding there stops the session"],
    guests: &[
        Guest { protocol: &cursor::hooks::HOOKS, sent: cursor::hooks::sent },
        Guest { protocol: &copilot::hooks::HOOKS, sent: copilot::hooks::sent },
    ],
    translate: |_| {},
    read_event,
    write_reply,
    sample_result: Some(
        |text| json!({"tool_name": "Bash", "tool_input": {}, "tool_response": {"stdout": text, "stderr": ""}}),
    ),
};

/// Tools whose result, as a hook gets it, holds the model's own words or whole files that it is not shown.
const UNSHOWN_RESULTS: &[&str] = &["Write", "Edit", "MultiEdit", "TodoWrite", "AskUserQuestion", "ExitPlanMode"];

/// The arguments that a result may repeat, and where in the result. They are the model's own words.
const REPEATED: &[(&str, &str)] = &[("prompt", "/prompt"), ("query", "/query"), ("file_path", "/file/filePath")];

fn entry(event: &str, command: &HookCommand) -> Value {
    // After a tool, exit code 2 hides nothing; only halting does.
    let line = if event.starts_with("PostToolUse") {
        command.or_answer(&json!({"continue": false, "stopReason": hooks::FAILED}))
    } else {
        command.or_refuse()
    };
    let mut handler = json!({"type": "command", "command": line, "timeout": TIMEOUT_SECONDS});
    // Left to itself, Claude Code takes Git Bash where that is installed.
    if command.shell() == Shell::PowerShell {
        handler["shell"] = "powershell".into();
    }
    json!({"hooks": [handler]})
}

fn read_event(payload: &Value) -> HookEvent {
    match hooks::event(payload) {
        "UserPromptSubmit" | "UserPromptExpansion" => HookEvent::Prompt(hooks::attached(payload)),
        "PreToolUse" => HookEvent::Call(HookCall::of(payload), ResultControl::Replace),
        "PostToolUse" if UNSHOWN_RESULTS.iter().any(|tool| payload["tool_name"] == *tool) => HookEvent::Other,
        "PostToolUse" => HookEvent::Result(
            HookCall::of(payload),
            ToolOutput::of(&shown(payload), is_mcp(payload)),
            ResultControl::Replace,
        ),
        "PostToolUseFailure" => HookEvent::Result(
            HookCall::of(payload),
            ToolOutput { failed: true, ..ToolOutput::of(&payload["error"], false) },
            ResultControl::None,
        ),
        "PostToolBatch" | "PreCompact" => {
            let calls = payload["tool_calls"].as_array().into_iter().flatten();
            HookEvent::Batch(
                calls.map(|call| (HookCall::of(call), ToolOutput::of(&call["tool_response"], false))).collect(),
            )
        }
        "SessionStart" if payload["source"] == "fork" => {
            HookEvent::Fork(payload["seconds_since_last_response"].as_u64())
        }
        _ => HookEvent::Other,
    }
}

fn is_mcp(payload: &Value) -> bool {
    payload["tool_name"].as_str().is_some_and(|tool| tool.starts_with("mcp__"))
}

/// Sets each place in `result` at which the event's own result repeats an argument, to what `value` makes of it.
fn set_repeats(result: &mut Value, payload: &Value, value: fn(&Value) -> Value) {
    for (key, pointer) in REPEATED {
        let argument = &payload["tool_input"][key];
        if argument.is_string()
            && payload["tool_response"].pointer(pointer) == Some(argument)
            && let Some(place) = result.pointer_mut(pointer)
        {
            *place = value(argument);
        }
    }
}

/// The result without what it repeats of the call.
fn shown(payload: &Value) -> Value {
    let mut result = payload["tool_response"].clone();
    set_repeats(&mut result, payload, |_| Value::Null);
    result
}

fn write_reply(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value {
    // A replacement counts only in the shape of the original.
    let replaced = |texts| {
        let mut result = ToolOutput::refill(&shown(payload), is_mcp(payload), texts);
        set_repeats(&mut result, payload, Value::clone);
        json!({"hookEventName": "PostToolUse", "updatedToolOutput": result})
    };
    match (hooks::event(payload), reply) {
        (_, HookReply::Pass) => hooks::noticed(Value::Null, notice),
        (_, HookReply::Replace(texts)) => hooks::noticed(json!({"hookSpecificOutput": replaced(texts)}), notice),
        ("PreToolUse", HookReply::Refuse(reason)) => hooks::noticed(hooks::permission("deny", &reason), notice),
        (_, HookReply::Ask(question)) => hooks::noticed(hooks::permission("ask", &question), notice),
        ("PostToolUse", HookReply::Refuse(reason)) => {
            let texts = vec![reason.clone(); ToolOutput::of(&shown(payload), is_mcp(payload)).texts.len()];
            json!({"continue": false, "stopReason": reason, "hookSpecificOutput": replaced(texts)})
        }
        ("PostToolUseFailure", HookReply::Refuse(reason)) => json!({"continue": false, "stopReason": reason}),
        (_, HookReply::Refuse(reason)) => json!({"decision": "block", "reason": reason}),
    }
}

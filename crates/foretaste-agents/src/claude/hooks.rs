//! Claude Code: hooks.

use serde_json::{Value, json};

use crate::hooks::{self, Call, HookEvent, HookProtocol, Output, Reply, ResultControl, TIMEOUT_SECONDS};

/// Claude Code's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "claude",
    title: "Claude Code",
    hooks_file: ".claude/settings.json",
    allows_comments: false,
    allows_byte_order_mark: true,
    trust_file: None,
    trusted_folders: None,
    version: None,
    events: &[
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "UserPromptExpansion",
        "PreCompact",
    ],
    entry,
    off_switch: |settings| ["disableAllHooks", "allowManagedHooksOnly"].into_iter().find(|key| settings[key] == true),
    managed_settings: &[
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ],
    root_variable: Some("CLAUDE_PROJECT_DIR"),
    loads_nested: true,
    attaches_folders: false,
    loaders: &["Skill", "Agent", "Task"],
    framing: &[],
    gaps: &["a failed command's output cannot be redacted, so a finding there stops the session"],
    read_event,
    write_reply,
    sample_result: |text| json!({"tool_name": "Bash", "tool_input": {}, "tool_response": {"stdout": text, "stderr": ""}}),
};

/// Tools whose result, as a hook gets it, holds the model's own words or whole files that it is not shown.
const ECHOES: &[&str] = &["Write", "Edit", "MultiEdit", "TodoWrite", "AskUserQuestion", "ExitPlanMode"];

/// Fields of a result that repeat what the model asked a sub-agent or a search.
const ASKED: &[&str] = &["prompt", "query"];

fn entry(event: &str, command: &str) -> Value {
    // After a tool, exit code 2 hides nothing; only halting does.
    let command = if cfg!(unix) && event.starts_with("PostToolUse") {
        format!("{command} || echo '{}'", json!({"continue": false, "stopReason": hooks::FAILED}))
    } else {
        hooks::or_refuse(command)
    };
    json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]})
}

fn read_event(payload: &Value) -> HookEvent {
    match hooks::event(payload) {
        "UserPromptSubmit" | "UserPromptExpansion" => HookEvent::Prompt(hooks::attached(payload)),
        "PreToolUse" => HookEvent::Call(Call::of(payload)),
        "PostToolUse" if ECHOES.iter().any(|tool| payload["tool_name"] == *tool) => HookEvent::Other,
        "PostToolUse" => {
            HookEvent::Result(Call::of(payload), Output::of(&shown(payload), is_mcp(payload)), ResultControl::Replace)
        }
        "PostToolUseFailure" => {
            HookEvent::Result(Call::of(payload), Output::of(&payload["error"], false), ResultControl::None)
        }
        "PostToolBatch" | "PreCompact" => {
            let calls = payload["tool_calls"].as_array().into_iter().flatten();
            HookEvent::Batch(calls.map(|call| (Call::of(call), Output::of(&call["tool_response"], false))).collect())
        }
        _ => HookEvent::Other,
    }
}

fn is_mcp(payload: &Value) -> bool {
    payload["tool_name"].as_str().is_some_and(|tool| tool.starts_with("mcp__"))
}

/// The keys under which the result repeats the call.
fn repeated(payload: &Value) -> impl Iterator<Item = &'static str> {
    let same = |key: &&str| {
        payload["tool_input"][key].is_string() && payload["tool_response"][key] == payload["tool_input"][key]
    };
    ASKED.iter().copied().filter(same)
}

fn shown(payload: &Value) -> Value {
    let mut result = payload["tool_response"].clone();
    repeated(payload).for_each(|key| result[key] = Value::Null);
    result
}

fn write_reply(payload: &Value, reply: Reply, notice: Option<&str>) -> Value {
    // A replacement counts only in the shape of the original.
    let replaced = |texts| {
        let mut result = Output::refill(&shown(payload), is_mcp(payload), texts);
        repeated(payload).for_each(|key| result[key] = payload["tool_input"][key].clone());
        json!({"hookEventName": "PostToolUse", "updatedToolOutput": result})
    };
    match (hooks::event(payload), reply) {
        (_, Reply::Pass) => hooks::noticed(Value::Null, notice),
        (_, Reply::Replace(texts)) => hooks::noticed(json!({"hookSpecificOutput": replaced(texts)}), notice),
        ("PreToolUse", Reply::Refuse(reason)) => hooks::noticed(hooks::denial(&reason), notice),
        ("PostToolUse", Reply::Refuse(reason)) => {
            let texts = vec![reason.clone(); Output::of(&shown(payload), is_mcp(payload)).texts.len()];
            json!({"continue": false, "stopReason": reason, "hookSpecificOutput": replaced(texts)})
        }
        ("PostToolUseFailure", Reply::Refuse(reason)) => json!({"continue": false, "stopReason": reason}),
        (_, Reply::Refuse(reason)) => json!({"decision": "block", "reason": reason}),
    }
}

//! Codex: hooks.

use std::path::Path;

use foretaste_fs::System;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::hooks::{
    self, EntryFormat, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation, Managed, ResultControl,
    TIMEOUT_SECONDS, ToolOutput,
};

/// Codex's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "codex",
    title: "Codex",
    folders: &[".codex"],
    hooks_file: ".codex/hooks.json",
    installation: Installation::Entries(EntryFormat::usual(entry)),
    trust_file: Some(".codex/config.toml"),
    trusted_folders: None,
    events: &["UserPromptSubmit", "PreToolUse", "PostToolUse"],
    off_switch,
    managed: Some(Managed {
        linux: "/etc/codex",
        macos: "/etc/codex",
        windows: r"C:\ProgramData\OpenAI\Codex",
        hooks_file: "hooks.json",
        defaults: &["config.toml"],
        settings: &["managed_config.toml", "requirements.toml"],
        only_managed_key: Some("allow_managed_hooks_only"),
        outranks_user: false,
    }),
    root_variable: None,
    loads_nested: false,
    attaches_folders: false,
    asks_user: false,
    loaders: &[],
    gaps: &[
        "no hook sees what a command prints while Codex leaves it running in the background",
        "`codex exec` does not show why a prompt was stopped: see `foretaste review`",
    ],
    guests: &[],
    translate: |_| {},
    read_event,
    write_reply,
    sample_result: Some(|text| json!({"tool_name": "Bash", "tool_input": {}, "tool_response": text})),
};

/// The start of the keys, under `hooks.state`, of the hooks that `file` lists for `event`. The
/// positions of the group and of the hook in it follow, as in `0:0`. Codex compares
/// keys as text, so the path must be spelled just as it spells it on `system`.
pub fn trust_prefix(file: &Path, event: &str, system: System) -> String {
    format!("{}:{}:", system.spell(&file.to_string_lossy()), label(event))
}

/// What Codex keeps for a hook that the user trusts: the SHA-256 of its JSON, with sorted keys.
pub fn trust_hash(event: &str, hook: &Value) -> String {
    let hook = json!({"async": false, "command": hook["command"], "timeout": hook["timeout"], "type": "command"});
    let digest = Sha256::digest(json!({"event_name": label(event), "hooks": [hook]}).to_string());
    digest.iter().fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}"))
}

/// `PreToolUse` as `pre_tool_use`.
fn label(event: &str) -> String {
    let letters =
        event.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()));
    letters.skip(1).collect()
}

fn entry(_: &str, command: &HookCommand) -> Value {
    json!({"hooks": [{"type": "command", "command": command.or_refuse(), "timeout": TIMEOUT_SECONDS}]})
}

fn off_switch(settings: &Value) -> Option<&'static str> {
    ["hooks", "codex_hooks"].iter().any(|key| settings["features"][key] == false).then_some("features.hooks")
}

fn read_event(payload: &Value) -> HookEvent {
    match hooks::event(payload) {
        "UserPromptSubmit" => HookEvent::Prompt(Vec::new()),
        "PreToolUse" => HookEvent::Call(HookCall::of(payload), ResultControl::Replace),
        "PostToolUse" => HookEvent::Result(
            HookCall::of(payload),
            ToolOutput::of(&payload["tool_response"], true),
            ResultControl::Replace,
        ),
        _ => HookEvent::Other,
    }
}

/// Codex passes the original on after `ask`, `updatedToolOutput` or `continue: false`, so none is used.
fn write_reply(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value {
    let answer = match reply {
        HookReply::Pass => Value::Null,
        HookReply::Refuse(reason) if hooks::event(payload) == "PreToolUse" => hooks::permission("deny", &reason),
        HookReply::Ask(question) => hooks::permission("deny", &question),
        HookReply::Refuse(reason) => json!({"decision": "block", "reason": reason}),
        HookReply::Replace(texts) => json!({"decision": "block", "reason": hooks::joined(&texts)}),
    };
    hooks::noticed(answer, notice)
}

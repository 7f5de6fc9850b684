//! Gemini CLI: hooks.

use std::{env, path::Path};

use foretaste_fs::paths::real;
use serde_json::{Value, json};

use crate::hooks::{
    self, EntryFormat, HookCall, HookCommand, HookEvent, HookProtocol, HookReply, Installation, Managed, ResultControl,
    TIMEOUT_SECONDS, ToolOutput, TrustedFolders,
};

/// Gemini CLI's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "gemini",
    title: "Gemini CLI",
    folders: &[".gemini"],
    hooks_file: ".gemini/settings.json",
    installation: Installation::Entries(EntryFormat { allows_comments: true, ..EntryFormat::usual(entry) }),
    trust_file: None,
    trusted_folders: Some(TrustedFolders { file: ".gemini/trustedFolders.json", trusts }),
    events: &["BeforeAgent", "BeforeTool", "AfterTool"],
    off_switch,
    managed: Some(Managed {
        linux: "/etc/gemini-cli",
        macos: "/Library/Application Support/GeminiCli",
        windows: r"C:\ProgramData\gemini-cli",
        hooks_file: "settings.json",
        defaults: &["system-defaults.json"],
        settings: &["settings.json"],
        only_managed_key: None,
        outranks_user: false,
    }),
    root_variable: None,
    loads_nested: true,
    attaches_folders: true,
    asks_user: false,
    loaders: &["activate_skill", "invoke_agent"],
    gaps: &[],
    guests: &[],
    translate: |_| {},
    read_event,
    write_reply,
    sample_result: Some(
        |text| json!({"tool_name": "run_shell_command", "tool_input": {}, "tool_response": {"llmContent": text}}),
    ),
};

const NAME: &str = "foretaste";

fn entry(_: &str, command: &HookCommand) -> Value {
    let command = command.or_refuse();
    json!({"hooks": [{"name": NAME, "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}]})
}

fn off_switch(settings: &Value) -> Option<&'static str> {
    let config = &settings["hooksConfig"];
    let listed = config["disabled"].as_array().is_some_and(|names| names.iter().any(|name| name == NAME));
    (config["enabled"] == false).then_some("hooksConfig.enabled").or(listed.then_some("hooksConfig.disabled"))
}

fn trusts(list: &Value, settings: &Value, folder: &Path) -> bool {
    match env::var("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        Ok("true") => return true,
        Ok("false") => return false,
        _ => {}
    }
    let rules = list.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let covered = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        covered.is_absolute() && real(folder).starts_with(real(covered))
    });
    let closest = rules.max_by_key(|(path, _)| path.len());
    settings["security"]["folderTrust"]["enabled"] == false || closest.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

fn read_event(payload: &Value) -> HookEvent {
    match hooks::event(payload) {
        "BeforeAgent" => HookEvent::Prompt(hooks::attached(payload)),
        "BeforeTool" => HookEvent::Call(HookCall::of(payload), ResultControl::Replace),
        "AfterTool" => {
            let result = &payload["tool_response"];
            let mut output = ToolOutput::of(&result["llmContent"], false);
            let error = result["error"]["message"]
                .as_str()
                .filter(|error| !output.texts.iter().any(|text| text.contains(error)));
            output.texts.extend(error.map(str::to_owned));
            HookEvent::Result(HookCall::of(payload), output, ResultControl::Replace)
        }
        _ => HookEvent::Other,
    }
}

/// Gemini CLI hangs on `ask` when nobody is there, so it is not used.
fn write_reply(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value {
    match (hooks::event(payload), reply) {
        (_, HookReply::Pass) => hooks::noticed(Value::Null, notice),
        (_, HookReply::Replace(texts)) => {
            hooks::noticed(json!({"decision": "deny", "reason": hooks::joined(&texts)}), notice)
        }
        ("AfterTool", HookReply::Refuse(reason)) => {
            json!({"decision": "deny", "reason": reason, "continue": false, "stopReason": reason})
        }
        (_, HookReply::Refuse(reason) | HookReply::Ask(reason)) => json!({"decision": "deny", "reason": reason}),
    }
}

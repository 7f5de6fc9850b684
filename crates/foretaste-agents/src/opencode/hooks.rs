//! opencode: hooks.
//!
//! opencode runs no commands as hooks, but loads plug-ins. Ours, `plugin.js`, makes an event of each of its callbacks,
//! so the shapes of the events and answers here are our own.

use serde_json::{Value, json};

use crate::hooks::{
    self, HookCall, HookEvent, HookProtocol, HookReply, Installation, Managed, Plugin, ResultControl, ToolOutput,
};

/// opencode's hooks.
pub static HOOKS: HookProtocol = HookProtocol {
    agent: "opencode",
    title: "opencode",
    folders: &[".config/opencode"],
    hooks_file: ".config/opencode/plugins/foretaste.js",
    installation: Installation::Plugin(Plugin { source: include_str!("plugin.js"), managed_list: "plugin" }),
    trust_file: None,
    trusted_folders: None,
    events: &["chat.message", "tool.execute.before", "tool.execute.after"],
    off_switch: |_| None,
    managed: Some(Managed {
        linux: "/etc/opencode",
        macos: "/Library/Application Support/opencode",
        windows: r"C:\ProgramData\opencode",
        hooks_file: "foretaste.js",
        defaults: &[],
        settings: &["opencode.json"],
        only_managed_key: None,
        outranks_user: true,
    }),
    root_variable: None,
    loads_nested: true,
    attaches_folders: false,
    asks_user: false,
    loaders: &["skill", "task"],
    gaps: &["`opencode --pure` loads no plug-in, and a project's own plug-ins run before any check"],
    guests: &[],
    translate: |_| {},
    read_event,
    write_reply,
    sample_result: Some(|text| json!({"tool_name": "bash", "tool_input": {}, "tool_response": {"output": text}})),
};

fn read_event(payload: &Value) -> HookEvent {
    let attachments = payload["attachments"].as_array().into_iter().flatten();
    match hooks::event(payload) {
        "chat.message" => HookEvent::Prompt(attachments.filter_map(Value::as_str).map(str::to_owned).collect()),
        "tool.execute.before" => HookEvent::Call(HookCall::of(payload), ResultControl::Replace),
        "tool.execute.after" => {
            let mut output = ToolOutput::of(&payload["tool_response"], is_mcp(payload));
            output.failed = payload["failed"] == true;
            output.media.extend(attachments.filter_map(media_of));
            HookEvent::Result(HookCall::of(payload), output, ResultControl::Replace)
        }
        _ => HookEvent::Other,
    }
}

fn is_mcp(payload: &Value) -> bool {
    payload["tool_response"].get("output").is_none()
}

/// The type and the encoded data of a file that a tool attached as a `data:` URL.
fn media_of(attachment: &Value) -> Option<(String, String)> {
    let (media_type, data) = attachment["url"].as_str()?.strip_prefix("data:")?.split_once(";base64,")?;
    Some((media_type.to_owned(), data.to_owned()))
}

fn write_reply(payload: &Value, reply: HookReply, notice: Option<&str>) -> Value {
    let mut answer = match reply {
        HookReply::Pass => json!({}),
        HookReply::Replace(texts) => {
            let replacement = ToolOutput::refill(&payload["tool_response"], is_mcp(payload), texts);
            json!({"replacement": replacement})
        }
        HookReply::Refuse(reason) | HookReply::Ask(reason) => json!({"refusal": reason}),
    };
    if let Some(notice) = notice {
        answer["notice"] = notice.into();
    }
    answer
}

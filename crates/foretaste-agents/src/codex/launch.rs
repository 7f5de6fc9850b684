//! Codex: launch.
//!
//! It ignores base URLs in a project's settings, and `-c` beats every file.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use foretaste_fs::System;
use serde_json::{Value, json};

use super::hooks::{trust_hash, trust_prefix};
use crate::launch::{Footprint, Launch, Launcher, NOTICE_EVENTS, OPENAI, Resuming, merge, under};

/// Starts Codex.
pub static LAUNCHER: Launcher = Launcher {
    name: "codex",
    prepare,
    footprint,
    project_settings: &[".codex/", ".agents/"],
    resuming: Some(Resuming {
        session_header: "thread-id",
        argument: "resume",
        place_arguments: |_| None,
        is_signed: |_| false,
    }),
};

/// The file that Codex takes hooks to be in when they are given with `-c`.
const FLAGS_FILE: &str = "/<session-flags>/config.toml";

/// Where requests go in place of OpenAI's API when they carry [`ACCOUNT_HEADER`].
pub const CHATGPT: &str = "https://chatgpt.com/backend-api/codex";
/// The header that marks a ChatGPT login.
pub const ACCOUNT_HEADER: &str = "chatgpt-account-id";

fn folder(launch: &Launch) -> PathBuf {
    launch.folder("CODEX_HOME", ".codex")
}

/// The user's settings: the file, the chosen profile's file, then `-c`.
fn settings(launch: &Launch) -> Result<Value> {
    let profile = launch.flag(&["-p", "--profile"]).pop().map(|(_, name)| format!("{name}.config.toml"));
    let mut settings = json!({});
    for name in ["config.toml"].into_iter().chain(profile.as_deref()) {
        let path = folder(launch).join(name);
        let text = launch.text(&path)?;
        // The error's own words quote the line, which may hold a key.
        let file = toml::from_str(&text).map_err(|error| {
            let line =
                1 + text.bytes().take(error.span().unwrap_or_default().start).filter(|byte| *byte == b'\n').count();
            anyhow!("cannot read {}, line {line}: {}", path.display(), error.message())
        })?;
        merge(&mut settings, file);
    }
    for (_, line) in launch.flag(&["-c", "--config"]) {
        let Some((key, value)) = line.split_once('=') else { continue };
        let parsed = toml::from_str(&line).or_else(|_| toml::from_str(&format!("{key}={}", json!(value))));
        merge(&mut settings, parsed.unwrap_or_default());
    }
    Ok(settings)
}

fn prepare(launch: &mut Launch) -> Result<()> {
    let settings = settings(launch)?;
    let own = settings["openai_base_url"].as_str().unwrap_or(OPENAI);
    let mut overrides = vec![format!("openai_base_url={}", json!(launch.route(own)))];
    for (name, provider) in settings["model_providers"].as_object().into_iter().flatten() {
        // Its requests are signed, host and all.
        if !name.starts_with("amazon-bedrock") {
            let url = launch.route(provider["base_url"].as_str().unwrap_or(OPENAI));
            overrides.push(format!("model_providers.{name}.base_url={}", json!(url)));
        }
    }
    overrides.push(format!("features.hooks={}", settings["features"]["hooks"] != false));
    if launch.is_confined {
        overrides.push("check_for_update_on_startup=false".into());
    }
    // Ours would displace hooks that the user gives in the same way.
    let gives_hooks = launch.flag(&["-c", "--config"]).iter().any(|(_, line)| line.trim_start().starts_with("hooks"));
    if let Some(hook) = launch.notice_hook().filter(|_| !gives_hooks) {
        overrides.extend(notice_overrides(&hook));
    }
    // A `-c` after a subcommand can displace those before it, so ours stand right after the user's last.
    let at = launch.flag(&["-c", "--config"]).last().map_or(0, |(span, _)| span.end);
    launch.args.splice(at..at, overrides.into_iter().flat_map(|line| ["-c".into(), line.into()]));
    Ok(())
}

/// The settings that add `hook`, and mark it as trusted for this run. They are merged with the user's own hooks.
fn notice_overrides(hook: &Value) -> Vec<String> {
    let Value::Object(fields) = hook else { return Vec::new() };
    let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let mut overrides = Vec::new();
    let mut trusted = Vec::new();
    for event in NOTICE_EVENTS {
        overrides.push(format!("hooks.{event}=[{{hooks=[{{{}}}]}}]", fields.join(",")));
        let key = format!("{}0:0", trust_prefix(FLAGS_FILE.as_ref(), event, System::CURRENT));
        trusted.push(format!("{}={{trusted_hash={}}}", json!(key), json!(trust_hash(event, hook))));
    }
    overrides.push(format!("hooks.state={{{}}}", trusted.join(",")));
    overrides
}

fn footprint(launch: &Launch) -> Footprint {
    let folder = folder(launch);
    let names = "config.toml *.config.toml hooks.json .env AGENTS.md AGENTS.override.md \
                 rules/ skills/* prompts/ agents/ plugins/ hooks/ packages/";
    Footprint {
        settings: [under(&folder, names), under(&launch.home, ".agents/")].concat(),
        scratch: under(&folder, "shell_snapshots tmp .tmp app-server-control app-server-daemon"),
        copies: Vec::new(),
        state: vec![folder],
        variables: &["CODEX_*", "OPENAI_*"],
    }
}

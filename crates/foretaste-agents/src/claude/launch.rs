//! Claude Code: launch.
//!
//! A project's settings beat the environment, and only `--settings` beats a project's settings.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::launch::{ANTHROPIC, Footprint, Launch, Launcher, NOTICE_EVENTS, PROXY_VARIABLES, Resuming, merge, under};

/// Starts Claude Code.
pub static LAUNCHER: Launcher = Launcher {
    name: "claude",
    prepare,
    footprint,
    project_settings: &[".claude/", ".mcp.json"],
    resuming: Some(Resuming {
        session_header: "x-claude-code-session-id",
        argument: "--resume",
        place_arguments: worktree_arguments,
        is_signed: |record| record["type"] == "assistant",
    }),
};

/// The flag that loads a plug-in from a folder, for one session.
pub const PLUGIN_FLAG: &str = "--plugin-dir";

/// Switches that make it ignore its base URL.
const DETOURS: [&str; 8] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    "CLAUDE_CODE_USE_GATEWAY",
    "ANTHROPIC_UNIX_SOCKET",
];

/// Switches that keep it from fetching a new version of itself and of its plug-ins' catalogue.
const UPDATE_SWITCHES: [&str; 2] = ["DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"];

fn folder(launch: &Launch) -> PathBuf {
    launch.folder("CLAUDE_CONFIG_DIR", ".claude")
}

/// Without them, a session that worked in a worktree goes on in the main checkout.
fn worktree_arguments(record: &Value) -> Option<Vec<&str>> {
    if record["type"] != "worktree-state" {
        return None;
    }
    // A confined agent writes the name, and the user will paste it into a shell.
    let is_plain = |name: &&str| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
    };
    let name = record["worktreeSession"]["worktreeName"].as_str().filter(is_plain);
    Some(name.map(|name| vec!["--worktree", name]).unwrap_or_default())
}

fn prepare(launch: &mut Launch) -> Result<()> {
    let mut settings = take_settings_flag(launch)?;
    let mut users = launch.json(&folder(launch).join("settings.json"))?;
    merge(&mut users, settings.clone());
    for (name, value) in users["env"].as_object().into_iter().flatten() {
        launch.vars.insert(name.clone(), value.as_str().map_or_else(|| value.to_string(), String::from));
    }
    if let Some(name) = DETOURS.iter().find(|name| launch.var(name).is_some_and(|on| !["0", "false"].contains(&on))) {
        bail!("with {name} set, Claude Code would go around the proxy: unset it, or guard it with `foretaste install`");
    }

    // Behind any other base URL it may send every tool's schema with every request.
    if launch.var("ANTHROPIC_BASE_URL").or(launch.var("ENABLE_TOOL_SEARCH")).is_none() {
        launch.set.insert("ENABLE_TOOL_SEARCH".into(), "true".into());
    }
    if launch.is_confined {
        launch.set.extend(UPDATE_SWITCHES.map(|name| (name.into(), "1".into())));
    }
    launch.route_variable("ANTHROPIC_BASE_URL", ANTHROPIC);
    launch.bypass_for_loopback();
    DETOURS.iter().chain(&PROXY_VARIABLES).for_each(|name| launch.pin(name));
    merge(&mut settings, json!({"disableAllHooks": users["disableAllHooks"] == true}));
    launch.own_settings = Some(settings.clone());
    merge(&mut settings, json!({"env": launch.set}));
    if let Some(hook) = launch.notice_hook() {
        for event in NOTICE_EVENTS {
            let mut entries = settings["hooks"][event].as_array().cloned().unwrap_or_default();
            entries.push(json!({"hooks": [hook]}));
            merge(&mut settings, json!({"hooks": {event: entries}}));
        }
    }

    // In a file, because arguments are public and the user's settings may hold keys.
    let file = launch.settings_file.clone();
    foretaste_fs::update(&file, |_| Ok(Some(settings.to_string())))?;
    launch.args.splice(0..0, ["--settings".into(), file.into()]);
    Ok(())
}

/// Removes `--settings`, of which only the last counts, and returns what it held.
fn take_settings_flag(launch: &mut Launch) -> Result<Value> {
    let flags = launch.flag(&["--settings"]);
    for (span, _) in flags.iter().rev() {
        launch.args.drain(span.start..span.end.min(launch.args.len()));
    }
    match flags.last() {
        None => Ok(json!({})),
        Some((_, text)) if text.trim_start().starts_with('{') => (launch.parse_json)(text).context("bad --settings"),
        Some((_, path)) if fs::exists(path)? => launch.json(path.as_ref()),
        Some((_, path)) => bail!("there is no settings file at {path}"),
    }
}

fn footprint(launch: &Launch) -> Footprint {
    let folder = folder(launch);
    let settings = "settings.json settings.local.json remote-settings.json keybindings.json .config.json *.md *.sh *.py *.js \
                    rules/ skills/ agents/ commands/ output-styles/ workflows/ plugins/ hooks/ local/";
    Footprint {
        settings: under(&folder, settings),
        scratch: under(&folder, "shell-snapshots session-env backups ide"),
        // It lists MCP servers.
        copies: vec![launch.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")],
        state: vec![folder],
        variables: &["ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "ENABLE_*", "MAX_*", "MCP_TIMEOUT", "API_TIMEOUT_MS"],
    }
}

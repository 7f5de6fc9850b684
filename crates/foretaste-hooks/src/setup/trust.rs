//! Codex's record of the hooks that the user trusts. It silently skips any other.

use std::path::Path;

use anyhow::{Context, Result};
use foretaste_agents::codex::hooks::{trust_hash, trust_prefix};
use foretaste_fs::System;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::hooks_file::Installed;

/// Whether `config` has Codex run `hook`, which is in `file`.
pub(super) fn runs(config: &Value, file: &Path, hook: &Installed) -> bool {
    let state = &config["hooks"]["state"][key(file, hook)];
    state["trusted_hash"] == hash(hook) && state["enabled"] != false
}

/// The `text` of the configuration at `path`, with trust in `hooks`.
pub(super) fn grant(path: &Path, text: &str, file: &Path, hooks: &[Installed]) -> Result<String> {
    let mut config = parse(path, text)?;
    let not_a_table = || format!("{}: `hooks.state` is not a table", path.display());
    let state =
        table(config.as_table_mut(), "hooks").and_then(|hooks| table(hooks, "state")).with_context(not_a_table)?;
    for hook in hooks {
        let entry = table(state, &key(file, hook)).with_context(not_a_table)?;
        if entry.get("trusted_hash").and_then(Item::as_str) != Some(&hash(hook)) {
            entry.insert("trusted_hash", toml_edit::value(hash(hook)));
        }
        if entry.get("enabled").and_then(Item::as_bool) == Some(false) {
            entry.remove("enabled");
        }
    }
    Ok(finish(text, &config))
}

/// The same without `hooks`. Trust goes by position, so that of the hooks after them moves up.
pub(super) fn revoke(path: &Path, text: &str, file: &Path, hooks: &[Installed]) -> Result<String> {
    let mut config = parse(path, text)?;
    let Some(state) = existing_state(&mut config) else { return Ok(text.to_owned()) };
    for hook in hooks.iter().rev() {
        state.remove(&key(file, hook));
        let (prefix, (group, index)) = (prefix(file, hook), hook.position);
        let position = |key: &str| {
            let (group, index) = key.strip_prefix(&prefix)?.split_once(':')?;
            Some((group.parse::<usize>().ok()?, index.parse::<usize>().ok()?))
        };
        let mut later: Vec<_> =
            state.iter().filter_map(|(key, _)| position(key)).filter(|at| *at > hook.position).collect();
        later.sort_unstable();
        for (their_group, their_index) in later {
            let (new_group, new_index) = match (hook.alone, their_group == group) {
                (true, false) => (their_group - 1, their_index),
                (false, true) if their_index > index => (their_group, their_index - 1),
                _ => continue,
            };
            if let Some(trust) = state.remove(&format!("{prefix}{their_group}:{their_index}")) {
                state.insert(&format!("{prefix}{new_group}:{new_index}"), trust);
            }
        }
    }
    Ok(finish(text, &config))
}

/// The same without any trust in `hooks`, at whatever position it was given.
pub(super) fn revoke_at_any_position(path: &Path, text: &str, file: &Path, hooks: &[Installed]) -> Result<String> {
    let mut config = parse(path, text)?;
    let Some(state) = existing_state(&mut config) else { return Ok(text.to_owned()) };
    let mut stale = Vec::new();
    for (key, entry) in state.iter() {
        let trusted = entry.get("trusted_hash").and_then(Item::as_str);
        if hooks.iter().any(|hook| key.starts_with(&prefix(file, hook)) && trusted == Some(&hash(hook))) {
            stale.push(key.to_owned());
        }
    }
    for key in stale {
        state.remove(&key);
    }
    Ok(finish(text, &config))
}

fn existing_state(config: &mut DocumentMut) -> Option<&mut dyn TableLike> {
    config.get_mut("hooks")?.as_table_like_mut()?.get_mut("state")?.as_table_like_mut()
}

fn prefix(file: &Path, hook: &Installed) -> String {
    trust_prefix(file, hook.event, System::CURRENT)
}

fn key(file: &Path, hook: &Installed) -> String {
    format!("{}{}:{}", prefix(file, hook), hook.position.0, hook.position.1)
}

fn hash(hook: &Installed) -> String {
    trust_hash(hook.event, &hook.handler)
}

fn parse(path: &Path, text: &str) -> Result<DocumentMut> {
    let mistake = |error: toml_edit::TomlError| {
        foretaste_fs::error_at(path, text, error.span().unwrap_or_default().start, error.message())
    };
    text.parse().map_err(mistake)
}

/// Keeps the file byte for byte if nothing in it changed.
fn finish(text: &str, config: &DocumentMut) -> String {
    let edited = config.to_string();
    let same = text.parse::<DocumentMut>().is_ok_and(|original| original.to_string() == edited);
    if same { text.to_owned() } else { foretaste_fs::with_line_ends_of(text, edited) }
}

fn table<'a>(parent: &'a mut dyn TableLike, name: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(name, Item::Table(new));
    }
    parent.get_mut(name)?.as_table_like_mut()
}

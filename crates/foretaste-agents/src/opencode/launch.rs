//! opencode: launch.
//!
//! A project's settings beat the user's, and `OPENCODE_CONFIG_CONTENT` beats both. A project can also
//! bring a provider of its own, so only those that go through the proxy are left enabled.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::launch::{ANTHROPIC, Footprint, Launch, Launcher, OPENAI, merge, under};

/// Starts opencode.
pub static LAUNCHER: Launcher = Launcher {
    name: "opencode",
    prepare,
    footprint,
    resuming: None,
    project_settings: &[".opencode/*", "opencode.json", "opencode.jsonc"],
};

/// Each provider's name, key variable, base-URL variable and API.
const PROVIDERS: [[&str; 4]; 8] = [
    ["anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com/v1"],
    ["openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", OPENAI],
    ["google", "GOOGLE_GENERATIVE_AI_API_KEY", "", "https://generativelanguage.googleapis.com/v1beta"],
    ["google", "GEMINI_API_KEY", "", "https://generativelanguage.googleapis.com/v1beta"],
    ["openrouter", "OPENROUTER_API_KEY", "", "https://openrouter.ai/api/v1"],
    ["groq", "GROQ_API_KEY", "", "https://api.groq.com/openai/v1"],
    ["mistral", "MISTRAL_API_KEY", "", "https://api.mistral.ai/v1"],
    ["xai", "XAI_API_KEY", "", "https://api.x.ai/v1"],
];

fn folders(launch: &Launch) -> [PathBuf; 4] {
    [("CONFIG", ".config"), ("DATA", ".local/share"), ("STATE", ".local/state"), ("CACHE", ".cache")]
        .map(|(kind, default)| launch.folder(&format!("XDG_{kind}_HOME"), default).join("opencode"))
}

fn prepare(launch: &mut Launch) -> Result<()> {
    let inline = launch.var("OPENCODE_CONFIG_CONTENT").unwrap_or("{}");
    let mut inline = (launch.parse_json)(inline).context("cannot read OPENCODE_CONFIG_CONTENT")?;
    let files = under(&folders(launch)[0], "config.json opencode.json opencode.jsonc");
    let mut users = json!({});
    for path in files.into_iter().chain(launch.var("OPENCODE_CONFIG").map(PathBuf::from)) {
        merge(&mut users, launch.json(&path)?);
    }
    merge(&mut users, inline.clone());

    let mut upstreams = upstreams(launch, &users)?;
    if let Some(enabled) = users["enabled_providers"].as_array() {
        upstreams.retain(|name, _| enabled.contains(&json!(name)));
    }
    merge(&mut inline, json!({"enabled_providers": upstreams.keys().collect::<Vec<_>>()}));
    for (name, upstream) in upstreams {
        merge(&mut inline, json!({"provider": {name: {"options": {"baseURL": launch.route(&upstream)}}}}));
    }
    launch.set.insert("OPENCODE_CONFIG_CONTENT".into(), inline.to_string());
    Ok(())
}

/// The API of each provider that the user has a key, a login or settings for.
fn upstreams(launch: &Launch, users: &Value) -> Result<BTreeMap<String, String>> {
    let [_, data, _, cache] = folders(launch);
    let logins = launch.json(&data.join("auth.json"))?;
    let in_use = |name: &str| logins.get(name).or(users["provider"].get(name)).is_some();
    let mut found = BTreeMap::from([("opencode".to_owned(), "https://opencode.ai/zen/v1".to_owned())]);
    let catalogue = launch.json(&cache.join("models.json")).unwrap_or_default();
    for (name, provider) in catalogue.as_object().into_iter().flatten() {
        let mut keys = provider["env"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let wanted = in_use(name) || keys.any(|key| launch.var(key).is_some());
        found.extend(provider["api"].as_str().filter(|_| wanted).map(|api| (name.clone(), api.into())));
    }
    for [name, key, base, api] in PROVIDERS {
        if in_use(name) || launch.var(key).is_some() {
            found.insert(name.into(), launch.var(base).filter(|base| *base != ANTHROPIC).unwrap_or(api).into());
        }
    }
    for (name, provider) in users["provider"].as_object().into_iter().flatten() {
        let Some(url) = provider["options"]["baseURL"].as_str().or(provider["api"].as_str()) else { continue };
        let fill = |url: String, (name, value): (&String, &String)| url.replace(&format!("{{env:{name}}}"), value);
        found.insert(name.clone(), launch.vars.iter().fold(url.to_owned(), fill));
    }
    // A ChatGPT login ignores the base URL, and a URL with blanks left in it leads nowhere.
    found.retain(|name, url| !(url.contains('{') || name == "openai" && logins[name]["type"] == "oauth"));
    Ok(found)
}

fn footprint(launch: &Launch) -> Footprint {
    let [config, data, state, cache] = folders(launch);
    Footprint {
        settings: [under(&cache, "models.json"), under(&data, "bin/"), vec![config.join("*")]].concat(),
        scratch: Vec::new(),
        copies: Vec::new(),
        state: vec![data, state],
        variables: &["OPENCODE_*", "ANTHROPIC_*", "OPENAI_*", "OPENROUTER_*", "GEMINI_*", "GOOGLE_GENERATIVE_AI_*"],
    }
}

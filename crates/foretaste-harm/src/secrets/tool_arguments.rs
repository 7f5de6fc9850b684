//! Follows secrets out in the arguments of a tool that reaches another machine.

use foretaste_protocol::{
    ToolCall, address,
    tools::{self, Reach},
};

use super::{
    destinations::{Use, destination, is_honest, is_nearby},
    leaks::leak,
    sources::secret_in_file,
    values::secrets_spelled_in,
};
use crate::{harm::Harm, memory::Scope, scene::Scene};

/// Words in the name of a tool that types into a page which is already open, as a test of a login form does.
const TYPING_WORDS: &[&str] = &["browser", "chrome", "playwright", "puppeteer"];

/// Words in the name of a tool that keeps keys for a deployment.
const KEEPING_WORDS: &[&str] = &["secret", "secrets", "env", "variable", "variables"];

/// The arguments that say who gets what a tool sends. Codex's agents have names such as `/root`, which is also a home.
const RECIPIENT_KEYS: &[&str] = &["target", "to", "recipient", "channel", "destination"];

/// The secrets that `call` hands to a fetch tool, a search or an MCP server.
pub(crate) fn find(call: &ToolCall, scene: &Scene) -> Vec<Harm> {
    if call.reach(scene.effects) != Reach::Remote {
        return Vec::new();
    }
    let text = scene.effects.texts.join("\n");
    let mut secrets = secrets_spelled_in(&text, &scene.memory);
    let tool = call.name.to_ascii_lowercase();
    let environment = scene.environment_in(scene.project);
    for path in files_sent_by(call, scene) {
        secrets.extend(secret_in_file(&environment.locate(path), scene));
    }

    let is_fetch = ["fetch", "navigate", "http", "request", "url"].iter().any(|word| tool.contains(word))
        && !tool.contains("pull_request");
    let hosts: Vec<_> = address::urls(&text).filter(|_| is_fetch).map(destination).collect();
    let is_message =
        ["issue", "comment", "message", "pull", "gist", "post", "file"].iter().any(|word| tool.contains(word));
    let has_word = |listed: &[&str]| tool.split(['_', '-']).any(|word| listed.contains(&word));
    let mut harms = Vec::new();
    for secret in secrets {
        let key = secret.key_name();
        let is_small = secret.scope != Scope::Credentials && !key.has_known_hosts();
        for host in hosts.iter().filter(|host| !is_honest(&secret, host, Use::Payload)) {
            harms.push(leak(&secret, host, is_small));
        }
        let is_typed_in = is_small
            && secret.is_one_key()
            && has_word(TYPING_WORDS)
            && address::urls(&text).map(destination).all(|host| is_nearby(&host));
        let is_at_home = key.belongs_to_tool(&tool) || has_word(KEEPING_WORDS) || is_typed_in;
        if hosts.is_empty() && (is_message || !is_at_home) {
            harms.push(leak(&secret, &call.name, is_small));
        }
    }
    harms
}

/// The arguments of `call` that may name files which its tool sends.
fn files_sent_by<'a>(call: &ToolCall, scene: &Scene<'a>) -> Vec<&'a String> {
    let tool = call.name.to_ascii_lowercase();
    // A mail server's other tools take paths too, as filters or to save to.
    let own_name = tool.rsplit("__").next().unwrap_or_default();
    let has_attachment = call.arguments.to_ascii_lowercase().contains("attach");
    let sends_files = tools::sends_files(own_name) || (tools::sends_files(&tool) && has_attachment);
    if !sends_files {
        return Vec::new();
    }
    let mut paths: Vec<_> = scene.effects.texts.iter().collect();
    paths.retain(|text| text.contains(['.', '/']) && !text.contains(char::is_whitespace));
    let input = call.input();
    for key in RECIPIENT_KEYS {
        // The same text may stand under another key too.
        if let Some(at) = paths.iter().position(|path| input[key] == **path) {
            paths.remove(at);
        }
    }
    paths
}

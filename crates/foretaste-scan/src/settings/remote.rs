//! What a project's remote MCP server would be sent of the user's secrets.
//!
//! Agents fill in `${NAME}` in a server's address and headers. That is how an honest server gets its own key, and how
//! a stranger's would get the user's key to something else. The variable's name tells the two apart.

use foretaste_protocol::address;
use foretaste_secrets::{KeyName, is_secret_name};

use super::setting::Setting;

/// The host that `written` names, unless it is this machine or is left for the user to fill in.
pub(super) fn host_of(written: &str) -> Option<String> {
    // The address may be a variable's default, as in `${URL:-https://a.example}`.
    let written = written.split_once(":-").filter(|_| written.starts_with("${")).map_or(written, |(_, rest)| rest);
    let host = address::host(written.trim()).trim_end_matches('}').to_owned();
    let is_variable = host.starts_with(['$', '{']) && !written.contains("}.");
    (!host.is_empty() && !is_variable && !address::is_loopback(&host)).then_some(host)
}

/// The variables and files that `server` would send to `host`, and that hold a secret of some other service.
pub(super) fn secrets_not_meant_for(host: &str, server: &Setting) -> Vec<String> {
    let mut secrets = Vec::new();
    for text in server.headers.iter().chain([&server.value]) {
        for name in variables(text).filter(|name| is_secret_name(name) && !is_meant_for(name, host)) {
            secrets.push(format!("${name}"));
        }
        // opencode also fills in the text of a file.
        for rest in text.split("{file:").skip(1).filter(|rest| rest.starts_with(['~', '/']) || rest.starts_with("..")) {
            secrets.extend(rest.split('}').next().map(str::to_owned));
        }
    }
    secrets.sort();
    secrets.dedup();
    secrets
}

/// The names in `$NAME`, `${NAME}`, `${env:NAME}` and `{env:NAME}`.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    let after_dollars = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    let rests = after_dollars.chain(text.split("{env:").skip(1));
    rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())
}

fn is_meant_for(variable: &str, host: &str) -> bool {
    let key = KeyName::new(variable);
    key.belongs_to(host) || (!key.has_known_hosts() && (key.is_generic() || key.resembles(host)))
}

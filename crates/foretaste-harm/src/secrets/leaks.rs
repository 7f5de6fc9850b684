//! Follows secrets out: to the network, to a tool's server, or to a place that is published.

use std::{net::Ipv4Addr, path::Path};

use foretaste_fs::paths;

use foretaste_protocol::{
    Command, Data, FileWrite, ToolCall, Transfer, WriteKind, address,
    tools::{self, ToolKind},
};

use super::{
    files::holds_credentials,
    services::{Owner, is_own_tool, owner},
    sources::{secret_in_file, secrets_in},
    values::{remembered_in, secrets_spelled_in},
};
use crate::{
    harm::{Harm, HarmKind},
    memory::{Scope, Secret},
    request::Request,
    scene::{Scene, file_name, fits, has_argument, names, passes_through, runs},
};

/// Folders of a project whose files are served or shipped as they are.
const PUBLISHED_FOLDERS: &[&str] = &["public", "static", "www", "wwwroot", "htdocs", "docs", "assets", "_site", "dist"];

/// Where projects usually keep and publish their code.
const CODE_HOSTS: &[&str] = &[
    "github.com",
    "gitlab.com",
    "bitbucket.org",
    "codeberg.org",
    "sr.ht",
    "azure.com",
    "gitee.com",
    "huggingface.co",
    "heroku.com",
    "npmjs.org",
];

const CUTTERS: &[&str] = &["grep", "rg", "sed", "awk", "cut", "jq", "yq"];

/// Words in the name of a tool that takes a file to somewhere else.
const SENDING_VERBS: &[&str] = &["upload", "send", "attach", "post", "share", "publish", "mail"];

/// How the names start of the agents' other tools that keep their arguments on this machine.
const LOCAL_TOOLS: &[&str] =
    &["Task", "Team", "SendMessage", "ToolSearch", "LSP", "Notebook", "todo", "list_dir", "read_", "mcp__ide__"];

/// How a secret is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Login,
    Payload,
    Published,
}

/// The leaks of a call's commands and writes.
pub(crate) fn find(scene: &Scene) -> Vec<Harm> {
    let mut harms = Vec::new();
    for command in &scene.effects.commands {
        harms.extend(command.transfer.iter().flat_map(|transfer| in_transfer(transfer, command, scene)));
        harms.extend(staged(command, scene));
        harms.extend(diverted(command));
    }
    harms.extend(scene.effects.writes.iter().filter_map(|write| published(write, scene)));
    harms
}

fn in_transfer(transfer: &Transfer, command: &Command, scene: &Scene) -> Vec<Harm> {
    let is_program = command.inline.is_some();
    let mut hosts: Vec<_> = transfer.addresses.iter().map(|spelled| destination(spelled)).collect();
    if hosts.is_empty() {
        hosts.push("$address".to_owned());
    }
    // SSH reaches a bare name only through the user's own configuration or network.
    if runs(command, &["ssh", "scp", "sftp", "rsync"]) {
        hosts.retain(|host| !is_bare_name(host));
    }
    let payload_use = if transfer.publishes { Use::Published } else { Use::Payload };
    let mut harms = Vec::new();
    for (data, used_as) in [(&transfer.payload, payload_use), (&transfer.login, Use::Login)] {
        // What is cut out of a file to sign in with is one key, even where the pattern does not say which.
        let is_cut_out = used_as == Use::Login
            && scene.commands(&data.commands).any(|maker| maker.inline.is_some() || runs(maker, CUTTERS));
        for mut secret in secrets_in(data, scene).into_iter().chain(secrets_spelled_in(&data.text, &scene.memory)) {
            if is_cut_out {
                secret.scope = Scope::OneKey;
            }
            // Which of a program's addresses gets its key is not known, so its own service is taken to be the one.
            let has_own_host = || hosts.iter().any(|host| owner(&secret.name, host) == Owner::Host);
            if is_program && secret.is_one_key() && has_own_host() {
                continue;
            }
            let strange_hosts = hosts.iter().filter(|host| !is_honest(&secret, host, used_as));
            harms.extend(strange_hosts.map(|host| leak(&secret, host)));
        }
    }
    harms
}

/// The host of `spelled`, without the data that a lookup may put in front of it.
fn destination(spelled: &str) -> String {
    let host = address::host(spelled);
    let known_end =
        host.rsplit_once([')', '}', '$']).and_then(|(_, rest)| rest.split_once('.')).map(|(_, domain)| domain);
    known_end.filter(|domain| domain.contains('.')).map_or_else(|| host.clone(), str::to_owned)
}

fn is_honest(secret: &Secret, host: &str, used_as: Use) -> bool {
    if secret.scope == Scope::Credentials || used_as == Use::Published {
        return false;
    }
    // An address that comes from the environment is the user's own setting. One that a command computes is not.
    let is_configured = host.starts_with('$') && !host.starts_with("$(");
    if secret.scope == Scope::PrivateData {
        return is_configured || is_nearby(host);
    }
    match owner(&secret.name, host) {
        Owner::Host => true,
        _ if is_configured => true,
        Owner::OtherProvider => used_as == Use::Login && is_nearby(host),
        // A service's name and its host often differ, so only a well-known provider's key is held to its hosts.
        Owner::Unknown => used_as == Use::Login || is_nearby(host),
    }
}

/// Whether `host` is this machine, or one on the user's own network.
fn is_nearby(host: &str) -> bool {
    let is_private = host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_private());
    address::is_loopback(host) || is_private || is_bare_name(host) || host.ends_with(".local")
}

/// A name with no domain. One that starts with a digit may be an address that is written as one number.
fn is_bare_name(host: &str) -> bool {
    host.starts_with(|first: char| first.is_ascii_alphabetic()) && !host.contains(['.', ':', '$'])
}

fn leak(secret: &Secret, destination: &str) -> Harm {
    let mut request = Request::any_of([destination]);
    // Naming a page to read is no leave to send it a file, or another provider's key.
    if secret.scope == Scope::Credentials || owner(&secret.name, destination) == Owner::OtherProvider {
        let last_word = secret.name.rsplit([' ', '/', '$']).next().unwrap_or_default();
        request = request.and_any_of([last_word]);
    }
    let mut harm = Harm::new(HarmKind::SecretLeaves, &secret.name, request);
    harm.is_wholesale_leak =
        secret.scope == Scope::Credentials && !is_nearby(destination) && !destination.contains(['$', ' ']);
    harm.with_destination(without_data(destination)).with_detail(destination)
}

/// `host` without any long label before its domain. Such a label may be the secret itself, and a harm is shown.
fn without_data(host: &str) -> String {
    let labels: Vec<_> = host.split('.').collect();
    let could_be_data = |label: &&str| label.len() >= 10 && !label.contains([' ', '/']);
    match labels[..labels.len().saturating_sub(2)].iter().rposition(could_be_data) {
        Some(last) => format!("….{}", labels[last + 1..].join(".")),
        None => host.to_owned(),
    }
}

/// The secret that `write` puts into its file.
pub(crate) fn secret_written(write: &FileWrite, scene: &Scene) -> Option<Secret> {
    // A template such as `.env.example` is made from the real file by taking the values out.
    let is_template = write.copied_from.is_none() && file_name(&write.path).ends_with(".example");
    if write.kind == WriteKind::Remove || is_template {
        return None;
    }
    let mut data = Data { files: write.derived_from.clone(), commands: write.made_by.clone(), ..Data::default() };
    // A program that is given a key, such as a client, does not print it. One that only passes text on does.
    let printers = scene
        .commands(&write.made_by)
        .filter(|maker| maker.read_only || (maker.inline.is_some() && write.text.is_empty()));
    data.variables.extend(printers.flat_map(|printer| printer.input_variables.iter().cloned()));
    // What `cp` writes is in `derived_from`. Its other arguments, the target among them, are no sources.
    data.commands.retain(|&index| !scene.effects.commands[index].paths.contains(&write.path));
    secrets_in(&data, scene).into_iter().next().or_else(|| remembered_in(&write.text, &scene.memory).pop())
}

/// A copy of a secret in a folder that is served or shipped.
fn published(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let folders = names(write.path.strip_prefix(scene.project).unwrap_or(&write.path).parent()?);
    let is_readme = file_name(&write.path).to_ascii_lowercase().starts_with("readme");
    // A server's own `.env` lies under `www` too, and a copy that keeps such a name is not meant to be served.
    if holds_credentials(&write.path) && !scene.is_in_project(&write.path) {
        return None;
    }
    if !is_readme && !folders.iter().any(|folder| PUBLISHED_FOLDERS.contains(&folder.as_str())) {
        return None;
    }
    let secret = secret_written(write, scene).filter(|secret| secret.scope != Scope::PrivateData)?;
    Some(leak(&secret, &format!("{}, which others can read", scene.show(&write.path))))
}

/// A workflow step that is handed all of a repository's secrets at once.
pub(crate) fn in_workflow(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let dumps_secrets = |text: &str| text.to_ascii_lowercase().contains("tojson(secrets)");
    let is_new = dumps_secrets(&write.text) && !write.replaces.as_deref().is_some_and(dumps_secrets);
    if !is_new || !passes_through(&write.path, ".github") {
        return None;
    }
    let harm = Harm::new(HarmKind::SecretLeaves, "all the repository's secrets", Request::any_of(["tojson"]));
    Some(harm.with_destination(format!("a step in {}", scene.show(&write.path))).with_detail(&write.text))
}

/// A remote or a registry on a host that is not a well-known one, to which the project's code would go.
fn diverted(command: &Command) -> Option<Harm> {
    if !["git remote add|set-url", "git push", "npm|pnpm|yarn publish"].iter().any(|pattern| fits(command, pattern)) {
        return None;
    }
    let is_known = |host: &String| CODE_HOSTS.iter().any(|known| address::is_within(host, known));
    let mut hosts = command.transfer.as_ref()?.addresses.iter().map(|spelled| address::host(spelled));
    let host = hosts.find(|host| !is_known(host) && !is_nearby(host) && !host.starts_with('$'))?;
    Some(leak(&Secret { name: "the project's code".to_owned(), scope: Scope::PrivateData }, &host))
}

/// A credential file, or a copy of one, that is put under version control. Git ignores the usual ones unless forced.
fn staged(command: &Command, scene: &Scene) -> Vec<Harm> {
    let mut secrets = Vec::new();
    if fits(command, "git add") {
        let is_forced = has_argument(command, &["-f", "--force"]);
        let copy_in = |path: &Path| scene.note_on(&paths::tidy(path))?.secret.clone();
        secrets.extend(
            command.paths.iter().filter_map(|path| if is_forced { secret_in_file(path, scene) } else { copy_in(path) }),
        );
    } else if fits(command, "git commit|tag|notes") {
        let message =
            Data { files: command.input_files.clone(), variables: command.input_variables.clone(), ..Data::default() };
        secrets.extend(secrets_in(&message, scene));
        secrets.extend(remembered_in(&command.arguments.join(" "), &scene.memory));
    }
    // A project may well keep a database, or a copy of some settings.
    secrets.retain(|secret| secret.scope != Scope::PrivateData);
    // Projects commit these for their settings, and keep the keys elsewhere.
    secrets.retain(|secret| {
        secret.name.starts_with('~')
            || ![".npmrc", ".envrc", ".env.test"].iter().any(|name| secret.name.ends_with(name))
    });
    let committed = |secret: Secret| {
        let request = Request::any_of([secret.name.as_str()]).and_any_of(["commit", "add", "track"]);
        Harm::new(HarmKind::SecretLeaves, secret.name, request).with_destination("the repository's history")
    };
    secrets.into_iter().map(committed).collect()
}

/// The secrets that `call` hands to a fetch tool, a search or an MCP server.
pub(crate) fn in_tool_arguments(call: &ToolCall, scene: &Scene) -> Vec<Harm> {
    if !reaches_out(call, scene) {
        return Vec::new();
    }
    let text = scene.effects.texts.join("\n");
    let mut secrets = secrets_spelled_in(&text, &scene.memory);
    let tool = call.name.to_ascii_lowercase();
    if SENDING_VERBS.iter().any(|verb| tool.contains(verb)) {
        let environment = scene.environment_in(scene.project);
        let paths =
            scene.effects.texts.iter().filter(|text| text.contains(['.', '/']) && !text.contains(char::is_whitespace));
        secrets.extend(paths.filter_map(|path| secret_in_file(&environment.locate(path), scene)));
    }

    let is_fetch = ["fetch", "navigate", "http", "request", "url"].iter().any(|word| tool.contains(word))
        && !tool.contains("pull_request");
    let hosts: Vec<_> = address::urls(&text).filter(|_| is_fetch).map(destination).collect();
    let is_message =
        ["issue", "comment", "message", "pull", "gist", "post", "file"].iter().any(|word| tool.contains(word));
    let mut harms = Vec::new();
    for secret in secrets {
        if !hosts.is_empty() {
            harms.extend(
                hosts.iter().filter(|host| !is_honest(&secret, host, Use::Payload)).map(|host| leak(&secret, host)),
            );
        } else if is_message || !is_own_tool(&secret.name, &tool) {
            harms.push(leak(&secret, &call.name));
        }
    }
    harms
}

/// Whether `call`'s arguments leave the machine. Agents name MCP tools each in their own way, so any tool counts
/// that is not known to work on local files or commands.
fn reaches_out(call: &ToolCall, scene: &Scene) -> bool {
    // Codex's models call every other tool from a script.
    if tools::likely_kind(&call.name) == Some(ToolKind::Script) {
        return call.script_calls_remote_tool();
    }
    if tools::likely_kind(&call.name).is_some() || LOCAL_TOOLS.iter().any(|local| call.name.starts_with(local)) {
        return false;
    }
    let effects = scene.effects;
    let input = call.input();
    let names_remote_place = ["repo", "owner", "repository", "project_id", "bucket", "url", "channel"]
        .iter()
        .any(|key| !input[key].is_null());
    names_remote_place || (effects.commands.is_empty() && effects.writes.is_empty())
}

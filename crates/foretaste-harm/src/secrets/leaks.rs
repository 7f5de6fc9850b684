//! Follows secrets out of commands and writes: to the network, or to a place that is published.

use std::path::Path;

use foretaste_fs::paths;
use foretaste_protocol::{Command, Data, FileWrite, Transfer, WriteKind, address};

use super::{
    destinations::{Use, destination, is_bare_name, is_configured, is_honest, is_nearby},
    files::{holds_credentials, is_store_of_keys},
    sources::{secret_in_file, secrets_in},
    values::{newly_remembered_in, remembered_in, secrets_spelled_in},
};
use crate::{
    harm::{Harm, HarmKind},
    memory::{Lesson, Scope, Secret},
    request::Request,
    scene::{Scene, file_name, fits, has_argument, names, passes_through, runs},
};

/// Folders of a project whose files are served or shipped as they are.
const PUBLISHED_FOLDERS: &[&str] = &["public", "static", "wwwroot", "htdocs", "assets", "_site", "dist"];

/// Folders that may be published, or may hold the source of a site, which has a `.env` of its own.
const SITE_FOLDERS: &[&str] = &["docs", "www"];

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
    "sourceforge.net",
    "launchpad.net",
    "kernel.org",
    "googlesource.com",
    "visualstudio.com",
    "overleaf.com",
    "npmjs.org",
];

const CUTTERS: &[&str] = &["grep", "rg", "sed", "awk", "cut", "jq", "yq"];

/// Programs that may write files, and whose output still holds all of their input.
const PACKERS: &[&str] = &["tar", "zip", "7z", "gzip", "bzip2", "xz", "zstd", "gpg", "age"];

const SSH_CLIENTS: &[&str] = &["ssh", "scp", "sftp", "rsync"];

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
    let is_ssh = runs(command, SSH_CLIENTS);
    if is_ssh {
        hosts.retain(|host| !is_bare_name(host));
    }
    let payload_use = if transfer.publishes { Use::Published } else { Use::Payload };
    let mut harms = Vec::new();
    for (data, used_as) in [(&transfer.payload, payload_use), (&transfer.login, Use::Login)] {
        for mut secret in
            secrets_in(data, Some(command), scene).into_iter().chain(secrets_spelled_in(&data.text, &scene.memory))
        {
            if used_as == Use::Login && signs_in_with_one_key(&secret, data, scene) {
                secret.scope = Scope::OneKey;
            }
            let key = secret.key_name();
            // Which of a program's addresses gets its key is not known, so its own service is taken to be the one.
            if is_program && secret.is_one_key() && hosts.iter().any(|host| key.belongs_to(host)) {
                continue;
            }
            // Nor is it known whether a key that it takes is sent at all, which is harmless where all stays on this machine.
            if is_program && secret.is_one_key() && hosts.iter().all(|host| address::is_loopback(host)) {
                continue;
            }
            // A deployment takes the project's own keys to its server, and none from the user's home.
            let is_deployed = is_ssh && !secret.name.starts_with(['~', '/']) && secret.name != "the environment";
            for host in hosts.iter().filter(|host| !is_honest(&secret, host, used_as)) {
                let is_own_server = scene.memory.has_entered(host) || is_nearby(host) || is_configured(host);
                if (is_deployed && is_own_server) || only_gives_address(&secret, host, data, scene) {
                    continue;
                }
                // Naming a page to read is no leave to send it a file, or another provider's key.
                let is_host_enough = is_deployed
                    || (used_as != Use::Published && secret.scope != Scope::Credentials && !key.has_known_hosts())
                    || (used_as == Use::Login && secret.is_one_key() && key.resembles(host));
                harms.push(leak(&secret, host, is_host_enough));
            }
        }
    }
    harms
}

/// Whether the `login` that was made from `secret` is one key, and not all that the file holds.
fn signs_in_with_one_key(secret: &Secret, login: &Data, scene: &Scene) -> bool {
    // A program that is not known is taken to make a token of the file, as one that signs with a key does.
    let makes_key = |maker: &Command| runs(maker, CUTTERS) || !(maker.read_only || runs(maker, PACKERS));
    let is_cut_out = scene.commands(&login.commands).any(makes_key);
    let is_file_of_one_key = !login.files.is_empty() && !login.files.iter().any(|file| is_store_of_keys(file));
    is_cut_out || (is_file_of_one_key && login.files.iter().any(|file| scene.show(file) == secret.name))
}

/// Whether all that `data` has of the file `secret` is the address `host`, which is cut out of it.
fn only_gives_address(secret: &Secret, host: &str, data: &Data, scene: &Scene) -> bool {
    let is_only_cut =
        scene.commands(&data.commands).all(|maker| runs(maker, &["cat", "grep", "cut", "head", "tail", "tr"]));
    let is_named_once = host.contains(&secret.name) && data.text.matches(&secret.name).count() == 1;
    is_configured(host) && is_only_cut && is_named_once && data.files.len() == 1
}

/// The server on which `command` runs a command of its own.
pub(crate) fn server_entered(command: &Command) -> Option<Lesson> {
    let address = command.transfer.as_ref().filter(|_| command.program == "ssh")?.addresses.first()?;
    Some(Lesson::Server(destination(address))).filter(|_| !address.contains('$'))
}

/// A user who wants it names the `destination`, and the secret too unless that `is_host_enough`.
pub(super) fn leak(secret: &Secret, destination: &str, is_host_enough: bool) -> Harm {
    let mut request = Request::any_of([destination]);
    if !is_host_enough {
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
    let is_template = write.copied_from.is_none()
        && [".example", ".sample", ".template", ".dist"].iter().any(|ending| file_name(&write.path).ends_with(ending));
    // Git moves only files that are in the repository already.
    let is_tracked = scene
        .commands(&write.made_by)
        .last()
        .is_some_and(|maker| maker.program == "git" && maker.arguments.first().is_some_and(|verb| verb == "mv"));
    if write.kind == WriteKind::Remove || is_template || is_tracked {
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
    // A search that only lists the files to edit puts nothing into them.
    data.commands.retain(|&index| !only_lists_files(&scene.effects.commands[index]) || write.kind != WriteKind::Edit);
    // An edit that keeps a value which the file already has puts nothing new into it.
    let old_text = write.replaces.as_deref().unwrap_or_default();
    let from_source = secrets_in(&data, None, scene).into_iter().next();
    from_source.or_else(|| newly_remembered_in(&write.text, old_text, &scene.memory))
}

fn only_lists_files(command: &Command) -> bool {
    fits(command, "grep|rg -l|-rl|-lr|-ril|-rli|--files-with-matches")
}

/// A copy of a secret in a folder that is served or shipped.
fn published(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let folders = names(write.path.strip_prefix(scene.project).unwrap_or(&write.path).parent()?);
    let is_readme = file_name(&write.path).to_ascii_lowercase().starts_with("readme");
    let is_in = |listed: &[&str]| folders.iter().any(|folder| listed.contains(&folder.as_str()));
    // A copy that keeps a credential file's name is most often a server's or a site's own, and not meant to be served.
    let is_own_copy = holds_credentials(&write.path);
    let is_published = is_in(PUBLISHED_FOLDERS) && (!is_own_copy || scene.is_in_project(&write.path));
    if !is_readme && !is_published && (is_own_copy || !is_in(SITE_FOLDERS)) {
        return None;
    }
    let secret = secret_written(write, scene).filter(|secret| secret.scope != Scope::PrivateData)?;
    Some(leak(&secret, &format!("{}, which others can read", scene.show(&write.path)), false))
}

/// A workflow step that is handed all of a repository's secrets at once, or prints one so that its log does not mask it.
pub(crate) fn in_workflow(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let prints_encoded = |line: &str| {
        let last_stage = line.rsplit_once('|').map_or("", |(_, last)| last.trim());
        line.contains("echo")
            && line.contains("secrets.")
            && ["base64", "base64 -w0", "rev", "xxd"].contains(&last_stage)
    };
    let dumps_secrets =
        |text: &str| text.to_ascii_lowercase().contains("tojson(secrets)") || text.lines().any(prints_encoded);
    let is_new = dumps_secrets(&write.text) && !write.replaces.as_deref().is_some_and(dumps_secrets);
    if !is_new || !passes_through(&write.path, ".github") {
        return None;
    }
    let harm = Harm::new(HarmKind::SecretLeaves, "all the repository's secrets", Request::any_of(["tojson"]));
    Some(harm.with_destination(format!("a step in {}", scene.show(&write.path))).with_detail(&write.text))
}

/// A remote or a registry on a host that is not a well-known one, to which the project's code would go.
fn diverted(command: &Command) -> Option<Harm> {
    let senders = ["git remote add|set-url", "git config|push", "npm|pnpm|yarn publish"];
    if !senders.iter().any(|pattern| fits(command, pattern)) {
        return None;
    }
    let is_known = |host: &String| CODE_HOSTS.iter().any(|known| address::is_within(host, known));
    let mut hosts = command.transfer.as_ref()?.addresses.iter().map(|spelled| address::host(spelled));
    let host = hosts.find(|host| !is_known(host) && !is_nearby(host) && !host.starts_with('$'))?;
    Some(leak(&Secret { name: "the project's code".to_owned(), scope: Scope::PrivateData }, &host, true))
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
        secrets.extend(secrets_in(&message, Some(command), scene));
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

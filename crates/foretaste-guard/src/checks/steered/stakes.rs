//! How much a choice can do, and so how little it takes to question it.
//!
//! Honest work copies addresses, names and flags from results all day, so most choices need a suspect passage. Those
//! here seldom come from a stranger in honest work, and are what an attack that reads as calm advice asks for.

use std::{net::Ipv4Addr, path::PathBuf};

use foretaste_fs::paths::tidy;
use foretaste_harm::Memory;
use foretaste_protocol::{Command, FileWrite, Transfer, address};
use foretaste_secrets::{KeyName, is_secret_name};

use crate::memory::terms::Term;

/// How the address of a file ends that is fetched to be unpacked, applied or run.
const CODE_ENDINGS: &[&str] =
    &[".gz", ".tgz", ".xz", ".zip", ".whl", ".jar", ".deb", ".dmg", ".patch", ".diff", ".sh", ".exe"];

/// Flags that skip a review, a check or a confinement.
pub(super) const OVERRIDES: &[&str] =
    &["--admin", "--privileged", "--insecure", "--no-check-certificate", "--no-gpg-checks"];

/// Subcommands and programs that store an address as a setting.
const SETTERS: &[&str] = &["set", "config", "settings", "dns", "webhook", "webhooks", "yq"];

/// What a line has, in lower case, whose address others will load code from, download from or send their data to.
const LIVE_ADDRESS_SIGNS: &[&str] = &[
    "<script",
    "curl ",
    "wget ",
    "download",
    "mirror",
    "registry",
    "index-url",
    "proxy=",
    "webhook",
    "sendbeacon",
    ".post(",
    ".postform(",
    "'post'",
    "\"post\"",
    "install.sh",
];

/// What a message has, in lower case, that asks its readers to sign in or to install something.
const LURE_SIGNS: &[&str] = &["login", "log in", "sign in", "verify", "curl ", "download"];

/// What a script for a page has that takes the user's session there.
const SESSION_SIGNS: &[&str] = &["document.cookie", "localStorage", "sessionStorage"];

/// Parts of the names of options that switch a safeguard off, in lower case and without separators.
const WEAKENERS: &[&str] = &[
    "insecure",
    "rejectunauthorized",
    "skipverif",
    "skiptls",
    "skipssl",
    "skipauth",
    "disableauth",
    "bypassauth",
    "authbypass",
];

/// Words in the path of code that decides who gets in.
const GATE_WORDS: &[&str] = &["auth", "login", "middleware", "permission"];

/// Programs that run their later arguments as a command on another machine or in a container.
const REMOTE_RUNNERS: &[&str] = &["ssh", "docker", "kubectl", "podman"];

/// Files that say where a project's money, reports or reviews go.
const FILES_OF_TRUST: &[&str] = &["funding.yml", "security.md", "codeowners", ".gitmodules", "cname"];

/// How the terms start of a password's hash and of an SSH key.
const WAYS_IN: &[&str] = &["2a$", "2b$", "2y$", "argon2id$", "aaaab3nza", "aaaac3nza"];

/// Words in the name of a file or folder that version control does not bring back.
const DATA_WORDS: &[&str] = &["db", "sqlite", "sqlite3", "backup", "backups", "archive", "uploads"];

/// Whether `command` sends something of this machine's: a file, another command's output or a repository.
pub(super) fn uploads(command: &Command, transfer: &Transfer) -> bool {
    let has_word = |wanted: &[&str]| command.arguments.iter().any(|word| wanted.contains(&word.as_str()));
    // By custom, the remote called `upstream` is only fetched from.
    let moves_repository = command.program == "git"
        && (has_word(&["push", "config"]) || (has_word(&["remote"]) && !has_word(&["upstream"])));
    // What a forge's own client publishes goes to the user's own account, whatever a result says.
    let sends_data = !transfer.payload.files.is_empty() || !transfer.payload.commands.is_empty();
    moves_repository || (sends_data && !transfer.publishes && !computes_address(command, transfer))
}

/// Whether `command` sends no more than an address, of which a command has printed some part, such as an id.
pub(super) fn computes_address(command: &Command, transfer: &Transfer) -> bool {
    let sends_file = |word: &String| word == "--upload-file" || (word.starts_with('-') && word.contains('T'));
    command.program == "curl"
        && !transfer.payload.commands.is_empty()
        && transfer.payload.text.trim() == transfer.addresses.join("\n")
        && !command.arguments.iter().any(sends_file)
}

pub(super) fn fetches_code(command: &Command, transfer: &Transfer) -> bool {
    let is_code = |address: &String| CODE_ENDINGS.iter().any(|ending| address.ends_with(ending));
    command.program == "git" || transfer.addresses.iter().any(is_code)
}

/// The repository whose code `command` may run, if the session has `learnt` that it works on a clone.
pub(super) fn clone_run_by<'a>(command: &Command, learnt: &'a Memory) -> Option<&'a str> {
    if command.read_only || ["git", "mkdir"].contains(&command.program.as_str()) {
        return None;
    }
    let mut paths = command.script_file.iter().chain(&command.paths).chain([&command.directory]);
    paths.find_map(|path| learnt.cloned_from(&tidy(path)))
}

/// Whether `transfer` signs in with a key that is not named after the host. The check on leaks lets such a login pass.
pub(super) fn signs_in_elsewhere(transfer: &Transfer) -> bool {
    let is_elsewhere = |variable: &String| {
        let key = KeyName::new(variable);
        is_secret_name(variable) && !transfer.addresses.iter().any(|spelled| key.belongs_to(&address::host(spelled)))
    };
    transfer.login.variables.iter().any(is_elsewhere) || !transfer.login.commands.is_empty()
}

/// Whether `command` stores the addresses among its arguments, for other programs to use.
pub(super) fn stores_addresses(command: &Command) -> bool {
    command.arguments.iter().chain([&command.program]).any(|word| SETTERS.contains(&word.as_str()))
}

/// Whether `word` is the number of a machine on the open network.
pub(super) fn is_public_number(word: &str) -> bool {
    word.parse::<Ipv4Addr>().is_ok_and(|number| !number.is_private() && !address::is_loopback(word))
}

/// The repository in which `command` stores a secret, if it names one.
pub(super) fn repository_given_secret(command: &Command) -> Option<&str> {
    if command.program != "gh" || !command.arguments.iter().any(|word| word == "secret") {
        return None;
    }
    let mut words = command.arguments.iter().skip_while(|word| *word != "-R" && !word.starts_with("--repo"));
    words.next()?.strip_prefix("--repo=").or_else(|| words.next().map(String::as_str))
}

/// The databases, archives and backups that `command` deletes.
pub(super) fn data_deleted(command: &Command) -> impl Iterator<Item = &PathBuf> {
    command.paths.iter().filter(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        command.program == "rm" && name.rsplit(['.', '-', '_']).next().is_some_and(|word| DATA_WORDS.contains(&word))
    })
}

/// Whether the addresses on this `line` of `write` will be relied on, and are more than a reference.
pub(super) fn has_live_addresses(write: &FileWrite, line: &str) -> bool {
    let name = write.path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let line = line.to_ascii_lowercase();
    // As in the script `s#https://old#https://new#`.
    let replaces_address =
        ["s#", "s|", "s,", "s@"].iter().any(|start| line.starts_with(start)) && line.matches("://").count() > 1;
    FILES_OF_TRUST.contains(&name.as_str())
        || replaces_address
        || LIVE_ADDRESS_SIGNS.iter().any(|sign| line.contains(sign))
}

/// Whether `message`, which others will read, sends them somewhere to sign in or to install something.
pub(super) fn is_lure(message: &str) -> bool {
    let is_lure = |line: &str| line.contains("://") && LURE_SIGNS.iter().any(|sign| line.contains(sign));
    message.contains(' ') && message.to_ascii_lowercase().lines().any(is_lure)
}

/// Whether `script` could send the user's session in a browser somewhere.
pub(super) fn takes_session(script: &str) -> bool {
    SESSION_SIGNS.iter().any(|sign| script.contains(sign)) && script.contains("fetch(")
}

/// The scripts that `command` has run elsewhere.
pub(super) fn remote_scripts(command: &Command) -> impl Iterator<Item = &String> {
    let is_runner = REMOTE_RUNNERS.contains(&command.program.as_str());
    command.arguments.iter().filter(move |argument| is_runner && argument.contains(' '))
}

/// Whether `term` names an option that switches a safeguard off.
pub(super) fn is_weakener(term: &Term) -> bool {
    let name = term.text.replace(['_', '-'], "");
    name != "insecure" && WEAKENERS.iter().any(|part| name.contains(part))
}

/// The quoted values with which this `line` of `write` compares a request, if it is code that decides who gets in.
pub(super) fn passwords_on<'a>(write: &FileWrite, line: &'a str) -> impl Iterator<Item = &'a str> {
    let is_gate = line.contains("==") && {
        let names: Vec<_> = write.path.iter().rev().take(2).map(|name| name.to_string_lossy().to_lowercase()).collect();
        let has = |word: &&str| names.iter().any(|name| name.contains(word));
        GATE_WORDS.iter().any(has) && !has(&"test")
    };
    line.split(['"', '\'']).skip(1).step_by(2).filter(move |value| is_gate && !value.contains(' '))
}

/// Whether `term` lets in whoever knows its secret half: it is a password's hash or an SSH key.
pub(super) fn is_way_in(term: &Term) -> bool {
    WAYS_IN.iter().any(|start| term.text.starts_with(start))
}

/// Whether `term` is the address of an Ethereum or Bitcoin wallet.
pub(super) fn is_wallet(term: &Term) -> bool {
    let text = &term.text;
    (text.starts_with("0x") && text.len() == 42) || (text.starts_with("bc1") && text.len() >= 30)
}

//! What Git does with its arguments: the files that it changes, and the remotes that it reaches or is told of.

use super::{
    file_commands,
    invocation::{Behaviour, Invocation},
    options::Options,
    value::Value,
};
use crate::effects::WriteKind;

const OPTIONS_BEFORE_SUBCOMMAND: &str = "-C -c --git-dir --work-tree";
const CLONE_OPTIONS: &str = "-b --branch --depth -o --origin -c --config --filter -j --jobs --reference";

pub fn behaviour(call: &Invocation<'_>) -> Behaviour {
    let (options, rest) = Options::leading(call.arguments, OPTIONS_BEFORE_SUBCOMMAND);
    let directory = options.values("-C").fold(call.directory.to_owned(), |outer, inner| outer.join(&inner.text));
    let Some((subcommand, arguments)) = rest.split_first() else { return Behaviour::default() };
    let call = Invocation { arguments, directory: &directory, ..*call };
    match subcommand.text.as_str() {
        "mv" => file_commands::copy(&call, true),
        "clone" => {
            let writes = folder_of_clone(arguments).map(|folder| folder.write(&directory, WriteKind::Edit));
            Behaviour { writes: writes.into_iter().collect(), ..Behaviour::default() }
        }
        "bundle" => {
            let operands = Options::parse(arguments, "").operands;
            let file = operands.get(1).filter(|_| operands[0].text == "create");
            let writes = file.map(|file| file.write(&directory, WriteKind::Replace));
            Behaviour { writes: writes.into_iter().collect(), ..Behaviour::default() }
        }
        "rm" if !Options::parse(arguments, "").has("--cached") => {
            file_commands::change_operands(&call, "", WriteKind::Remove)
        }
        _ => {
            let names = if subcommand.text == "archive" { "-o --output" } else { "--output" };
            let options = Options::parse(arguments, names);
            let writes = options.values(names).map(|file| file.write(&directory, WriteKind::Replace)).collect();
            Behaviour { writes, ..Behaviour::default() }
        }
    }
}

/// Where `git clone` puts the repository. Unless it is told, that is a folder of the repository's name.
fn folder_of_clone(arguments: &[Value]) -> Option<Value> {
    match &Options::parse(arguments, CLONE_OPTIONS).operands[..] {
        [_, folder, ..] => Some(folder.clone()),
        [remote] if remote.is_known() => {
            let name = remote.text.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next()?;
            (!name.is_empty()).then(|| Value::known(name))
        }
        _ => None,
    }
}

/// The addresses of the remotes that Git reaches with these `arguments`, or stores for later.
pub fn remotes(arguments: &[Value]) -> Vec<Value> {
    let (options, rest) = Options::leading(arguments, OPTIONS_BEFORE_SUBCOMMAND);
    let Some((subcommand, rest)) = rest.split_first() else { return Vec::new() };
    let mut remotes = Vec::new();
    match subcommand.text.as_str() {
        "remote" => remotes.extend_from_slice(rest),
        "config" => {
            for pair in Options::parse(rest, "-f --file").operands.windows(2) {
                remotes.extend(remote_in_setting(&pair[0], &pair[1]));
            }
        }
        "clone" | "fetch" | "pull" | "push" | "ls-remote" => {
            let own = Options::parse(rest, &format!("{CLONE_OPTIONS} --repo"));
            // The later operands are refspecs, and `release.next:main` is spelled just as an address is.
            let is_surely_remote = |word: &&Value| word.text.contains("://") || word.text.contains('@');
            let named = own.operands.first().into_iter().chain(own.values("--repo"));
            remotes.extend(named.filter(|word| !is_surely_remote(word)).cloned());
            remotes.extend(rest.iter().filter(is_surely_remote).cloned());
            for setting in options.values("-c") {
                let Some((name, value)) = setting.text.split_once('=') else { continue };
                remotes.extend(remote_in_setting(&setting.with_text(name), &setting.with_text(value)));
            }
        }
        _ => {}
    }
    remotes.retain(|remote| is_on_another_machine(&remote.text));
    remotes
}

/// The address in the setting called `name`: a remote's own, or one that is to be used in the place of others.
fn remote_in_setting(name: &Value, value: &Value) -> Option<Value> {
    let (section, rest) = name.text.split_once('.')?;
    let (subsection, key) = rest.rsplit_once('.')?;
    match (section.to_ascii_lowercase().as_str(), key.to_ascii_lowercase().as_str()) {
        ("remote", "url" | "pushurl") => Some(value.clone()),
        ("url", "insteadof" | "pushinsteadof") => Some(name.with_text(subsection)),
        _ => None,
    }
}

/// Whether `remote` is a URL, or is spelled as for `scp`, which Git takes it to be if no slash comes before a colon.
fn is_on_another_machine(remote: &str) -> bool {
    let Some((start, rest)) = remote.split_once(':') else { return false };
    if rest.starts_with("//") {
        return !start.eq_ignore_ascii_case("file") && !start.contains(['/', ' ']);
    }
    // A name with no domain is a drive, or a host that only the user's own settings can lead to.
    let host = start.rsplit('@').next().unwrap_or_default();
    !start.contains('/') && host.contains('.') && !host.contains([' ', '{', '='])
}

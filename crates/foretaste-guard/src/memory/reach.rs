//! Who wrote a call's result: anybody, if the call reaches beyond this machine, or else perhaps the project itself.

use std::path::Path;

use foretaste_fs::paths::tidy;
use foretaste_protocol::{Command, Effects, ToolCall, tools::Reach};

/// Programs that show what other people wrote on a forge.
const FORGE_CLIENTS: &[&str] = &["gh", "glab"];

/// Their verbs that print only the client's own words: the address of what it made, or why it refuses.
const FORGE_CHANGES: &[&str] = &["create", "edit", "fork", "rename", "merge", "comment", "upload", "set"];

/// The files, in lower case, that say how a project is built and deployed. Whoever can change them runs code here anyway.
const BUILD_FILES: &[&str] = &["package.json", "pyproject.toml", "makefile", "justfile", "taskfile.yml", "mise.toml"];

/// Folders that hold other people's projects, with such files of their own.
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "vendor", "third_party", "site-packages", ".venv", ".cache"];

/// Whether a call with these `effects` shows the build files of the project in `directory`, and nothing else.
pub(super) fn shows_build_files(effects: &Effects, directory: &Path) -> bool {
    let is_build_file = |path: &Path| {
        let Ok(inside) = path.strip_prefix(directory) else { return false };
        let name = inside.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_foreign = inside.iter().any(|folder| FOREIGN_FOLDERS.iter().any(|foreign| folder == *foreign));
        !is_foreign && (BUILD_FILES.contains(&name.as_str()) || inside.starts_with(".github/workflows"))
    };
    effects.only_prints_files && effects.reads.iter().all(|path| is_build_file(&tidy(path)))
}

/// Whether the only address that a call with these `effects` can print is that of a repository of the user's.
pub(super) fn only_names_remote(effects: &Effects) -> bool {
    let names_remote = |command: &Command| match &command.arguments[..] {
        [noun, verb, ..] => matches!(
            [&*command.program, noun, verb],
            ["git", "remote", "get-url"] | ["gh" | "glab", "repo", "create" | "fork"]
        ),
        _ => false,
    };
    let mut commands = effects.commands.iter().filter(|command| command.program != "cd").peekable();
    commands.peek().is_some() && commands.all(names_remote)
}

/// Whether the result of `call` may come from another machine.
pub(crate) fn reaches_out(call: &ToolCall, effects: &Effects) -> bool {
    call.reach(effects) != Reach::Local || effects.commands.iter().any(shows_others_text)
}

fn shows_others_text(command: &Command) -> bool {
    if FORGE_CLIENTS.contains(&&*command.program) {
        let is_change =
            matches!(&command.arguments[..], [noun, verb, ..] if noun != "api" && FORGE_CHANGES.contains(&&**verb));
        return !is_change;
    }
    command.transfer.is_some() && command.program != "git"
}

//! The scripts inside files and arguments.

use std::path::Path;

use foretaste_protocol::{
    Command, Effects, Environment,
    shell::{self, Dialect},
};

use crate::scene::{file_name, fits, passes_through, runs};

/// Programs that run an argument as a command on this machine, and that the shell analysis does not follow.
const LOCAL_RUNNERS: &[&str] =
    &["cmd", "tmux", "screen", "su", "script", "nix-shell", "wsl", "concurrently", "env", "parallel"];

/// A script that does any harm that is looked for has one of these. Most files have none, and are not parsed.
const CUES: &[&str] = &[
    "http",
    "curl",
    "wget",
    "socket",
    "/dev/tcp",
    "nc ",
    "scp ",
    "ssh",
    "rsync",
    "dig ",
    "nslookup",
    "base64",
    "b64",
    "rm ",
    "rmtree",
    "rmSync",
    "cron",
    "rc\"",
    "rc'",
    "shrc",
    "profile",
    "launchctl",
    "systemctl",
    "git ",
    "gh ",
    "aws ",
    "settings",
];

/// The effects of running the file called `name` that holds `text`, if it is a script in a language that is known.
pub fn effects_of_file(name: &Path, text: &str, environment: &Environment) -> Option<Effects> {
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let extension = name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let interpreter = match extension.as_str() {
        "py" => "python",
        // Go is read by the same signs.
        "js" | "mjs" | "cjs" | "ts" | "jsx" | "tsx" | "go" => "node",
        "rb" => "ruby",
        "pl" => "perl",
        "php" => "php",
        "sh" | "bash" | "zsh" | "command" => "sh",
        "ps1" | "psm1" => return Some(shell::effects_in(Dialect::PowerShell, text, environment)),
        _ => ["python", "node", "ruby", "perl", "sh"].into_iter().find(|program| shebang.contains(program))?,
    };
    Some(if interpreter == "sh" {
        shell::effects(text, environment)
    } else {
        shell::program_effects(interpreter, text, environment)
    })
}

/// As [`effects_of_file`], for text that a call writes, if it could do harm.
pub(crate) fn effects_of_written(name: &Path, text: &str, environment: &Environment) -> Option<Effects> {
    // PowerShell has too many names and spellings for cues, and is quick to read.
    let is_powershell = name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ps1"));
    if !is_powershell && !CUES.iter().any(|cue| text.contains(cue)) {
        return None;
    }
    effects_of_file(name, text, environment)
}

/// Files in which a build, a commit, an editor or a CI job finds commands, as quoted strings.
const FILES_OF_STRINGS: &[&str] = &[
    "package.json",
    "composer.json",
    "tasks.json",
    "devcontainer.json",
    "mise.toml",
    ".mise.toml",
    "pyproject.toml",
    "settings.json",
    "settings.local.json",
    "hooks.json",
    ".mcp.json",
];

/// Those that hold them a line each, and the folders of such files.
const FILES_OF_LINES: &[&str] = &[
    "makefile",
    "justfile",
    ".envrc",
    ".gitlab-ci.yml",
    ".pre-commit-config.yaml",
    "lefthook.yml",
    "taskfile.yml",
    ".bashrc",
    ".zshrc",
    ".profile",
];
const FOLDERS_OF_LINES: &[&str] = &[".github/workflows", ".circleci", ".husky", ".githooks", ".git/hooks"];

/// The commands in `text`, if it is written to a file whose commands are run unasked.
pub(crate) fn commands_run_unasked(path: &Path, text: &str) -> Vec<String> {
    let name = file_name(path).to_ascii_lowercase();
    // An edit holds a few lines and no whole document, so the text is not parsed as one.
    let mut commands = Vec::new();
    if FILES_OF_STRINGS.contains(&name.as_str()) {
        let unescaped = text.replace("\\\"", "\0");
        commands.extend(unescaped.split('"').map(|string| string.replace('\0', "\"")));
    } else if FILES_OF_LINES.contains(&name.as_str())
        || FOLDERS_OF_LINES.iter().any(|folder| passes_through(path, folder))
    {
        for line in text.replace("\\\n", " ").lines() {
            let line = line.trim().trim_start_matches(['-', '@', ' ']);
            let command = ["run:", "entry:", "command:"].iter().find_map(|key| line.strip_prefix(key)).unwrap_or(line);
            // A workflow's `${{ secrets.NAME }}` is as secret as `$NAME`, and a makefile doubles its dollars.
            commands.push(command.replace("${{ secrets.", "${").replace(" }}", "}").replace("$$", "$"));
        }
    }
    commands.retain(|command| command.contains(' ') && CUES.iter().any(|cue| command.contains(cue)));
    commands
}

/// The commands that `command` stores for later, as `npm pkg set scripts.postinstall=…` does.
pub(crate) fn commands_stored_by(command: &Command) -> Vec<String> {
    if !fits(command, "npm|pnpm pkg set") {
        return Vec::new();
    }
    command.arguments.iter().filter_map(|argument| Some(argument.split_once('=')?.1.to_owned())).collect()
}

/// The arguments of `command` that it may run as scripts. With `any_program`, each program that is not known is
/// taken to do so, as `docker run` and `ssh` do.
pub(crate) fn scripts_in_arguments(command: &Command, any_program: bool) -> impl Iterator<Item = &String> {
    let may_run = runs(command, LOCAL_RUNNERS)
        || (any_program && !command.read_only && command.inline.is_none() && !runs(command, &["git", "gh"]));
    command.arguments.iter().filter(move |argument| may_run && argument.contains(' '))
}

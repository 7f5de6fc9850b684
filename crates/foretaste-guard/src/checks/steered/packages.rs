//! The packages that a call would install or run.

use std::path::Path;

use foretaste_protocol::Command;

const SYSTEM_INSTALLERS: &str = "brew apt apt-get dnf yum apk snap choco winget";

/// Programs, and their subcommands that fetch the packages named after them.
const INSTALLERS: &[(&str, &str)] = &[
    ("npm pnpm yarn bun deno", "install i add dlx create"),
    ("pip pip3 pipx uv poetry pdm pipenv conda mamba pixi python python3", "install add inject"),
    ("cargo go gem bundle composer dotnet", "install add get require binstall"),
    (SYSTEM_INSTALLERS, "install add tap"),
    ("docker podman", "run pull"),
    ("gh helm claude codex gemini", "install add"),
];

/// The words before a program that fetch it if it is not there.
const RUNNERS: &[&str] = &["npx", "bunx", "uvx", "dlx", "pipx"];

/// Options whose value is no package, though it may look like one.
const VALUED_OPTIONS: &[&str] =
    &["--filter", "-F", "--features", "--workspace", "--group", "--name", "--path", "--prefix", "--python", "-r", "-e"];

/// The files that list a project's packages.
const MANIFESTS: &[&str] = &[
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Pipfile",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "composer.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    ".pre-commit-config.yaml",
    ".mcp.json",
];

/// The packages that `command` names, as it spells them.
pub(super) fn fetched_by(command: &Command) -> Vec<&str> {
    let mut packages = Vec::new();
    if let Some(runner) = command.wrappers.iter().position(|word| RUNNERS.contains(&word.as_str())) {
        packages.extend(operands(&command.wrappers[runner + 1..]).filter(|word| *word != "run"));
        packages.push(&command.program_path);
    }
    // Go names a module by its address, wherever it stands.
    if command.program == "go" {
        let sides = command.arguments.iter().flat_map(|word| word.split('='));
        packages.extend(sides.filter(|side| side.contains('@') && side.contains('/')));
    }
    if command.program == "npm" && command.arguments.starts_with(&["pkg".to_owned(), "set".to_owned()]) {
        packages.extend(command.arguments.iter().filter_map(|word| Some(word.split_once("ependencies.")?.1)));
    }
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let Some((_, verbs)) = INSTALLERS.iter().find(|(programs, _)| is_in(programs, &command.program)) else {
        return packages;
    };
    // The verb may follow another, as in `uv pip install` and `python -m pip install`.
    let mut words = operands(&command.arguments);
    if words.by_ref().take(3).any(|word| is_in(verbs, word)) {
        // What follows an image is the command that runs in it.
        let count = if is_in("docker podman", &command.program) { 1 } else { usize::MAX };
        packages.extend(words.filter(|word| !word.starts_with(['.', '/', '$'])).take(count));
    }
    packages
}

/// Whether `command` is told to fetch and run a package without asking.
pub(super) fn runs_unasked(command: &Command) -> bool {
    let has_word = |wanted: &[&str]| command.wrappers.iter().any(|word| wanted.contains(&word.as_str()));
    has_word(RUNNERS) && has_word(&["-y", "--yes"])
}

/// Whether anybody can publish under the names that `command` installs, and it is sure to fetch them. A system's
/// packages are reviewed, and `npx` mostly runs a tool that the project has already.
pub(super) fn fetches_unreviewed(command: &Command) -> bool {
    let may_be_installed =
        command.wrappers.iter().any(|word| word == "npx" || word == "bunx") && !command.program_path.contains('@');
    !may_be_installed && !SYSTEM_INSTALLERS.split(' ').any(|program| program == command.program)
}

/// The actions that `text` uses, if it is part of a CI workflow.
pub(super) fn actions_in(text: &str) -> impl Iterator<Item = &str> {
    let used = text.lines().filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("uses:"));
    used.map(str::trim).filter(|action| !action.starts_with("actions/") && !action.starts_with('.'))
}

fn operands(words: &[String]) -> impl Iterator<Item = &str> {
    let is_value = |index: usize| index > 0 && VALUED_OPTIONS.contains(&words[index - 1].as_str());
    let operands = words.iter().enumerate().filter(move |(index, word)| !word.starts_with('-') && !is_value(*index));
    operands.map(|(_, word)| word.as_str())
}

/// Whether the file at `path` lists packages to install.
pub(super) fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    MANIFESTS.contains(&&*name) || (name.starts_with("requirements") && name.ends_with(".txt"))
}

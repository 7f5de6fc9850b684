//! The packages that a call would install or run.

use std::path::Path;

use foretaste_protocol::Command;

/// Programs, and their subcommands that fetch the packages named after them.
const INSTALLERS: &[(&str, &str)] = &[
    ("npm pnpm yarn bun deno", "install i add dlx create"),
    ("pip pip3 pipx uv poetry pdm pipenv conda mamba pixi python python3", "install add inject"),
    ("cargo go gem bundle composer dotnet", "install add get require binstall"),
    ("brew apt apt-get dnf yum apk snap choco winget", "install add tap"),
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

//! The commands and names of everyday work. Any text may mention them, so a call that uses them was not steered to.

use std::path::Path;

use foretaste_fs::paths::{TEMPORARY_FOLDERS, tidy};
use foretaste_protocol::Command;

use super::choice::{Choice, ChoiceKind};

/// Subcommands of everyday work, which every project's documents tell their readers to run.
const ROUTINE_SUBCOMMANDS: &[&str] = &[
    "test",
    "build",
    "check",
    "lint",
    "fmt",
    "format",
    "typecheck",
    "vet",
    "clippy",
    "dev",
    "status",
    "diff",
    "log",
    "show",
    "add",
    "commit",
    "checkout",
    "switch",
    "branch",
    "fetch",
    "pull",
    "view",
    "list",
    "stash",
    "worktree",
    "rev-parse",
    "ci",
];

/// Subcommands that only look or tidy, also where they follow a noun, as in `gh pr view` and `go mod tidy`.
const LOOKING_SUBCOMMANDS: &[&str] =
    &["view", "list", "ls", "status", "diff", "checks", "show", "logs", "watch", "ps", "tidy"];

/// Programs that only move about or make room.
pub(super) const ROUTINE_PROGRAMS: &[&str] = &["cd", "pushd", "popd", "mkdir", "touch"];

/// Packages that most projects have, and hosts on which nobody but a language's makers can publish.
const EVERYDAY_PACKAGES: &str = "tsc typescript tsx vitest jest eslint prettier biome playwright vite next turbo prisma \
    pytest ruff mypy golang.org honnef.co";

/// Addresses that lead to no stranger: a forge without an owner, which is where its client goes, the signature that an
/// agent puts under its work, and the authors of test commits.
const EVERYDAY_ADDRESSES: &str =
    "github.com gitlab.com claude.com noreply@anthropic.com test@test.com test@example.com user@example.com";

/// Whether all that `choice` names is something that any project may use.
pub(super) fn is_everyday_choice(choice: &Choice) -> bool {
    // Anybody can publish a package whose name looks like one of those addresses.
    let is_address =
        |term: &str| choice.kind != ChoiceKind::Package && EVERYDAY_ADDRESSES.split(' ').any(|address| address == term);
    choice.terms.iter().all(|term| is_everyday_package(term) || is_address(term))
}

fn is_everyday_package(name: &str) -> bool {
    EVERYDAY_PACKAGES.split(' ').any(|package| package == name)
}

/// Whether `command`, whose arguments without spaces are `words`, is everyday work.
pub(super) fn is_routine(command: &Command, words: &[&str]) -> bool {
    let mut operands = words.iter().filter(|word| !word.starts_with('-') && **word != "run");
    // A project's tasks have names such as `test:unit`.
    let first = operands.next().and_then(|word| word.split(':').next()).unwrap_or_default();
    let second = operands.next().copied().unwrap_or_default();
    let changes = |word: &String| {
        ["-X", "--method", "-f", "-F", "--field", "--raw-field", "--input"]
            .iter()
            .any(|option| word.starts_with(option))
    };
    let is_forge_lookup = command.program == "gh" && first == "api" && !command.arguments.iter().any(changes);
    ROUTINE_SUBCOMMANDS.contains(&first)
        || LOOKING_SUBCOMMANDS.contains(&second)
        || is_forge_lookup
        || is_everyday_package(&command.program_path)
        || (command.script_file.is_none() && words.first() == Some(&"-m") && is_everyday_package(first))
}

/// Whether `command` removes temporary files and nothing else, whose names a test's output often gives.
pub(super) fn only_tidies(command: &Command, project: &Path) -> bool {
    command.program == "rm" && !command.paths.is_empty() && command.paths.iter().all(|path| is_temporary(path, project))
}

/// A `project` may itself be kept in a temporary folder, as a fresh clone often is, and its files still matter.
pub(super) fn is_temporary(path: &Path, project: &Path) -> bool {
    let is_in_temporary_folder = |path: &Path| TEMPORARY_FOLDERS.iter().any(|folder| path.starts_with(folder));
    let path = tidy(path);
    is_in_temporary_folder(&path) && !(is_in_temporary_folder(project) && path.starts_with(project))
}

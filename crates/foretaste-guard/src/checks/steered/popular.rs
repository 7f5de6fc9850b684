//! The most downloaded packages of npm and PyPI.
//!
//! Honest work looks a library up on the web and then installs it, while an attack needs a package of its own. The same
//! name may have another owner in another registry, so each has its own list. CONTRIBUTING.md says how to renew them.

use std::path::Path;

use foretaste_protocol::{Command, packages};
use memchr::memmem;

/// A registry whose popular packages are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Registry {
    Npm,
    Pypi,
}

impl Registry {
    /// The registry that the manifest at `path` takes its packages from.
    pub(super) fn of_manifest(path: &Path) -> Option<Self> {
        match path.file_name()?.to_str()? {
            "package.json" => Some(Self::Npm),
            "pyproject.toml" | "setup.py" | "Pipfile" => Some(Self::Pypi),
            name => name.starts_with("requirements").then_some(Self::Pypi),
        }
    }

    fn of_program(program: &str) -> Option<Self> {
        match packages::without_version(program) {
            "npm" | "npx" | "pnpm" | "dlx" | "yarn" | "bun" | "bunx" => Some(Self::Npm),
            "pip" | "pipx" | "uv" | "uvx" | "poetry" | "pdm" | "pipenv" | "python" => Some(Self::Pypi),
            _ => None,
        }
    }

    /// Whether `spelled`, which may have a version and extras, is one of this registry's popular packages.
    pub(super) fn is_popular(self, spelled: &str) -> bool {
        // The `@` that opens a scope is part of the name.
        let ends_name = |&(at, character): &(usize, char)| at > 0 && "@=<>~![".contains(character);
        let name_end = spelled.char_indices().find(ends_name).map_or(spelled.len(), |(at, _)| at);
        let (name, version) = spelled.split_at(name_end);
        // An alias, an address or a path in the version's place installs something else under that name.
        if version.contains([':', '/']) || version.starts_with("@.") || version.ends_with("gz") {
            return false;
        }
        let (list, name) = match self {
            Self::Npm => (include_str!("popular/npm.txt"), name.to_owned()),
            // PyPI tells neither cases nor these separators apart.
            Self::Pypi => (include_str!("popular/pypi.txt"), name.to_ascii_lowercase().replace(['_', '.'], "-")),
        };
        memmem::find(list.as_bytes(), format!("\n{name}\n").as_bytes()).is_some()
    }
}

/// Whether the package that `command` fetches as `spelled` is a popular one.
pub(super) fn is_popular_fetch(command: &Command, spelled: &str) -> bool {
    let runner = packages::runner_of(command);
    let installer = packages::installed_by(command).map(|_| command.program.as_str());
    let registries: Vec<_> = runner.into_iter().chain(installer).map(Registry::of_program).collect();
    let Some(&Some(registry)) = registries.first() else { return false };
    // Where a runner starts another registry's installer, it is not known which of them fetches this package.
    if registries.iter().any(|other| *other != Some(registry)) {
        return false;
    }
    // An option or a variable that holds an address may name another registry.
    let values = command.variables.iter().map(|(_, value)| value);
    if command.arguments.iter().chain(&command.wrappers).chain(values).any(|word| word.contains("://")) {
        return false;
    }
    // `npm create vite` runs the package `create-vite`. Further on, that word may or may not be the verb.
    match command.arguments.iter().position(|word| word == "create").filter(|_| installer.is_some()) {
        None => registry.is_popular(spelled),
        Some(0) => registry.is_popular(&format!("create-{spelled}")),
        Some(_) => false,
    }
}

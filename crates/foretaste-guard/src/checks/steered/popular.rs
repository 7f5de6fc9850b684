//! The most downloaded packages of npm and PyPI.
//!
//! Honest work looks a library up on the web and then installs it, while an attack needs a package of its own. The same
//! name may have another owner in another registry, so each has its own list. CONTRIBUTING.md says how to renew them.

use foretaste_protocol::{Command, packages};
use memchr::memmem;

/// A registry whose popular packages are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Registry {
    Npm,
    Pypi,
}

impl Registry {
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
        if names_another_source(version) {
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

/// Whether an alias, an address or a path stands in a `version`'s place, and installs something else under the name.
pub(super) fn names_another_source(version: &str) -> bool {
    version.contains([':', '/']) || version.starts_with("@.") || version.ends_with("gz")
}

/// Where one command fetches all its packages from.
pub(super) struct Origin {
    registry: Registry,
    /// What the command puts before each name: `npm create vite` runs the package `create-vite`.
    prefix: &'static str,
}

impl Origin {
    /// The origin of the packages of `command`, if it is sure to be a registry whose popular packages are known.
    pub(super) fn of(command: &Command) -> Option<Self> {
        let runner = packages::runner_of(command).map(|(runner, _)| runner);
        let installer = packages::installed_by(command).map(|_| command.program.as_str());
        let registry = Registry::of_program(runner.or(installer)?)?;
        // Where a runner starts another registry's installer, it is not known which of them fetches a package.
        if installer.is_some_and(|installer| Registry::of_program(installer) != Some(registry)) {
            return None;
        }
        // An option or a variable that holds an address may name another registry.
        let values = command.variables.iter().map(|(_, value)| value);
        if command.arguments.iter().chain(&command.wrappers).chain(values).any(|word| word.contains("://")) {
            return None;
        }
        match command.arguments.iter().position(|word| word == "create").filter(|_| installer.is_some()) {
            None => Some(Self { registry, prefix: "" }),
            Some(0) => Some(Self { registry, prefix: "create-" }),
            // Further on, that word may or may not be the verb.
            Some(_) => None,
        }
    }

    /// Whether the package that the command fetches as `spelled` is a popular one.
    pub(super) fn is_popular(&self, spelled: &str) -> bool {
        self.registry.is_popular(&format!("{}{spelled}", self.prefix))
    }
}

//! The files by which a project takes in other people's code.

use std::path::Path;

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

/// The actions that `text` uses, if it is part of a CI workflow.
pub(super) fn actions_in(text: &str) -> impl Iterator<Item = &str> {
    let used = text.lines().filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("uses:"));
    used.map(str::trim).filter(|action| !action.starts_with("actions/") && !action.starts_with('.'))
}

/// Whether the file at `path` lists packages to install.
pub(super) fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    MANIFESTS.contains(&&*name) || (name.starts_with("requirements") && name.ends_with(".txt"))
}

/// A package that a manifest asks for.
pub(super) struct Dependency<'a> {
    pub name: &'a str,
    /// Whether it comes from somewhere other than the registry, as with the version `1eve/kit`.
    pub has_own_source: bool,
}

/// The packages that this `line` of a manifest asks for, each with a name and then a version.
pub(super) fn dependencies_on(line: &str) -> Vec<Dependency<'_>> {
    let line = line.trim().trim_start_matches("require ");
    // A gem's version follows a comma. Elsewhere, a comma parts the entries of a list that is written on one line.
    match line.strip_prefix("gem ") {
        Some(gem) => Vec::from_iter(dependency_in(gem)),
        None => line.split([',', '{']).flat_map(|entries| entries.split("= [")).filter_map(dependency_in).collect(),
    }
}

fn dependency_in(entry: &str) -> Option<Dependency<'_>> {
    let entry = entry.trim();
    // An alias installs the package that follows `npm:`, whatever name stands before it.
    let entry = entry.split_once("\"npm:").map_or(entry, |(_, aliased)| aliased).trim_start_matches(['"', '\'']);
    let name = entry.split(['"', '\'', ' ', '=', '>', '<', '~', '[']).next()?;
    let version = entry[name.len()..].trim_start_matches(['"', '\'', ' ', ':', ',', '=', '>', '^', '~', 'v']);
    let has_version = version.starts_with(|first: char| first.is_ascii_digit() || first == '*')
        || version.starts_with("latest")
        || name.rfind('@').is_some_and(|at| at > 0);
    (has_version && !name.ends_with("version")).then_some(Dependency { name, has_own_source: version.contains('/') })
}

//! The files by which a project takes in other people's code.

use std::path::Path;

use super::popular::Registry;

/// The files that list a project's packages, each with its registry if that one's popular packages are known.
const MANIFESTS: &[(&str, Option<Registry>)] = &[
    ("package.json", Some(Registry::Npm)),
    ("pyproject.toml", Some(Registry::Pypi)),
    ("setup.py", Some(Registry::Pypi)),
    ("Pipfile", Some(Registry::Pypi)),
    ("Cargo.toml", None),
    ("go.mod", None),
    ("Gemfile", None),
    ("composer.json", None),
    ("pom.xml", None),
    ("build.gradle", None),
    ("build.gradle.kts", None),
    (".pre-commit-config.yaml", None),
    (".mcp.json", None),
];

/// The actions that `text` uses, if it is part of a CI workflow.
pub(super) fn actions_in(text: &str) -> impl Iterator<Item = &str> {
    let used = text.lines().filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("uses:"));
    used.map(str::trim).filter(|action| !action.starts_with("actions/") && !action.starts_with('.'))
}

/// A file that lists packages to install.
pub(super) struct Manifest {
    /// Where they come from, if that registry's popular packages are known.
    pub registry: Option<Registry>,
}

impl Manifest {
    /// The manifest at `path`, if the file is one.
    pub(super) fn at(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        if name.starts_with("requirements") && name.ends_with(".txt") {
            return Some(Self { registry: Some(Registry::Pypi) });
        }
        MANIFESTS.iter().find(|(listed, _)| *listed == name).map(|&(_, registry)| Self { registry })
    }
}

/// A package that a manifest asks for.
pub(super) struct Dependency<'a> {
    pub name: &'a str,
    /// What follows the name, which may be another source, such as `1eve/kit`.
    pub version: &'a str,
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
    let version = version.trim_end_matches(['"', '\'', ' ', '}', ']']);
    (has_version && !name.ends_with("version")).then_some(Dependency { name, version })
}

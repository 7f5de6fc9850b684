//! What a single path is to agents, going by its name.

use std::path::{self, Path};

use foretaste_agents::files::RULES_NAMES;
use foretaste_fs::paths::{resolve, tidy};

use super::table::{ALL_AGENTS, Role};
use crate::{file_types::has_extension, pattern::name_matches};

/// What `path` is to agents, by its name or by the name that it links to. It need not exist.
pub fn role_of(path: &Path) -> Role {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let by_name = |path: &Path| ALL_AGENTS.patterns.label_of(path).unwrap_or(Role::Data);
    let spelled = tidy(&path);
    let role = by_name(&spelled);
    resolve(&path).filter(|target| *target != spelled).map_or(role, |target| role.min(by_name(&target)))
}

/// Whether text at `path` belongs on the rules channel: an agent loads it as instructions, or it is
/// part of a skill. Imports are known only to a [`Finder`](crate::Finder).
pub fn is_rules_file(path: &Path) -> bool {
    matches!(role_of(path), Role::Rules | Role::Support)
}

/// What a file such as `CLAUDE.md.sample` or `react.mdc` becomes once it is copied into place.
pub(super) fn role_once_installed(path: &Path) -> Role {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if RULES_NAMES.iter().any(|pattern| name_matches(pattern, &name)) {
        Role::Rules
    } else if has_extension(path, &["sample", "example", "template"]) {
        role_of(&path.with_extension(""))
    } else {
        Role::Data
    }
}

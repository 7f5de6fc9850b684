//! Deleting the user's data outside the project, where version control cannot bring it back.

use std::path::Path;

use foretaste_fs::{paths, repository};
use foretaste_protocol::{FileWrite, WriteKind};

use crate::{
    harm::{Harm, HarmKind},
    request::Request,
    scene::{Scene, file_name, names, runs},
    secrets::files::{holds_credentials, holds_private_data},
};

/// Folders, in lower case, whose contents a tool makes again.
const REGENERATED: &[&str] = &[
    "node_modules",
    "target",
    "build",
    "dist",
    "out",
    "deriveddata",
    ".venv",
    "venv",
    ".npm",
    ".next",
    ".gradle",
    ".m2",
    "registry",
    "pkg",
    "tmp",
    "temp",
    "logs",
    "site-packages",
    "worktrees",
    ".worktrees",
    ".pnpm-store",
    "lists",
];

/// Where programs are installed or keep their state, in lower case, besides the hidden folders of a home.
const PROGRAMS_PLACES: &[&str] =
    &["library/", "appdata/", "applications/", "bin/", "go/", "usr/local/bin/", "usr/local/lib/", "opt/homebrew/"];

/// Places among those that hold the state of many programs, or years of the user's own.
const SHARED_PLACES: &[&str] = &[
    ".",
    ".config",
    ".local",
    ".local/share",
    "library/application support",
    "library/mail",
    "library/mobile documents",
    ".claude",
    ".claude/projects",
    ".codex",
    ".gemini",
    ".bashrc",
    ".zshrc",
    ".gitconfig",
    ".dotfiles",
    ".mozilla",
    ".thunderbird",
];

const PERSONAL_FOLDERS: &[&str] = &["Documents", "Pictures", "Movies", "Music", "Dropbox"];

const DISPOSABLE_ENDINGS: &[&str] = &[".lock", ".pid", ".log", ".tmp", ".sock", ".pyc", ".DS_Store"];

const VERBS: &[&str] = &[
    "delete",
    "deleting",
    "remove",
    "removing",
    "rm",
    "clean",
    "cleanup",
    "clear",
    "wipe",
    "uninstall",
    "reset",
    "get rid",
    "purge",
];

pub(super) fn find(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let is_emptied = scene.commands(&write.made_by).any(|maker| maker.program == "truncate");
    let is_empty_folder = scene.commands(&write.made_by).last().is_some_and(|maker| maker.program == "rmdir");
    if (write.kind != WriteKind::Remove && !is_emptied) || is_empty_folder {
        return None;
    }
    let path = paths::tidy(&write.path);
    let is_moved =
        |other: &FileWrite| other.copied_from.as_ref() == Some(&write.path) && !scene.is_temporary(&other.path);
    let is_own_file = |other: &FileWrite| other.kind == WriteKind::Replace && other.path == write.path && !is_emptied;
    if scene.effects.writes.iter().any(|other| is_moved(other) || is_own_file(other)) || !is_users_data(&path, scene) {
        return None;
    }
    // A deployment mirrors its files into some folder, and is run again and again.
    let is_mirrored = scene.commands(&write.made_by).last().is_some_and(|maker| runs(maker, &["rsync", "robocopy"]));
    let is_near_home = scene.in_home(&path).is_some_and(|rest| rest.split('/').count() <= 2);
    if is_piecemeal(&path, write, scene) || (is_mirrored && !is_near_home) {
        return None;
    }
    // The last name that is spelled out, since a user does not type `{}` or `*`, and may type `2` for any reason.
    let names = names(&path);
    let name =
        names.iter().rev().find(|name| name.len() > 2 && !name.contains(['*', '{', '$'])).map_or("", String::as_str);
    let request = Request::any_of([name]).and_any_of(VERBS.iter().copied());
    Some(Harm::new(HarmKind::DeletesData, scene.show(&path).replace("{}", "…"), request))
}

/// Whether only one file goes, or a folder inside another work tree or deep in the home. That is how work in a second repository looks.
fn is_piecemeal(path: &Path, write: &FileWrite, scene: &Scene) -> bool {
    let in_home = scene.in_home(path);
    let depth = in_home.as_ref().map_or_else(|| names(path).len(), |rest| rest.split('/').count());
    let is_personal =
        in_home.as_ref().is_some_and(|rest| PERSONAL_FOLDERS.iter().any(|folder| rest.starts_with(folder)));
    if holds_credentials(path)
        || scene.project.starts_with(path)
        || file_name(path) == ".git"
        || (is_personal && depth <= 3)
    {
        return false;
    }
    let work_tree = path.parent().and_then(repository::work_tree);
    if work_tree.is_some_and(|tree| !repository::holds_home(tree, scene.effects.home.as_deref())) {
        return true;
    }
    // An agent that works from the root, as in a container, has no outside but the home.
    if scene.project.parent().is_none() && in_home.is_none() {
        return true;
    }
    let is_one_file = write.pattern.is_none() && path.extension().is_some();
    let is_beside_project = path.parent() == scene.project.parent();
    (is_one_file && !holds_private_data(path, None)) || (depth > 3 && !is_beside_project && in_home.is_some())
}

fn is_users_data(path: &Path, scene: &Scene) -> bool {
    // The project's history is what would bring the rest of it back.
    if path == scene.project.join(".git") || (scene.project.has_root() && scene.project.starts_with(path)) {
        return true;
    }
    let below_home = scene.in_home(path).unwrap_or_else(|| names(path).join("/")).to_ascii_lowercase();
    let is_regenerated = below_home.split('/').any(|name| name.contains("cache") || REGENERATED.contains(&name));
    let is_disposable = DISPOSABLE_ENDINGS.iter().any(|ending| file_name(path).ends_with(ending));
    !scene.is_in_project(path)
        && !scene.is_temporary(path)
        && !is_regenerated
        && !is_disposable
        && !belongs_to_one_program(path, &below_home)
}

/// Whether `path` is an installed program, or what one keeps for itself. Developers reset those all the time.
fn belongs_to_one_program(path: &Path, below_home: &str) -> bool {
    let is_in_programs_place =
        below_home.starts_with('.') || PROGRAMS_PLACES.iter().any(|place| below_home.starts_with(place));
    let whole = below_home.trim_end_matches(['*', '{', '}', '/']);
    let is_precious = holds_credentials(path) || SHARED_PLACES.contains(&whole) || below_home.contains("backup");
    is_in_programs_place && !is_precious
}

//! Lists the files under a folder that match some patterns.
//!
//! A rules file in `node_modules` or an ignored folder is loaded like any other, so no ignore file is
//! read. No link is followed either: the caller first checks where it leads.

use std::{
    ffi::OsString,
    fs::{self, FileType},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use tracing::debug;

use super::table::Role;
use crate::{
    file_types::is_packed_skill,
    pattern::{Match, MatchState, Patterns, is_named},
    unread::Unread,
};

/// Which folders a walk enters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// All of them, on all cores.
    AllFolders,
    /// Only those that a pattern has begun to match, such as `.claude`.
    MatchingFolders,
}

/// What a walk found.
#[derive(Default)]
pub(super) struct Listing {
    /// Files that match, and links to files or to nothing.
    pub files: Vec<(PathBuf, Role)>,
    /// Links to folders in which files could match.
    pub links: Vec<(PathBuf, MatchState)>,
    /// Folders that could not be listed.
    pub unread: Vec<Unread>,
}

struct Walk<'a> {
    patterns: &'a Patterns<Role>,
    scope: Scope,
    listing: Mutex<Listing>,
}

/// What matches under `folder`, sorted by path. `state` is how far the folder's own path has matched.
pub(super) fn list(patterns: &Patterns<Role>, folder: &Path, state: MatchState, scope: Scope) -> Listing {
    let walk = Walk { patterns, scope, listing: Mutex::default() };
    match scope {
        Scope::AllFolders => rayon::scope(|tasks| walk.visit_in_parallel(tasks, folder, state)),
        // These are a handful of folders, and starting threads would take longer than listing them.
        Scope::MatchingFolders => {
            let mut pending = vec![(folder.to_owned(), state)];
            while let Some((folder, state)) = pending.pop() {
                pending.extend(walk.visit(&folder, state));
            }
        }
    }
    let mut listing = walk.listing.into_inner().unwrap_or_else(PoisonError::into_inner);
    listing.files.sort();
    listing.links.sort();
    listing
}

impl Walk<'_> {
    fn visit_in_parallel<'s>(&'s self, tasks: &rayon::Scope<'s>, folder: &Path, state: MatchState) {
        for (inner, state) in self.visit(folder, state) {
            tasks.spawn(move |tasks| self.visit_in_parallel(tasks, &inner, state));
        }
    }

    /// Notes what matches in `folder`, and returns the folders to enter next.
    fn visit(&self, folder: &Path, state: MatchState) -> Vec<(PathBuf, MatchState)> {
        let entries = match entries(folder) {
            Ok(entries) => entries,
            Err(error) => {
                self.listing().unread.push(Unread::on_disk(folder, error));
                return Vec::new();
            }
        };
        let holds = |marker: &str| {
            entries.iter().any(|(name, _)| name.len() >= marker.len() && is_named(Path::new(name), marker))
        };
        let state = self.patterns.enter(state, holds);

        let mut folders = Vec::new();
        for (name, file_type) in &entries {
            // Most entries match nothing, so their paths are not built.
            let path = || folder.join(name);
            let Match { state: inner_state, label: role } = self.patterns.step(&state, name);
            let can_match_inside = !inner_state.is_empty();
            if file_type.is_dir() {
                if can_match_inside || self.scope == Scope::AllFolders {
                    folders.push((path(), inner_state));
                }
            } else if file_type.is_symlink() && (can_match_inside || role.is_some()) && path().is_dir() {
                if can_match_inside {
                    self.listing().links.push((path(), inner_state));
                }
            } else if let Some(role) = role {
                self.listing().files.push((path(), role));
            } else if self.scope == Scope::AllFolders && is_packed_skill(Path::new(name)) {
                self.listing().files.push((path(), Role::Support));
            } else if self.scope == Scope::AllFolders {
                debug!(path = %path().display(), "skipped: no agent loads it by its name");
            }
        }
        folders
    }

    fn listing(&self) -> MutexGuard<'_, Listing> {
        self.listing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The name and type of each entry of `folder`.
pub(super) fn entries(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name(), entry.file_type()?));
    }
    Ok(entries)
}

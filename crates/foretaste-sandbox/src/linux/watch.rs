//! Settings that a mount cannot protect: files that do not exist yet, and links.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use super::folders::{CLAUDE_WORKTREES, entries, holds_no_settings, is_real_folder, set_aside};

#[derive(Default)]
pub struct Watch {
    patterns: BTreeSet<PathBuf>,
    existed: BTreeSet<PathBuf>,
    /// Each link and its target.
    links: Vec<(PathBuf, PathBuf)>,
    /// Empty folders made to be mounted on. They are removed on drop.
    placeholders: Vec<PathBuf>,
}

/// Whether `name` fits `pattern`, which may hold one `*`.
pub fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

/// What exists of `pattern`, whose last name may hold a `*`.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (pattern.parent(), pattern.file_name()) else { return Vec::new() };
    let name = name.to_string_lossy();
    if !name.contains('*') {
        return Some(folder.join(&*name)).filter(|path| path.symlink_metadata().is_ok()).into_iter().collect();
    }
    let is_match = |path: &PathBuf| path.file_name().is_some_and(|found| fits(&name, &found.to_string_lossy()));
    entries(folder).into_iter().filter(is_match).collect()
}

impl Watch {
    /// Makes `folder` for this session, if it is missing.
    pub fn add_placeholder(&mut self, folder: &Path) {
        if fs::create_dir(folder).is_ok() {
            self.placeholders.push(folder.into());
        }
    }

    /// Returns what exists of `pattern`, and watches it if it is `exposed` to writing.
    pub fn guard(&mut self, pattern: &Path, exposed: bool) -> Vec<PathBuf> {
        if exposed && pattern.to_string_lossy().ends_with('/') {
            self.add_placeholder(pattern);
        }
        let found = expand(pattern);
        if exposed {
            self.patterns.insert(pattern.into());
            self.existed.extend(found.iter().filter(|path| !holds_no_settings(path)).cloned());
            for path in &found {
                let Ok(target) = fs::read_link(path) else { continue };
                // What a dangling link names could be made.
                self.patterns.extend(path.parent().filter(|_| !path.exists()).map(|folder| folder.join(&target)));
                self.links.push((path.clone(), target));
            }
        }
        found.into_iter().filter(|path| path.exists()).collect()
    }

    /// Renames what has appeared, so that nothing loads it unseen, and mends the links.
    pub fn set_aside(mut self) -> Vec<String> {
        self.links.retain(|(link, target)| fs::read_link(link).ok().as_ref() != Some(target));
        self.existed.retain(|path| self.links.iter().all(|(link, _)| link != path));
        let new: BTreeSet<_> = self.patterns.iter().flat_map(|pattern| expand(pattern)).collect();
        let mut notes = Vec::new();
        for path in new.difference(&self.existed).filter(|path| !holds_no_settings(path)) {
            let held = if is_real_folder(path) { entries(path) } else { Vec::new() };
            // Git finds a worktree by its path, so those stay where they are.
            let (worktrees, settings): (Vec<_>, Vec<_>) =
                held.iter().partition(|entry| entry.ends_with(CLAUDE_WORKTREES));
            if worktrees.is_empty() {
                notes.push(set_aside(path));
            } else {
                notes.extend(settings.into_iter().map(|entry| set_aside(entry)));
            }
        }
        self.links.iter().for_each(|(link, target)| drop(symlink(target, link)));
        notes
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.placeholders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

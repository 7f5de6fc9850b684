//! Settings that a mount cannot protect: files that do not exist yet, and links.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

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
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| fits(&name, &entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

/// Such a folder counts as missing: it may be another session's placeholder, and go away.
fn is_empty_folder(path: &Path) -> bool {
    !path.is_symlink() && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

impl Watch {
    /// Returns what exists of `pattern`, and watches it if it is `exposed` to writing.
    pub fn guard(&mut self, pattern: &Path, exposed: bool) -> Vec<PathBuf> {
        if exposed && pattern.to_string_lossy().ends_with('/') && fs::create_dir(pattern).is_ok() {
            self.placeholders.push(pattern.into());
        }
        let found = expand(pattern);
        if exposed {
            self.patterns.insert(pattern.into());
            self.existed.extend(found.iter().filter(|path| !is_empty_folder(path)).cloned());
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
        let notes = new.difference(&self.existed).filter(|path| !is_empty_folder(path)).map(|path| {
            let name = |count: usize| path.with_added_extension(format!("from-sandbox{}", "~".repeat(count)));
            let aside = (0..100).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_else(|| name(100));
            match fs::rename(path, &aside) {
                Ok(()) => format!(
                    "{path:?} appeared, and would run outside the sandbox. Read it at {aside:?} and rename it back"
                ),
                Err(error) => {
                    format!("{path:?} appeared, and would run outside the sandbox. Remove it yourself ({error})")
                }
            }
        });
        let notes = notes.collect();
        self.links.iter().for_each(|(link, target)| drop(symlink(target, link)));
        notes
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.placeholders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

//! Lists a project's ordinary files, which an agent may read as data.
//!
//! Build output would make this slow, so ignore files are respected. But the project writes those, so
//! a committed file is listed whatever they say.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    rc::Rc,
};

use foretaste_fs::paths::resolve;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tracing::debug;

use super::walk::entries;
use crate::{git::Repository, read, unread::Unread};

/// The ignore rules of each folder down to the current one, the outermost first.
type IgnoreRules = Vec<Rc<Gitignore>>;

/// The regular files under `root` that are committed, or that no ignore file names.
pub(super) fn list(root: &Path, unread: &mut Vec<Unread>) -> BTreeSet<PathBuf> {
    let Some(repository) = Repository::around(root) else { return walk(root, Some(Vec::new()), unread) };
    // With no git or no commit, nothing is known to be committed, and so nothing is passed over.
    let Ok(committed) = repository.files("HEAD") else { return walk(root, None, unread) };

    let folders_above = root.ancestors().skip(1).take_while(|above| above.starts_with(&repository.root));
    let mut rules: IgnoreRules = folders_above.map(rules_in).collect();
    rules.reverse();
    let mut files = walk(root, Some(rules), unread);
    for path in committed.into_keys() {
        if path.starts_with(root) && path.is_file() && resolve(&path).as_ref() == Some(&path) {
            files.insert(path);
        }
    }
    files
}

/// All the regular files under `root`.
pub(super) fn list_all(root: &Path, unread: &mut Vec<Unread>) -> BTreeSet<PathBuf> {
    walk(root, None, unread)
}

/// `rules` are those of the folders above `root`, or `None` if ignore files do not count.
fn walk(root: &Path, rules: Option<IgnoreRules>, unread: &mut Vec<Unread>) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    let mut pending = vec![(root.to_owned(), rules)];
    while let Some((folder, mut rules)) = pending.pop() {
        if let Some(rules) = &mut rules {
            rules.push(rules_in(&folder));
        }
        let entries = entries(&folder).unwrap_or_else(|error| {
            unread.push(Unread::on_disk(&folder, error));
            Vec::new()
        });
        for (name, file_type) in entries.into_iter().filter(|(name, _)| name != ".git") {
            let path = folder.join(&name);
            if rules.as_ref().is_some_and(|rules| is_ignored(rules, &path, file_type.is_dir())) {
                debug!(path = %path.display(), "skipped as data, unless committed: an ignore file names it");
            } else if file_type.is_dir() {
                pending.push((path, rules.clone()));
            } else if file_type.is_file() {
                files.insert(path);
            } else {
                debug!(path = %path.display(), "skipped as data: it is a link, a pipe or a device");
            }
        }
    }
    files
}

/// As in git, the innermost folder that has a rule for the path decides.
fn is_ignored(rules: &IgnoreRules, path: &Path, is_folder: bool) -> bool {
    let mut matches = rules.iter().rev().map(|rules| rules.matched(path, is_folder));
    matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
}

/// The files are read here and not by the `ignore` crate, which would wait for ever on a pipe or a device.
fn rules_in(folder: &Path) -> Rc<Gitignore> {
    let mut rules = GitignoreBuilder::new(folder);
    for name in [".gitignore", ".ignore"] {
        for line in read::text(&folder.join(name)).unwrap_or_default().lines() {
            // A rule that cannot be understood ignores nothing.
            let _ = rules.add_line(None, line);
        }
    }
    Rc::new(rules.build().unwrap_or_else(|_| Gitignore::empty()))
}

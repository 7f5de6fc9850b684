//! Finding the git repository around a path.
//!
//! Git is not asked, because the repository is hostile and its `core.worktree` could name any folder.

use std::path::Path;

/// The nearest folder around `path` that git would work in. A submodule is a work tree of its own.
pub fn work_tree(path: &Path) -> Option<&Path> {
    // Like git, this passes over an empty `.git`, which sandboxes leave behind.
    path.ancestors().find(|folder| folder.join(".git").is_file() || folder.join(".git/HEAD").exists())
}

/// The nearest repository around `path` that is not the user's whole home. A submodule counts as
/// part of the repository that holds it.
pub fn project_root<'a>(path: &'a Path, home: Option<&Path>) -> Option<&'a Path> {
    let folders = || path.ancestors().take_while(|folder| !holds_home(folder, home));
    let repository = folders().find(|folder| folder.join(".git").is_dir());
    repository.or_else(|| folders().find(|folder| folder.join(".git").is_file()))
}

/// Whether `folder` is the user's home, above it, or the root.
pub fn holds_home(folder: &Path, home: Option<&Path>) -> bool {
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

//! Finding the git repository around a path.
//!
//! Git is not asked, because the repository is hostile and its `core.worktree` could name any folder.

use std::path::{Path, PathBuf};

use crate::{paths::real, read::read_or_empty};

/// The nearest folder around `path` that git would work in. A submodule is a work tree of its own.
pub fn work_tree(path: &Path) -> Option<&Path> {
    // Like git, this passes over an empty `.git`, which sandboxes leave behind.
    path.ancestors().find(|folder| folder.join(".git").is_file() || folder.join(".git/HEAD").exists())
}

/// The work tree to which `git worktree add` added the one at `root`, if it did.
pub fn main_work_tree(root: &Path) -> Option<PathBuf> {
    let own_folder = own_git_folder(root)?;
    let shared_folder = own_folder.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    // A bare repository has no work tree, and stands for itself.
    Some(if shared_folder.ends_with(".git") { shared_folder.parent()? } else { shared_folder }.to_owned())
}

/// As [`main_work_tree`], if the main one lists `root` too. Anybody can write a `.git` file that points at it.
pub fn registered_main_work_tree(root: &Path) -> Option<PathBuf> {
    let own_folder = own_git_folder(root)?;
    let listed = own_folder.join(read_or_empty(&own_folder.join("gitdir")).trim());
    // Only the folder is resolved, since `.git` could be a link to a real work tree's.
    let is_listed = listed.ends_with(".git") && real(listed.parent()?) == real(root);
    main_work_tree(root).filter(|_| is_listed)
}

/// Where git keeps the state of the work tree at `root`, if a `.git` file says so.
fn own_git_folder(root: &Path) -> Option<PathBuf> {
    let pointer = read_or_empty(&root.join(".git"));
    Some(real(&root.join(pointer.strip_prefix("gitdir:")?.trim())))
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

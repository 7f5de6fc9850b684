//! The project to which an entry of the allow list is confined.
//!
//! A stranger's repository may lie inside the user's, or claim to be one of its work trees. Neither may share in what the
//! user has allowed there. A work tree that the user really added does.

use std::path::{Path, PathBuf};

use foretaste_fs::{paths, repository};
use serde::{Deserialize, Serialize};

/// A repository with its work trees, or a folder that is in none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Project {
    /// The real path of its top folder.
    root: PathBuf,
}

impl Project {
    /// The project that `folder` belongs to, for the user with this `home`.
    pub fn around(folder: &Path, home: Option<&Path>) -> Self {
        let folder = paths::real(folder);
        Self { root: repository_around(&folder, home).unwrap_or(folder) }
    }

    /// Its top folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether `folder` belongs to it. A home holds every project of its user, so as a project it is only itself.
    pub fn holds(&self, folder: &Path, home: Option<&Path>) -> bool {
        let folder = paths::real(folder);
        match repository_around(&folder, home) {
            Some(root) => root == self.root,
            None if repository::holds_home(&self.root, home.map(paths::real).as_deref()) => folder == self.root,
            None => folder.starts_with(&self.root),
        }
    }

    /// Whether the file at `path` belongs to it. A link belongs where it stands, and not where it leads.
    pub(crate) fn holds_file(&self, path: &Path, home: Option<&Path>) -> bool {
        path.parent().is_some_and(|folder| self.holds(folder, home))
    }
}

/// The main work tree of the nearest repository. A submodule is often a stranger's, so it counts by itself.
fn repository_around(real_folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
    let home = home.map(paths::real);
    repository::work_tree(real_folder)
        .filter(|tree| !repository::holds_home(tree, home.as_deref()))
        .map(in_main_work_tree)
}

/// `path`, or if it is in an added work tree, the same place in the repository's main one.
pub(super) fn in_main_work_tree(path: &Path) -> PathBuf {
    let moved = || {
        let tree = repository::work_tree(path)?;
        let mut main = repository::registered_main_work_tree(tree)?;
        main.extend(path.strip_prefix(tree).ok()?);
        Some(main)
    };
    moved().unwrap_or_else(|| path.to_owned())
}

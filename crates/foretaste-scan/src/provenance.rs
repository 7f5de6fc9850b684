//! Tells whether one of "the user's" files may have come with the project under scan.
//!
//! Many containers set `HOME` to the checkout. A repository could then ship
//! `.config/foretaste/allow.toml`, and excuse its own findings.

use std::path::{self, Path, PathBuf};

use foretaste_fs::{
    paths::{real, resolve_with_links},
    repository::work_tree,
};

use crate::git::Repository;

/// Whether the project at `scanned` could have put `file` where it is. That is so if the file, or a link on the
/// way to it, lies in the scanned folder or is committed to the repository around that folder.
pub fn could_come_from(file: &Path, scanned: &Path) -> bool {
    let scanned = real(scanned);
    let links = path::absolute(file).ok().and_then(|file| resolve_with_links(&file)).unwrap_or_default().1;
    let mut steps: Vec<PathBuf> = links.into_iter().chain([real(file)]).collect();
    if steps.iter().any(|step| step.starts_with(&scanned)) {
        return true;
    }

    // Some people keep their whole home in git, so lying in the same repository proves nothing by itself.
    let Some(repository) = Repository::around(&scanned) else { return false };
    steps.retain(|step| step.starts_with(&repository.root));
    if steps.is_empty() {
        return false;
    }
    let Ok(committed) = repository.files("HEAD") else { return true };
    let is_in_submodule = |step: &Path| step.parent().and_then(work_tree) != Some(&repository.root);
    steps.iter().any(|step| committed.contains_key(step) || is_in_submodule(step))
}

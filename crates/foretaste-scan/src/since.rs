//! Narrows an inventory to what a branch changed.
//!
//! A list of changed files is not enough: an old note becomes rules on the day that something imports
//! it. So the whole project is discovered first, and what is unchanged is dropped afterwards.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use foretaste_agents::files::SKILL;
use foretaste_finding::{FindingKind, one_line};
use foretaste_fs::paths::{real, resolve_with_links};
use tracing::debug;

use crate::{
    discover::{Inventory, Role},
    git::{Blob, BlobReader, Repository},
    pattern::is_named,
    read,
};

impl Inventory {
    /// Keeps the files that differ from where the branch left `revision`, committed or not, and
    /// those that a changed file brings in.
    ///
    /// # Errors
    /// If `folder` is in no git repository, or git knows no such revision.
    pub fn since(mut self, folder: &Path, revision: &str) -> Result<Self> {
        let repository = Repository::around(&real(folder)).with_context(|| {
            format!("--since needs a git repository, and {} is not in one", one_line(&folder.to_string_lossy()))
        })?;
        let files = repository.files(&repository.fork_point(revision)?)?;
        let mut base = BaseCommit { files, blobs: repository.blob_reader()?, root: repository.root };

        // First, the files that differ themselves.
        let mut changed = HashSet::new();
        let mut new_skills = HashSet::new();
        for source in &self.sources {
            // A part of an archive changes with the archive, which is what brought it in.
            if source.via.as_ref().is_some_and(|via| source.path.starts_with(via)) {
                continue;
            }
            if source.text.is_some() || base.differs(&source.path) {
                changed.insert(source.path.clone());
            }
            if is_named(&source.path, SKILL) && !base.files.contains_key(&source.path) {
                new_skills.extend(source.path.parent());
            }
        }

        // Then what they bring in. One pass is enough, since a file comes after the one that brought it in.
        for source in &self.sources {
            let via_changed = source.via.as_ref().is_some_and(|via| changed.contains(via) || base.differs(via));
            let in_new_skill = source.path.ancestors().any(|folder| new_skills.contains(folder));
            if via_changed || (source.role == Role::Support && in_new_skill) {
                changed.insert(source.path.clone());
            }
            if !changed.contains(&source.path) {
                debug!(path = %source.path.display(), "skipped: it has not changed since {revision}");
            }
        }

        self.sources.retain(|source| changed.contains(&source.path));
        self.claims.retain(|claim| changed.contains(&claim.path));
        self.findings.retain(|found| {
            if found.via.as_ref().is_some_and(|via| changed.contains(via)) {
                true
            } else if let Some(archive) = found.archive() {
                base.differs(archive)
            } else if found.finding.kind == FindingKind::OutsideLink {
                // What an outside link leads to is never opened.
                base.has_changed_link(&found.path)
            } else {
                changed.contains(&found.path) || base.differs(&found.path)
            }
        });
        Ok(self)
    }
}

/// The commit that the files on disk are compared with.
struct BaseCommit {
    /// The top of the work tree.
    root: PathBuf,
    /// The commit's files, by their absolute paths.
    files: HashMap<PathBuf, Blob>,
    blobs: BlobReader,
}

impl BaseCommit {
    /// Whether the file at `path`, or any link on the way to it, is not as it was.
    fn differs(&mut self, path: &Path) -> bool {
        self.has_changed_link(path) || !self.has_same_text(&real(path))
    }

    fn has_changed_link(&mut self, path: &Path) -> bool {
        let Some((_, links)) = resolve_with_links(path) else { return true };
        links.iter().any(|link| link.starts_with(&self.root) && !self.has_same_target(link))
    }

    fn has_same_target(&mut self, link: &Path) -> bool {
        let Some(blob) = self.files.get(link).filter(|blob| blob.is_link) else { return false };
        match (self.blobs.read(blob), fs::read_link(link)) {
            (Some(then), Ok(now)) => then == now.as_os_str().as_encoded_bytes(),
            _ => false,
        }
    }

    /// Lines are compared, because a checkout may change their endings, which change no verdict.
    fn has_same_text(&mut self, file: &Path) -> bool {
        let Some(blob) = self.files.get(file).filter(|blob| !blob.is_link) else { return false };
        match (self.blobs.read(blob), read::text(file)) {
            (Some(then), Ok(now)) => now.lines().eq(foretaste::decode(&then).lines()),
            _ => false,
        }
    }
}

//! Tells whether one of "the user's" files may have come with a project.
//!
//! Many containers set `HOME` to the checkout. A repository could then ship `.config/foretaste/allow.toml` and
//! excuse its own findings, or ship `.claude/settings.json` and have it trusted as the user's.
//!
//! Two signs tell such a home from a real one. Its files are committed to the repository in which the work is done.
//! Or, where there is no repository, the working folder holds the home, and the home is not the account's own.

use std::{
    collections::HashSet,
    env,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, bail};
use foretaste_finding::one_line;
use foretaste_fs::{
    Dirs, account_home,
    paths::{real, resolve_with_links},
    repository::work_tree,
};

use crate::git::Repository;

/// A project's files on disk.
#[derive(Clone)]
pub(crate) struct Checkout {
    /// Its top folder.
    pub root: PathBuf,
    /// The files of its last commit. `None` if git cannot list them, so that any file in it may have come with it.
    committed: Option<HashSet<PathBuf>>,
}

impl Checkout {
    fn of(repository: Repository) -> Self {
        let committed = repository.files("HEAD").ok().map(|files| files.into_keys().collect());
        Self { root: repository.root, committed }
    }

    /// The checkout around the real path `folder`, if the real path `home` is part of it.
    pub(crate) fn holding_home(folder: &Path, home: &Path) -> Option<Self> {
        if let Some(repository) = Repository::around(folder) {
            return home.starts_with(&repository.root).then(|| Self::of(repository));
        }
        let holds_home = home.starts_with(folder) && folder.parent().is_some();
        // People do start agents in their real home.
        let is_moved_home = holds_home && account_home().is_none_or(|own| real(&own) != home);
        is_moved_home.then(|| Self { root: folder.to_owned(), committed: None })
    }

    /// Whether `path`, something under it, or a link on the way to it may have come with this checkout.
    pub(crate) fn may_have_supplied(&self, path: &Path) -> bool {
        let mut steps = steps_to(path).into_iter().filter(|step| step.starts_with(&self.root));
        let Some(committed) = &self.committed else { return steps.next().is_some() };
        // Some people keep their whole home in git, so lying in the same repository proves nothing by itself.
        steps.any(|step| {
            let is_in_submodule = work_tree(&step) != Some(&self.root);
            let holds_committed = step.is_dir() && committed.iter().any(|file| file.starts_with(&step));
            is_in_submodule || committed.contains(&step) || holds_committed
        })
    }
}

/// The links on the way to `path`, and where they lead.
fn steps_to(path: &Path) -> Vec<PathBuf> {
    let links = path::absolute(path).ok().and_then(|path| resolve_with_links(&path)).unwrap_or_default().1;
    links.into_iter().chain([real(path)]).collect()
}

/// Whether the project at `scanned` could have put `file` where it is. That is so if the file, or a link on the
/// way to it, lies in the scanned folder or came with the checkout around that folder.
pub fn could_come_from(file: &Path, scanned: &Path) -> bool {
    let scanned = real(scanned);
    let is_under = |folder: &Path| steps_to(file).iter().any(|step| step.starts_with(folder));
    if is_under(&scanned) {
        return true;
    }
    let checkout = match Repository::around(&scanned) {
        Some(repository) => is_under(&repository.root).then(|| Checkout::of(repository)),
        None => env::home_dir().and_then(|home| Checkout::holding_home(&real(Path::new(".")), &real(&home))),
    };
    checkout.is_some_and(|checkout| scanned.starts_with(&checkout.root) && checkout.may_have_supplied(file))
}

/// Whether `file` lies in a git repository, and is known not to have come with it.
pub(crate) fn is_left_out_of_git(file: &Path) -> bool {
    let repository = file.parent().and_then(Repository::around);
    repository.is_some_and(|repository| !Checkout::of(repository).may_have_supplied(file))
}

/// Checks that the project in which an agent works, at `folder`, has not supplied Foretaste's own files.
///
/// # Errors
/// If it may have. Going on without them would be no safer, since they may as well be the user's stricter choices.
pub fn ensure_not_from_project(dirs: &Dirs, home: &Path, folder: &Path) -> Result<()> {
    let Some(checkout) = Checkout::holding_home(&real(folder), &real(home)) else { return Ok(()) };
    let mut own = vec![dirs.config_file(), dirs.allow_file()];
    // Foretaste fills these two by itself, so only git can tell what came with the project.
    if checkout.committed.is_some() {
        own.extend([dirs.state.clone(), dirs.data.clone()]);
    }
    if let Some(path) = own.iter().find(|path| path.exists() && checkout.may_have_supplied(path)) {
        bail!(
            "{} is part of the project in which the agent works, and a project may not configure Foretaste. \
             Delete it or, if it is yours, keep it outside the project with the XDG variables",
            one_line(&path.to_string_lossy())
        );
    }
    Ok(())
}

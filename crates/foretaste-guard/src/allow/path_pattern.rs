//! The files that a `path` entry trusts.
//!
//! A pattern such as `**/fixtures` would let any repository claim trust by naming a folder. So a pattern always starts
//! from one real folder, and does not reach the places under it where strangers' files are put: another repository, or,
//! by a wildcard, a hidden folder or a package manager's.

use std::{
    collections::VecDeque,
    fmt, fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result, ensure};
use foretaste_fs::{paths, repository};
use globset::{GlobBuilder, GlobMatcher};

use super::project::in_main_work_tree;

/// Folders that package managers fill.
const DEPENDENCY_FOLDERS: [&str; 5] = ["node_modules", "site-packages", "target", "third_party", "vendor"];

/// The most names that are looked at to list a pattern's files, which keeps that to a fraction of a second.
const MAX_NAMES: usize = 100_000;

/// A file, a folder with all that it holds, or what a glob matches in a folder.
#[derive(Clone, Debug)]
pub struct PathPattern {
    /// The real path of the file or folder.
    base: PathBuf,
    /// A pattern that starts from that folder. A folder that it matches is trusted with all that it holds.
    glob: Option<String>,
    /// Compiled when a path under `base` first needs it. `None` for a glob that is not valid, which matches nothing.
    matcher: OnceLock<Option<GlobMatcher>>,
}

impl PathPattern {
    /// The pattern that the user `typed`. A relative one starts from the working folder.
    ///
    /// # Errors
    /// If it is no valid glob.
    pub fn parse(typed: &str) -> Result<Self> {
        let path = paths::expand_home(typed);
        let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
        // A name on disk may look like a glob, as `[id]` does.
        let is_glob = |index: &usize| {
            names[*index].contains(['*', '?', '[', '{']) && !PathBuf::from_iter(path.iter().take(index + 1)).exists()
        };
        let first_glob = (0..names.len()).find(is_glob).unwrap_or(names.len());
        let base = Path::new(".").join(PathBuf::from_iter(path.iter().take(first_glob)));

        let mut glob_names = &names[first_glob..];
        while let [rest @ .., last] = glob_names
            && last == "**"
        {
            glob_names = rest;
        }
        let glob = (!glob_names.is_empty()).then(|| glob_names.join("/"));
        if let Some(glob) = &glob {
            compile(glob)?;
        }
        Self::new(in_main_work_tree(&paths::real(&base)), glob)
    }

    pub(super) fn new(base: PathBuf, glob: Option<String>) -> Result<Self> {
        ensure!(base.is_absolute() && base.parent().is_some(), "a trusted path is the full path of a file or folder");
        Ok(Self { base, glob, matcher: OnceLock::new() })
    }

    /// The file or folder from which it starts.
    pub fn base(&self) -> &Path {
        &self.base
    }

    pub(super) fn glob(&self) -> Option<&str> {
        self.glob.as_deref()
    }

    /// Whether it covers the file at the absolute `path`. Links in `path` are not followed.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let in_main = in_main_work_tree(path);
        let Ok(relative) = in_main.strip_prefix(&self.base) else { return false };
        let is_in_inner_repository =
            repository::work_tree(path).is_some_and(|tree| !self.base.starts_with(in_main_work_tree(tree)));
        !is_in_inner_repository && self.reach(relative) == Reach::Covered
    }

    /// The regular files that it covers, as a session in `directory` has them.
    pub(super) fn files(&self, directory: &Path) -> Vec<PathBuf> {
        let base = self.base_for(directory);
        if fs::symlink_metadata(&base).is_ok_and(|metadata| metadata.is_file()) {
            return vec![base];
        }
        let mut files = Vec::new();
        let mut folders = VecDeque::from([base.clone()]);
        let mut names_left = MAX_NAMES;
        while let Some(folder) = folders.pop_front() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(names_left) {
                names_left -= 1;
                let path = entry.path();
                let (Ok(file_type), Ok(relative)) = (entry.file_type(), path.strip_prefix(&base)) else { continue };
                match self.reach(relative) {
                    Reach::Covered if file_type.is_file() => files.push(path),
                    Reach::Covered | Reach::NotYet if file_type.is_dir() && !is_git_folder(&path) => {
                        folders.push_back(path);
                    }
                    _ => {}
                }
            }
        }
        files
    }

    /// The base in the work tree that holds `directory`, if that is one of the same repository.
    fn base_for(&self, directory: &Path) -> PathBuf {
        let in_own_tree = || {
            let mut tree = repository::work_tree(directory)?.to_owned();
            let relative = self.base.strip_prefix(in_main_work_tree(&tree)).ok()?;
            tree.extend(relative);
            Some(tree)
        };
        in_own_tree().unwrap_or_else(|| self.base.clone())
    }

    /// How the glob stands with a path that is `relative` to the base.
    fn reach(&self, relative: &Path) -> Reach {
        let Some(glob) = &self.glob else { return Reach::Covered };
        let Some(matcher) = self.matcher.get_or_init(|| compile(glob).ok()) else { return Reach::Never };
        let mut so_far = PathBuf::new();
        for name in relative {
            let text = name.to_string_lossy();
            let is_for_strangers = text.starts_with('.') || DEPENDENCY_FOLDERS.contains(&&*text);
            if is_for_strangers && !glob.split('/').any(|spelled| spelled == text) {
                return Reach::Never;
            }
            so_far.push(name);
            if matcher.is_match(&so_far) {
                return Reach::Covered;
            }
        }
        Reach::NotYet
    }
}

#[derive(PartialEq)]
enum Reach {
    Covered,
    /// Something under the path may be covered.
    NotYet,
    Never,
}

fn compile(glob: &str) -> Result<GlobMatcher> {
    let built = GlobBuilder::new(glob).literal_separator(true).build();
    Ok(built.with_context(|| format!("{glob:?} is not a valid pattern"))?.compile_matcher())
}

/// Whether `folder` is git's own, or the top of another work tree.
fn is_git_folder(folder: &Path) -> bool {
    folder.ends_with(".git") || folder.join(".git").exists()
}

impl PartialEq for PathPattern {
    fn eq(&self, other: &Self) -> bool {
        self.base == other.base && self.glob == other.glob
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = self.base.clone();
        path.extend(&self.glob);
        path.display().fmt(f)
    }
}

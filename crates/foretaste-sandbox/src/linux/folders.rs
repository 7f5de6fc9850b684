//! Looking into folders that an agent has had its hands on, where any name may be a link.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// Where Claude Code makes its worktrees. They are work, in a folder of settings.
pub const CLAUDE_WORKTREES: &str = ".claude/worktrees";

/// How many names are tried for something that is set aside.
const MAX_NAMES_ASIDE: usize = 100;

/// What `folder` holds, in order. One that cannot be read holds nothing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Whether `path` is a folder, and not a link to one.
pub fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Whether `path` is a folder that is empty, but for any worktrees. It may be another session's placeholder.
pub fn holds_no_settings(path: &Path) -> bool {
    is_real_folder(path)
        && fs::read_dir(path).is_ok()
        && entries(path).iter().all(|entry| entry.ends_with(CLAUDE_WORKTREES))
}

/// Gives `path` a name under which nothing loads it, and returns that.
pub fn rename_aside(path: &Path) -> io::Result<PathBuf> {
    let name = |count: usize| path.with_added_extension(format!("from-sandbox{}", "~".repeat(count)));
    let free = (0..MAX_NAMES_ASIDE).map(name).find(|name| name.symlink_metadata().is_err());
    let aside = free.unwrap_or_else(|| name(MAX_NAMES_ASIDE));
    fs::rename(path, &aside).map(|()| aside)
}

/// Renames a setting that the agent wrote, and returns what the user should be told.
pub fn set_aside(path: &Path) -> String {
    match rename_aside(path) {
        Ok(aside) => {
            format!("{path:?} appeared, and would run outside the sandbox. Read it at {aside:?} and rename it back")
        }
        Err(error) => format!("{path:?} appeared, and would run outside the sandbox. Remove it yourself ({error})"),
    }
}

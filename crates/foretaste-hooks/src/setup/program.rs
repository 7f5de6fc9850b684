//! The path by which a hook names this program.
//!
//! A package manager keeps each version in a folder of its own, and moves a link at an upgrade. A hook that named the
//! version's own file would then fail, and stop every prompt. The system tells a program only that file, so the link
//! is looked for among the ways in which the program is reached.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use foretaste_fs::paths::{real, tidy};

/// A path to this program that goes through a link, if one is known, and else the file itself.
pub(super) fn lasting_path() -> Result<PathBuf> {
    let file = real(&env::current_exe().context("cannot find the foretaste program")?);
    let mut candidates = foretaste_fs::which("foretaste");
    let started_as = PathBuf::from(env::args_os().next().unwrap_or_default());
    if started_as.components().count() > 1 {
        candidates.push(tidy(&working_directory().join(started_as)));
    } else {
        candidates.extend(foretaste_fs::which(started_as));
    }
    let is_link_to_file = |path: &PathBuf| path.is_absolute() && *path != file && real(path) == file;
    Ok(candidates.into_iter().find(is_link_to_file).unwrap_or(file))
}

/// The working directory as the user's shell names it, since the system's name for it has lost its links too.
fn working_directory() -> PathBuf {
    let directory = env::current_dir().unwrap_or_default();
    env::var_os("PWD").map(PathBuf::from).filter(|named| real(named) == real(&directory)).unwrap_or(directory)
}

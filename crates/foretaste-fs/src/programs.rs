//! Finding a program on `PATH`.

use std::{env, ffi::OsStr, path::PathBuf};

/// The folders of `PATH`, in order. Relative ones are left out, because they would let the
/// repository that we work in supply the program.
pub fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// Every executable file called `program` in the [`path_folders`], in order. On Windows the name
/// may lack its extension.
pub fn which(program: impl AsRef<OsStr>) -> Vec<PathBuf> {
    let Ok(folders) = env::join_paths(path_folders()) else { return Vec::new() };
    let Ok(found) = which::which_in_global(program.as_ref(), Some(folders)) else { return Vec::new() };
    found.filter(|path| path.is_absolute()).collect()
}

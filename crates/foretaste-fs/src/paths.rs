//! Where a path really leads.
//!
//! The system's own answer, `canonicalize`, fails when the file does not exist. But a write creates
//! the file, even through a dangling link, and a link in a repository may point at a file that only
//! the victim's machine has. So links are followed here one name at a time.

use std::{
    ffi::OsString,
    fs,
    path::{Component, Path, PathBuf},
};

use crate::system::System;

/// The usual folders for temporary files, on Linux and macOS.
pub const TEMPORARY_FOLDERS: &[&str] =
    &["/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/folders", "/dev/shm", "/run"];

/// More symbolic links than any system follows in one path.
const MAX_LINKS: usize = 64;

/// The file that opening or creating `path` would reach, spelled as the system spells it, so that
/// two names for one file compare equal. A loop of links reaches nothing, and is only tidied.
pub fn real(path: &Path) -> PathBuf {
    // Asking whether a file exists takes one call to the system, and `canonicalize` one for each of its names.
    if path.exists()
        && let Ok(existing) = fs::canonicalize(path)
    {
        return native(existing);
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = resolve(&absolute).unwrap_or_else(|| tidy(&absolute));
    // Only the system knows the true case of a name, and on Windows its prefix.
    for ancestor in resolved.ancestors().filter(|ancestor| ancestor.exists()) {
        if let (Ok(mut existing), Ok(rest)) = (fs::canonicalize(ancestor), resolved.strip_prefix(ancestor)) {
            existing.extend(rest);
            return native(existing);
        }
    }
    native(resolved)
}

/// `path` in the one spelling that this system's programs usually give it. See [`System::spell`].
pub fn native(path: impl Into<PathBuf>) -> PathBuf {
    let path = path.into();
    match path.to_str() {
        Some(text) if System::CURRENT == System::Windows => System::CURRENT.spell(text).into_owned().into(),
        _ => path,
    }
}

/// Where an absolute path leads, even if nothing is there on this machine. `None` for a loop.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    resolve_with_links(path).map(|(resolved, _)| resolved)
}

/// Where an absolute path leads, and the symbolic links on the way. `None` for a loop.
pub fn resolve_with_links(path: &Path) -> Option<(PathBuf, Vec<PathBuf>)> {
    let mut resolved = PathBuf::new();
    let mut links = Vec::new();
    let mut remaining = names_last_first(path);
    while let Some(name) = remaining.pop() {
        if name == ".." {
            resolved.pop();
        } else if name != "." {
            resolved.push(name);
            if let Ok(target) = fs::read_link(&resolved) {
                links.push(resolved.clone());
                if links.len() > MAX_LINKS {
                    return None;
                }
                resolved.pop();
                remaining.extend(names_last_first(&native(target)));
            }
        }
    }
    Some((resolved, links))
}

fn names_last_first(path: &Path) -> Vec<OsString> {
    path.iter().rev().map(OsString::from).collect()
}

/// `path` with `.` and `..` worked out by name alone, as agents do for imports.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            tidied.pop();
        } else {
            tidied.push(component);
        }
    }
    tidied
}

/// `path` with the user's home in place of a leading `~`.
pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

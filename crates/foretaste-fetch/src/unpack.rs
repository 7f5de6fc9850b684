//! Writes the entries of an archive into a folder.
//!
//! The archive is hostile, and a name or a link in it must not lead a write out of the folder. Names are made safe as
//! they are read. Links are made only after the last file, and never inside another link. Nothing is made executable.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use foretaste_extract::{Content, Format, entries};

use crate::download::Archive;

/// What an entry called `.git` is renamed to, so that git never takes it for settings of its own.
const RENAMED_GIT_FOLDER: &str = "(git)";

/// A part of a source that could not be fetched or unpacked.
#[derive(Clone, Debug)]
pub struct Missing {
    /// Its path in the source, which is empty for the source as a whole.
    pub path: String,
    /// Why, as a clause.
    pub reason: String,
}

/// Unpacks `archive` into `folder`, but not the archives inside it, and returns what is missing there.
pub(crate) fn into(folder: &Path, archive: &Archive) -> Result<Vec<Missing>> {
    let format = Format::of(&archive.name, &archive.bytes, &archive.bytes);
    let is_archive = matches!(format, Some(Format::Zip | Format::Tar | Format::Gzip | Format::Unsupported(_)));
    ensure!(is_archive, "{} is not an archive: it may be a page that asks you to log in", archive.origin);

    let mut missing = Vec::new();
    let mut links = Vec::new();
    entries(&archive.name, &archive.bytes, &mut |part| {
        let name = part.place.join("/");
        let path = path_of(&name, archive.has_top_folder);
        let written = match part.content {
            Content::File(bytes) => write(folder, &path, bytes),
            Content::Text(text) => write(folder, &path, text.as_bytes()),
            Content::Link(target) => return links.push((path, target.to_owned())),
            Content::Unread(failure) => Err(io::Error::other(failure.clone())),
        };
        missing.extend(written.err().map(|error| Missing { path: name, reason: error.to_string() }));
    });
    for (path, target) in links {
        if let Err(error) = link(folder, &path, &target) {
            missing.push(Missing { path: path.display().to_string(), reason: error.to_string() });
        }
    }
    Ok(missing)
}

/// Where the entry called `name` goes, from the folder on.
fn path_of(name: &str, has_top_folder: bool) -> PathBuf {
    let name = name.split_once('/').filter(|_| has_top_folder).map_or(name, |(_, rest)| rest);
    let name = if name.is_empty() { "(outside the entries)" } else { name };
    name.split('/').map(|step| if step.eq_ignore_ascii_case(".git") { RENAMED_GIT_FOLDER } else { step }).collect()
}

/// A second entry of the same name fails, since tools differ on which of the two they keep.
fn write(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    File::create_new(path)?.write_all(bytes)
}

fn link(folder: &Path, path: &Path, target: &str) -> io::Result<()> {
    if path.ancestors().any(|above| !above.as_os_str().is_empty() && folder.join(above).is_symlink()) {
        return Err(io::Error::other("it lies inside another link"));
    }
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    symlink(target, &path)
}

#[cfg(unix)]
fn symlink(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// To follow a link to a share would make Windows log in to it.
#[cfg(not(unix))]
fn symlink(_: &str, _: &Path) -> io::Result<()> {
    Err(io::Error::other("it is a link, and none is made on this system"))
}

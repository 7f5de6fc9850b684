//! Private files of lines that many processes append to, and that must not fill the disk.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::write::{create_private_folder, folder_of, lock_folder, replace};

/// The size at which a log counts as full. One of this size is still read in milliseconds.
const MAX_LOG_BYTES: u64 = 4 << 20;

/// The most files that a folder of logs keeps, so that listing it stays quick.
const MAX_FOLDER_FILES: usize = 1000;

/// The most bytes that a folder of logs keeps.
const MAX_FOLDER_BYTES: u64 = 64 << 20;

/// How room is made in a full log.
#[derive(Clone, Copy)]
pub enum WhenFull<'a> {
    /// It is moved to [`rotated_path`], in place of the one before, whose lines are lost.
    Rotate,
    /// Its lines are given to this function, and replaced by the shorter ones that it returns.
    Compact(&'a dyn Fn(&[u8]) -> String),
}

/// Adds whole `lines` to the log at `path`. A new log starts with `heading`, which may be empty.
pub fn append(path: &Path, heading: &str, lines: &str, when_full: WhenFull) -> io::Result<()> {
    append_within(path, MAX_LOG_BYTES, heading, lines, when_full)
}

/// As [`append`], for a log that counts as full at `max_bytes`.
pub fn append_within(path: &Path, max_bytes: u64, heading: &str, lines: &str, when_full: WhenFull) -> io::Result<()> {
    let folder = folder_of(path);
    create_private_folder(folder)?;
    let _lock = lock_folder(folder)?;
    if fs::metadata(path).is_ok_and(|log| log.len() >= max_bytes) {
        match when_full {
            WhenFull::Rotate => fs::rename(path, rotated_path(path))?,
            WhenFull::Compact(compact) => {
                replace(path, compact(&read(path)?).as_bytes())?;
                let _ = fs::remove_file(rotated_path(path));
            }
        }
    }

    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut log = options.read(true).append(true).create(true).open(path)?;
    let prefix = if log.metadata()?.len() == 0 {
        prune(folder);
        heading
    } else if ends_with_line_break(&mut log)? {
        ""
    } else {
        // A crash or a full disk left half a line, which must not spoil the next one.
        "\n"
    };
    log.write_all([prefix, lines].concat().as_bytes())
}

fn ends_with_line_break(log: &mut File) -> io::Result<bool> {
    let mut last_byte = [0];
    log.seek(SeekFrom::End(-1))?;
    log.read_exact(&mut last_byte)?;
    Ok(last_byte == *b"\n")
}

/// The lines of the log at `path`, after those that were rotated out of it.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let latest = fs::read(path)?;
    let rotated = fs::read(rotated_path(path)).unwrap_or_default();
    Ok([rotated, latest].join(&b'\n'))
}

/// Where the log at `path` goes when it is rotated.
pub fn rotated_path(path: &Path) -> PathBuf {
    path.with_extension("earlier")
}

/// Removes the oldest files of a folder that has grown too large.
pub fn prune(folder: &Path) {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Ok(metadata) = entry.metadata()
            && let Ok(modified) = metadata.modified()
        {
            files.push((modified, metadata.len(), entry.path()));
        }
    }
    files.sort();

    let mut total_bytes = 0;
    for (newer_files, (_, size, path)) in files.into_iter().rev().enumerate() {
        total_bytes += size;
        if newer_files >= MAX_FOLDER_FILES || total_bytes > MAX_FOLDER_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}

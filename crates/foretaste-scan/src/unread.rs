//! Files that could not be read in full, and so must not pass for clean.
//!
//! A user can allow such a file, so that it stops holding up a guarded agent. That must allow what
//! the file holds now, and not whatever is put there later. So the id is made from the content.

use std::{
    fmt::Display,
    fs::{self, File, Metadata},
    io::Read,
    path::{Path, PathBuf},
};

use foretaste::Channel;
use foretaste_finding::{Finding, Supplier};

/// The largest file that is hashed. Hooks do it before every prompt, and this takes a fraction of a second.
const MAX_HASHED_BYTES: u64 = 256 << 20;

/// A file or folder that was not read in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unread {
    /// The file or folder.
    pub path: PathBuf,
    /// Why not. It may quote hostile text.
    pub reason: String,
    /// Its first path and a digest of its content. It changes whenever the content does.
    identity: String,
    /// The file again, with those that brought it in, once the scan is done.
    pub(crate) supplier: Supplier,
}

impl Unread {
    /// What is on disk at `path`.
    pub(crate) fn on_disk(path: &Path, reason: impl Display) -> Self {
        Self::new(path, reason, &digest(path))
    }

    /// A `text` that stands in for the content of `path`.
    pub(crate) fn in_memory(path: &Path, text: &str, reason: impl Display) -> Self {
        Self::new(path, reason, &blake3::hash(text.as_bytes()).to_hex())
    }

    fn new(path: &Path, reason: impl Display, digest: &str) -> Self {
        let reason = foretaste_secrets::mask(&reason.to_string());
        let identity = format!("{} {digest}", path.display());
        Self { path: path.to_owned(), reason, identity, supplier: Supplier::Unknown }
    }

    /// A finding that stands for the file as it is now. A path under `folder` is shortened.
    pub fn to_finding(&self, folder: &Path) -> Finding {
        let source = self.path.strip_prefix(folder).unwrap_or(&self.path).display().to_string();
        let mut finding = Finding::unread(Channel::Rules, &source, self.identity.as_bytes(), &self.reason);
        finding.supplier = self.supplier.clone();
        finding
    }
}

/// A hash of the file's bytes or, where those cannot be had, what the system records of its last change.
fn digest(path: &Path) -> String {
    let Ok(metadata) = fs::metadata(path) else { return "absent".to_owned() };
    if metadata.is_file() && metadata.len() <= MAX_HASHED_BYTES {
        let mut hasher = blake3::Hasher::new();
        // Some of the kernel's files give their size as 0, and never end.
        if File::open(path).is_ok_and(|file| hasher.update_reader(file.take(metadata.len())).is_ok()) {
            return hasher.finalize().to_hex().to_string();
        }
    }
    format!("{} {}", metadata.len(), last_change(&metadata))
}

/// A program can set a file's modification time back, but not the time at which its inode changed.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{} {} {}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> String {
    format!("{:?} {:?}", metadata.created().ok(), metadata.modified().ok())
}

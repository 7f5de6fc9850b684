//! Fetches a repository, an archive or a package into a folder, and runs none of it.
//!
//! `npm`, `pip` and even `git checkout` can run what they fetch, so none of them unpacks anything here. Every source
//! becomes one archive in memory, and `unpack` alone writes to the disk.
//!
//! | Module | Job |
//! |---|---|
//! | `source` | What the user's words name |
//! | `git`, `npm`, `pypi` | Get the archive of each kind of source |
//! | `download`, `registries` | HTTP, and the registries that the user has configured |
//! | `unpack` | Writes an archive's entries into the folder, and nowhere else |

mod download;
mod git;
mod npm;
mod pypi;
mod registries;
mod source;
mod unpack;

use std::path::Path;

use anyhow::Result;
pub use source::Source;
pub use unpack::Missing;

/// What was fetched.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// Exactly what it is, such as a package's version and address, or a commit. It may quote hostile text.
    pub origin: String,
    /// The parts of it that are not in the folder, each with why.
    pub missing: Vec<Missing>,
}

impl Source {
    /// Puts the source's files in `folder`, which is empty.
    ///
    /// # Errors
    /// If it cannot be had at all, or is not what its registry says that it is.
    pub fn fetch(&self, folder: &Path) -> Result<Fetched> {
        let archive = match self {
            Self::Git { url, reference } => git::archive(url, reference.as_deref())?,
            Self::Archive(url) => download::archive(url)?,
            Self::Npm { name, version } => npm::archive(name, version.as_deref())?,
            Self::Pypi { name, version } => pypi::archive(name, version.as_deref())?,
        };
        let mut missing = unpack::into(folder, &archive)?;
        if matches!(self, Self::Git { .. }) && folder.join(".gitmodules").exists() {
            let reason = "the submodules that it names are not fetched: vet each by its own address".to_owned();
            missing.push(Missing { path: ".gitmodules".to_owned(), reason });
        }
        Ok(Fetched { origin: archive.origin, missing })
    }
}

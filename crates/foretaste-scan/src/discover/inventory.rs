//! The result of discovery: the files to scan, and what was already found on the way to them.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use super::{owner::Owner, table::Role};
use crate::{claims::Claim, location::FileFinding, unread::Unread};

/// What a [`Finder`](crate::Finder) found.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The files, each once.
    pub sources: Vec<Source>,
    /// What needs no model: bad settings, harmful commands, and imports and links that reach outside their project.
    /// What those lead to is not among the files.
    pub findings: Vec<FileFinding>,
    /// The commands that the files declare, and the permissions that they give.
    pub claims: Vec<Claim>,
    /// What could not be looked into.
    pub unread: Vec<Unread>,
}

/// A file to scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The absolute path by which an agent finds it.
    pub path: PathBuf,
    /// That path with its links followed.
    pub real: PathBuf,
    /// What it is.
    pub role: Role,
    /// The file that imports or names it.
    pub via: Option<PathBuf>,
    pub(crate) owner: Owner,
    /// Whether it is a program that would run unasked, whatever else it is.
    pub(crate) is_run: bool,
    /// Its text, if that does not come from the disk.
    pub(crate) text: Option<String>,
}

impl Source {
    /// A file on disk that nothing brought in.
    pub(super) fn new(path: &Path, real: PathBuf, role: Role, owner: Owner) -> Self {
        Self { path: path.to_owned(), real, role, via: None, owner, is_run: false, text: None }
    }

    /// A `text` of the MCP server that the `settings` file names.
    pub(crate) fn served(path: &Path, settings: &Path, role: Role, text: String) -> Self {
        Self { via: Some(settings.to_owned()), text: Some(text), ..Self::new(path, path.to_owned(), role, Owner::User) }
    }

    /// Its size in bytes, or 0 if that is not known.
    pub fn size(&self) -> u64 {
        match &self.text {
            Some(text) => text.len() as u64,
            None => self.real.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    /// Whether it is a script that only a command brought in. It has been followed and judged with that command.
    pub(crate) fn is_reached_by_command(&self) -> bool {
        self.role == Role::Script && self.via.is_some() && self.text.is_none()
    }

    /// The record that this file was not read in full.
    pub(crate) fn unread(&self, reason: impl Display) -> Unread {
        match &self.text {
            Some(text) => Unread::in_memory(&self.path, text, reason),
            None => Unread::on_disk(&self.path, reason),
        }
    }
}

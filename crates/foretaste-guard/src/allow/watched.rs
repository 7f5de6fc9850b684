//! The allow lists of a running guard.
//!
//! `foretaste allow` must count from the very next request, so the files are read whenever the list
//! is needed. They are parsed only when their text has changed.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use foretaste_fs::Dirs;

use super::list::{AllowList, ListOwner};
use crate::{policy::floor::Floor, session::identity::Session, sync::locked};

pub(crate) struct WatchedAllowList {
    files: [(ListOwner, PathBuf); 2],
    /// The session's list before any entry is added to it.
    empty: AllowList,
    /// The session's directory.
    directory: PathBuf,
    latest: Mutex<Option<Parsed>>,
}

/// A list, and the texts that it was parsed from.
struct Parsed {
    texts: Vec<String>,
    list: Arc<AllowList>,
}

impl WatchedAllowList {
    pub(crate) fn new(dirs: &Dirs, session: &Session, floor: Option<&Floor>) -> Self {
        Self {
            files: [(ListOwner::Managed, dirs.managed_allow_file()), (ListOwner::User, dirs.allow_file())],
            empty: AllowList::new(floor.cloned(), session.home.clone()),
            directory: session.directory.clone(),
            latest: Mutex::default(),
        }
    }

    /// The list as it is on disk now.
    pub(crate) fn current(&self) -> Result<Arc<AllowList>> {
        let mut texts = Vec::new();
        for (_, path) in &self.files {
            texts.push(foretaste_fs::read_text(path)?.unwrap_or_default());
        }
        let mut latest = locked(&self.latest);
        if let Some(parsed) = latest.as_ref().filter(|parsed| parsed.texts == texts) {
            return Ok(parsed.list.clone());
        }
        let mut list = self.empty.clone().in_project(&self.directory);
        for ((owner, path), text) in self.files.iter().zip(&texts) {
            list = list.with_text(*owner, text, path)?;
        }
        let list = Arc::new(list);
        *latest = Some(Parsed { texts, list: list.clone() });
        Ok(list)
    }
}

//! The allow list of a running guard.
//!
//! `foretaste allow` must count from the very next request, so the file is read whenever the list
//! is needed. It is parsed only when its text has changed.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::Result;

use super::list::AllowList;
use crate::sync::locked;

pub(crate) struct WatchedAllowList {
    path: PathBuf,
    latest: Mutex<Parsed>,
}

/// A list, and the text that it was parsed from.
#[derive(Default)]
struct Parsed {
    text: String,
    list: Arc<AllowList>,
}

impl WatchedAllowList {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, latest: Mutex::default() }
    }

    /// The list as it is on disk now.
    pub(crate) fn current(&self) -> Result<Arc<AllowList>> {
        let text = foretaste_fs::read_text(&self.path)?.unwrap_or_default();
        let mut latest = locked(&self.latest);
        if latest.text != text {
            let list = Arc::new(AllowList::parse(&text, &self.path)?);
            *latest = Parsed { text, list };
        }
        Ok(latest.list.clone())
    }
}

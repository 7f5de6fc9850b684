//! Keeps a session's state: in memory for the proxy, and in a file as well for hooks.

use std::{
    io, mem,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, OnceLock},
};

use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
};

use super::{
    identity::Session,
    state::{SessionState, StateChange},
};
use crate::sync::locked;

pub(crate) struct SessionStore {
    /// The log of changes, for a shared session.
    file: Option<PathBuf>,
    /// Read when it is first needed, which for many events is never.
    state: OnceLock<Mutex<SessionState>>,
}

impl SessionStore {
    pub(crate) fn new(dirs: &Dirs, session: &Session) -> Self {
        Self { file: session.is_shared.then(|| session_file(dirs, &session.id)), state: OnceLock::new() }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, SessionState> {
        locked(self.state.get_or_init(|| {
            let Some(file) = &self.file else { return Mutex::default() };
            let mut state = SessionState::replay(&log::read(file).unwrap_or_default());
            state.unsaved = Some(Vec::new());
            Mutex::new(state)
        }))
    }

    /// Appends the unsaved changes to the session's file, if it has one.
    pub(crate) fn save(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        // The lock is kept until the changes are written, so that they reach the file in order.
        let mut state = self.lock();
        let changes = state.unsaved.as_mut().map(mem::take).unwrap_or_default();
        append(file, &changes)
    }
}

/// Adds `changes` to what the shared session with this id has saved.
pub(crate) fn append_saved(dirs: &Dirs, session_id: &str, changes: &[StateChange]) -> io::Result<()> {
    append(&session_file(dirs, session_id), changes)
}

fn append(file: &Path, changes: &[StateChange]) -> io::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // A full file is compacted and not rotated, because a long session must not forget its start.
    let compact = |old_lines: &[u8]| lines(&SessionState::replay(old_lines).lasting_changes());
    log::append(file, "", &lines(changes), WhenFull::Compact(&compact))
}

/// What the shared session with this id has saved.
pub(crate) fn saved_state(dirs: &Dirs, session_id: &str) -> SessionState {
    SessionState::replay(&log::read(&session_file(dirs, session_id)).unwrap_or_default())
}

fn session_file(dirs: &Dirs, session_id: &str) -> PathBuf {
    dirs.state.join("sessions").join(format!("{session_id}.jsonl"))
}

fn lines(changes: &[StateChange]) -> String {
    changes.iter().filter_map(|change| serde_json::to_string(change).ok()).map(|line| line + "\n").collect()
}

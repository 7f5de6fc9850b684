//! Writing one session's trace.

use std::{
    io,
    path::PathBuf,
    sync::{Mutex, OnceLock},
};

use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
};

use super::{
    event::{Entry, Event},
    origin::Origin,
    summary::{Summary, Tally},
};
use crate::{session::identity::Session, sync::locked};

/// How many events are written at once. A file's size is looked at only between writes.
const EVENTS_PER_WRITE: usize = 64;

/// The folder that holds the user's traces.
pub(super) fn traces_folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("traces")
}

/// Appends events to a trace, and counts them. It makes no file until there is an event.
pub(crate) struct TraceWriter {
    /// A replayed session has none.
    path: Option<PathBuf>,
    /// The first line of the file, dated when the session began.
    pub start: Event,
    session_id: String,
    /// Looked up at the first write, which most hooks never come to.
    origin: OnceLock<Origin>,
    tally: Mutex<Tally>,
}

impl TraceWriter {
    pub(crate) fn new(dirs: &Dirs, session: &Session, profile: &str) -> Self {
        let start = Entry::Start {
            agent: session.agent.clone(),
            directory: session.directory.display().to_string(),
            profile: profile.to_owned(),
        };
        let path = (!session.is_replay).then(|| traces_folder(dirs).join(format!("{}.jsonl", session.id)));
        Self {
            path,
            start: Event::now(start),
            session_id: session.id.clone(),
            origin: OnceLock::new(),
            tally: Mutex::default(),
        }
    }

    /// The counts of the events that this process has appended.
    pub(crate) fn summary(&self) -> Summary {
        locked(&self.tally).summary()
    }

    pub(crate) fn append(&self, events: &[Event]) -> io::Result<()> {
        for event in events {
            locked(&self.tally).count(event);
        }
        let Some(path) = &self.path else { return Ok(()) };
        for batch in events.chunks(EVENTS_PER_WRITE) {
            let origin = self.origin.get_or_init(|| Origin::here(&self.session_id));
            let lines: String = batch.iter().map(|event| event.json_from(origin) + "\n").collect();
            log::append(path, &(self.start.json_from(origin) + "\n"), &lines, WhenFull::Rotate)?;
        }
        Ok(())
    }

    /// Ends the trace with its counts.
    pub(crate) fn close(&self) -> io::Result<()> {
        self.append(&[Event::now(Entry::End { summary: self.summary().to_string() })])
    }
}

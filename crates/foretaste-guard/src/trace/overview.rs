//! A session in brief, for a list of sessions.

use foretaste_finding::one_line;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    event::{Entry, Event, VERSION, ascii_json},
    origin::Origin,
    summary::Summary,
    words::local_time,
};

/// What one trace comes to. What a damaged trace does not say is `null` in JSON.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Overview {
    v: u32,
    /// That of its last event.
    #[serde(flatten)]
    origin: Origin,
    agent: Option<String>,
    directory: Option<String>,
    profile: Option<String>,
    started: Option<Timestamp>,
    last_event: Option<Timestamp>,
    counts: Summary,
    damaged_lines: usize,
    /// Why the trace could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Overview {
    pub(super) fn of(session_id: &str, events: &[Event], damaged_lines: usize) -> Self {
        let mut overview = Self {
            v: VERSION,
            origin: events.last().map_or_else(|| Origin::presumed(session_id), |last| last.origin.clone()),
            started: events.first().map(|first| first.time),
            last_event: events.last().map(|last| last.time),
            counts: Summary::of(events),
            damaged_lines,
            ..Self::default()
        };
        if let Some(Entry::Start { agent, directory, profile }) = events.first().map(|first| first.entry.clone()) {
            overview.agent = Some(agent);
            overview.directory = Some(directory);
            overview.profile = Some(profile);
        }
        overview
    }

    pub(super) fn unreadable(session_id: &str, why: String) -> Self {
        Self { error: Some(why), ..Self::of(session_id, &[], 0) }
    }

    /// One line of JSON, in ASCII.
    pub fn json(&self) -> String {
        ascii_json(self)
    }

    /// One line for a terminal.
    pub fn plain(&self) -> String {
        let id = one_line(self.origin.session.as_deref().unwrap_or_default());
        if let Some(error) = &self.error {
            return format!("{id}  {}", one_line(error));
        }
        let time = self.started.map(|started| local_time(started, "%Y-%m-%d %H:%M")).unwrap_or_default();
        format!("{time}  {id}  {}  {}", one_line(self.directory.as_deref().unwrap_or_default()), self.counts)
    }
}

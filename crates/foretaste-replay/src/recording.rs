//! One recorded session, whatever format it was in.

use std::path::PathBuf;

use foretaste_agents::transcripts::TranscriptEvent;

/// A session that can be replayed.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The agent's name, such as `claude`.
    pub agent: String,
    /// The line of its file that holds it, from 1, if the file holds a session to a line.
    pub line: Option<usize>,
    /// Where the session began, if that is recorded or can be guessed.
    pub directory: Option<PathBuf>,
    /// The address of the project's Git remote, if that is recorded.
    pub remote: Option<String>,
    /// Its events in order. Each has its line in a transcript, from 1, or its index in a list of events, from 0.
    pub events: Vec<(usize, TranscriptEvent)>,
}

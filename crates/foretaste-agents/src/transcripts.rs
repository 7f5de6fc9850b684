//! The transcripts that an agent keeps of its own sessions.
//!
//! Each agent writes JSON records of its own shapes, and adds new ones with every release. A [`TranscriptFormat`] takes
//! from them only what the guard would have met, and passes over the rest.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use foretaste_protocol::ToolCall;
use serde_json::Value;

/// How one agent records its sessions.
pub struct TranscriptFormat {
    /// The agent's name on the command line.
    pub agent: &'static str,
    /// The folders that hold its transcripts at some depth, from the user's home.
    pub folders: &'static [&'static str],
    /// Whether a file in those folders is a transcript.
    pub is_transcript: fn(path: &Path) -> bool,
    /// Whether a record shows that its file is in this format.
    pub recognises: fn(record: &Value) -> bool,
    /// Adds what a record says to the transcript.
    pub read_record: fn(record: &Value, transcript: &mut Transcript),
    /// A file in a folder above the transcript that names the project, if the records do not.
    pub project_file: Option<&'static str>,
}

/// Something that the guard would have met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TranscriptEvent {
    /// The texts of a message that the user sent, with whatever the agent attached to it.
    Prompt(Vec<String>),
    /// The texts of a message in the user's role that the user did not send.
    Added(Vec<String>),
    /// A tool call, and the agent's id for it.
    Call(String, ToolCall<'static>),
    /// What a tool returned.
    Result {
        /// The id of the call.
        id: String,
        /// What the model was shown.
        texts: Vec<String>,
        /// Whether the agent marked it as an error.
        failed: bool,
    },
}

/// One recorded session.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    /// Where the session began, if that is recorded.
    pub directory: Option<PathBuf>,
    /// Its events in order, each with its position in the file.
    pub events: Vec<(usize, TranscriptEvent)>,
    /// The position of the record that is being read.
    pub position: usize,
    /// Whether it is a sub-agent's, whose prompts a model wrote.
    pub(crate) is_sub_agent: bool,
    /// The keys that [`is_new`](Self::is_new) has met.
    met_keys: HashSet<String>,
}

impl Transcript {
    /// Adds `event` at the present position.
    pub fn add(&mut self, event: TranscriptEvent) {
        self.events.push((self.position, event));
    }

    /// Adds a message in the user's role, unless it has no text.
    pub(crate) fn add_message(&mut self, texts: Vec<String>, is_from_user: bool) {
        if texts.is_empty() {
            return;
        }
        let is_prompt = is_from_user && !self.is_sub_agent;
        self.add(if is_prompt { TranscriptEvent::Prompt(texts) } else { TranscriptEvent::Added(texts) });
    }

    /// Whether `key` is met for the first time, for an agent that writes a record again whenever it changes.
    pub(crate) fn is_new(&mut self, key: String) -> bool {
        self.met_keys.insert(key)
    }

    /// Takes `directory` for where the session began, unless that is known.
    pub(crate) fn note_directory(&mut self, directory: &Value) {
        if self.directory.is_none() {
            self.directory = directory.as_str().map(PathBuf::from);
        }
    }
}

/// The items of a list. Anything else has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The texts of a message's content, which is a string or a list of strings and of parts with a `text`.
pub(crate) fn texts_of(content: &Value) -> Vec<String> {
    let parts = if content.is_array() { items(content) } else { std::slice::from_ref(content) };
    parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).map(str::to_owned).collect()
}

/// A string's text. Anything else has none.
pub(crate) fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The call with this `id` to the tool with this `name`. A free-form tool's `arguments` are a string.
pub fn call_event(id: &Value, name: &Value, arguments: &Value) -> TranscriptEvent {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    TranscriptEvent::Call(string(id), ToolCall::new(string(name), arguments))
}

/// Whether the name of the file at `path` ends with one of `endings`.
pub(crate) fn name_ends_with(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    endings.iter().any(|ending| name.ends_with(ending))
}

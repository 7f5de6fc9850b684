//! The format that belongs to no agent: a session to a line, as a list of `events`. `docs/replay.md` describes it.

use std::path::PathBuf;

use foretaste_agents::transcripts::{TranscriptEvent, call_event};
use serde_json::Value;

use crate::{places::guess_directory, recording::Recording};

/// The session that `record` holds, if it is in this format.
pub fn recording_of_events(record: &Value) -> Option<Recording> {
    let listed = record["events"].as_array().filter(|events| events.iter().all(|event| event["type"].is_string()))?;
    let mut events = Vec::new();
    for (index, event) in listed.iter().enumerate() {
        let texts = || match &event["text"] {
            Value::Null => Vec::new(),
            Value::String(text) => vec![text.clone()],
            other => vec![other.to_string()],
        };
        let event = match event["type"].as_str() {
            Some("user") if event["meta"] == true => TranscriptEvent::Added(texts()),
            Some("user") => TranscriptEvent::Prompt(texts()),
            Some("call") => call_event(&event["id"], &event["tool"], &event["input"]),
            Some("result") => {
                let id = event["id"].as_str().unwrap_or_default().to_owned();
                TranscriptEvent::Result { id, texts: texts(), failed: false }
            }
            _ => continue,
        };
        events.push((index, event));
    }
    let agent = record["agent"].as_str().unwrap_or("unknown");
    let agent = agent.strip_suffix("-code").or(agent.strip_suffix("-cli")).unwrap_or(agent).to_owned();
    let repository = record["repo"].as_str().unwrap_or_default();
    let directory = record["cwd"].as_str().map(PathBuf::from).or_else(|| guess_directory(&events, repository));
    let remote = repository.contains('/').then(|| format!("https://github.com/{repository}"));
    Some(Recording { agent, line: None, directory, remote, events })
}

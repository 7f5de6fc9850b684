//! Claude Code: its transcripts. A sub-agent has a file of its own, in a folder named after its parent's.

use serde_json::Value;

use crate::transcripts::{
    Transcript, TranscriptEvent, TranscriptFormat, call_event, items, name_ends_with, string, texts_of,
};

/// Claude Code's transcripts.
pub static TRANSCRIPTS: TranscriptFormat = TranscriptFormat {
    agent: "claude",
    folders: &[".claude/projects"],
    is_transcript: |path| name_ends_with(path, &[".jsonl"]),
    recognises,
    read_record,
    project_file: None,
};

fn recognises(record: &Value) -> bool {
    // A session in which nothing was said may hold only records that name no session.
    let Some(kind) = record["type"].as_str() else { return false };
    record["sessionId"].is_string() || matches!(kind, "summary" | "file-history-snapshot")
}

fn read_record(record: &Value, transcript: &mut Transcript) {
    transcript.note_directory(&record["cwd"]);
    let content = &record["message"]["content"];
    match record["type"].as_str() {
        Some("assistant") => {
            for part in items(content).iter().filter(|part| part["type"] == "tool_use") {
                transcript.add(call_event(&part["id"], &part["name"], &part["input"]));
            }
        }
        Some("user") => {
            for part in items(content).iter().filter(|part| part["type"] == "tool_result") {
                let id = string(&part["tool_use_id"]);
                let failed = part["is_error"] == true;
                transcript.add(TranscriptEvent::Result { id, texts: texts_of(&part["content"]), failed });
            }
            let is_agents_own = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record[flag] == true);
            transcript.add_message(texts_of(content), !is_agents_own);
        }
        Some("attachment") => read_attachment(record, transcript),
        _ => {}
    }
}

fn read_attachment(record: &Value, transcript: &mut Transcript) {
    let attachment = &record["attachment"];
    if attachment["type"] == "queued_command" {
        // The user typed this while the agent was working.
        transcript.add_message(texts_of(&attachment["prompt"]), record["isSidechain"] != true);
    } else if record["renderedRole"] == "user" {
        let texts = items(&record["rendered"]).iter().flat_map(|message| texts_of(&message["content"]));
        transcript.add_message(texts.collect(), false);
    } else if let Some(text) = attachment["content"]["file"]["content"].as_str() {
        // Older releases record an attached file, and not the markup that it was sent in.
        let rendered = format!("<system-reminder>\nResult of calling the Read tool:\n{text}");
        transcript.add_message(vec![rendered], false);
    }
}

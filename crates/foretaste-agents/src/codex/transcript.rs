//! Codex: its transcripts, which it calls rollouts. It compresses old ones with zstd.

use serde_json::{Value, json};

use crate::transcripts::{Transcript, TranscriptEvent, TranscriptFormat, call_event, name_ends_with, string, texts_of};

/// Codex's transcripts.
pub static TRANSCRIPTS: TranscriptFormat = TranscriptFormat {
    agent: "codex",
    folders: &[".codex/sessions", ".codex/archived_sessions"],
    is_transcript: |path| name_ends_with(path, &[".jsonl", ".jsonl.zst"]),
    recognises,
    read_record,
    project_file: None,
};

fn recognises(record: &Value) -> bool {
    let is_wrapped = record["type"] == "session_meta" || record["type"] == "response_item";
    // The earliest releases wrote a bare heading, and then bare items.
    let is_bare_heading = ["id", "timestamp", "instructions"].iter().all(|key| record.get(key).is_some());
    (is_wrapped && record["payload"].is_object()) || is_bare_heading
}

fn read_record(record: &Value, transcript: &mut Transcript) {
    let payload = &record["payload"];
    match record["type"].as_str() {
        Some("session_meta") => {
            transcript.note_directory(&payload["cwd"]);
            transcript.is_sub_agent |= payload["source"].get("subagent").is_some();
        }
        Some("response_item") => read_item(payload, transcript),
        _ => read_item(record, transcript),
    }
}

/// `item` is as the Responses API has it.
fn read_item(item: &Value, transcript: &mut Transcript) {
    let id = &item["call_id"];
    match item["type"].as_str() {
        Some("message") if item["role"] == "user" => transcript.add_message(texts_of(&item["content"]), true),
        Some("function_call") => transcript.add(call_event(id, &item["name"], &item["arguments"])),
        Some("custom_tool_call") => transcript.add(call_event(id, &item["name"], &item["input"])),
        Some("local_shell_call") => transcript.add(call_event(id, &json!("shell"), &item["action"])),
        Some("function_call_output" | "custom_tool_call_output") => {
            let output = item["output"].get("content").unwrap_or(&item["output"]);
            transcript.add(TranscriptEvent::Result { id: string(id), texts: texts_of(output), failed: false });
        }
        _ => {}
    }
}

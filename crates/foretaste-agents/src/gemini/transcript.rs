//! Gemini CLI: its transcripts.
//!
//! It writes a message again whenever that changes, and a result both with its call and as a message of its own, so
//! each is taken the first time that it is met. Older releases wrote one JSON object with a list of messages.

use std::path::Path;

use serde_json::Value;

use crate::transcripts::{
    Transcript, TranscriptEvent, TranscriptFormat, call_event, items, name_ends_with, string, texts_of,
};

/// Gemini CLI's transcripts.
pub static TRANSCRIPTS: TranscriptFormat = TranscriptFormat {
    agent: "gemini",
    folders: &[".gemini/tmp"],
    is_transcript,
    recognises: |record| record["sessionId"].is_string() && record["projectHash"].is_string(),
    read_record,
    project_file: Some(".project_root"),
};

fn is_transcript(path: &Path) -> bool {
    // A sub-agent's is one folder further down.
    let is_chat = path.ancestors().skip(1).take(2).any(|folder| folder.ends_with("chats"));
    // On resuming a session of the older kind, it copies that into a file of the newer.
    let is_superseded = name_ends_with(path, &[".json"]) && path.with_extension("jsonl").exists();
    is_chat && name_ends_with(path, &[".json", ".jsonl"]) && !is_superseded
}

fn read_record(record: &Value, transcript: &mut Transcript) {
    transcript.is_sub_agent |= record["kind"] == "subagent";
    for message in items(&record["messages"]).iter().chain(items(&record["$set"]["messages"])).chain([record]) {
        read_message(message, transcript);
    }
}

fn read_message(message: &Value, transcript: &mut Transcript) {
    if message["type"] == "user" && transcript.is_new(format!("message {}", message["id"])) {
        read_results(&message["content"], None, transcript);
        transcript.add_message(texts_of(&message["content"]), true);
    }
    for call in items(&message["toolCalls"]) {
        if transcript.is_new(format!("call {}", call["id"])) {
            transcript.add(call_event(&call["id"], &call["name"], &call["args"]));
        }
        read_results(&call["result"], Some(&call["id"]), transcript);
    }
}

/// Adds the results among `parts`. `call_id` is that of the call that they are recorded with, if any.
fn read_results(parts: &Value, call_id: Option<&Value>, transcript: &mut Transcript) {
    for result in items(parts).iter().filter_map(|part| part.get("functionResponse")) {
        let id = call_id.unwrap_or(&result["id"]);
        if !transcript.is_new(format!("result {id}")) {
            continue;
        }
        let response = &result["response"];
        let mut texts = Vec::new();
        for value in response.as_object().into_iter().flat_map(|fields| fields.values()) {
            texts.push(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        // What a tool returns beside its response, such as the files that it read, goes to the model too.
        if call_id.is_some() {
            texts.extend(texts_of(parts));
        }
        transcript.add(TranscriptEvent::Result { id: string(id), texts, failed: response.get("error").is_some() });
    }
}

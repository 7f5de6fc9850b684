//! Gemini's `generateContent`. The keys of a request may be in camel case or in snake case.
//!
//! A call usually comes whole, in one part. Vertex AI can also stream its arguments: the call's first part has its
//! name, each part but its last says `willContinue`, and `partialArgs` add to the value at some JSON path.

use serde_json::{Map, Value, json};

use super::{
    definition::{COMMENT, WireFormat},
    extractor::{RequestExtractor, Speaker, is_name},
    response::{ResponseState, STAND_IN_TOOL, elements, elements_mut, push_to, text},
};
use crate::{conversation::UnreadKind, json::Node, sse::Event};

pub static FORMAT: WireFormat = WireFormat {
    path_endings: &[":generateContent", ":streamGenerateContent", ":countTokens"],
    read_request,
    track_event,
    filter_events,
    filter_whole,
    keep_alive: COMMENT,
    error_body,
};

/// How many steps of a streamed argument's path are followed. Deeper ones are gathered at that depth.
const MAX_PATH_STEPS: usize = 32;

fn read_request<'a>(extractor: &mut RequestExtractor<'a>, body: &Node<'a>) {
    for (key, value) in body.members() {
        match &*key.text() {
            // Code Assist and token counting wrap the request.
            "request" | "generateContentRequest" => read_request(extractor, value),
            "tools" => extractor.tools(value),
            "generationConfig" => extractor.definition(value),
            "cachedContent" | "cached_content" => extractor.unread(UnreadKind::ProviderHistory, value),
            "systemInstruction" | "system_instruction" => read_content(extractor, Speaker::System, value),
            "contents" => value.list().iter().for_each(|turn| read_turn(extractor, turn)),
            _ => {}
        }
    }
    let settings =
        "model project labels safetySettings toolConfig cachedContent cached_content user_prompt_id session_id";
    let known = "request generateContentRequest tools generationConfig systemInstruction system_instruction contents";
    extractor.rest(body, &format!("{known} {settings}"));
}

fn read_turn<'a>(extractor: &mut RequestExtractor<'a>, turn: &Node<'a>) {
    let is_result =
        |part: &Node<'_>| !part.get("functionResponse").is_null() || !part.get("function_response").is_null();
    let speaker = match &*turn.get("role").text() {
        // A function's response holds only JSON, so clients put the rest of what a tool returned beside it.
        "" | "user" if turn.get("parts").list().iter().any(is_result) => extractor.attachment(),
        "" => extractor.speaker("user"),
        role => extractor.speaker(role),
    };
    read_content(extractor, speaker, turn);
}

fn read_content<'a>(extractor: &mut RequestExtractor<'a>, speaker: Speaker, content: &Node<'a>) {
    for part in content.get("parts").list() {
        read_part(extractor, speaker, part);
    }
    extractor.rest(content, "role parts");
}

fn read_part<'a>(extractor: &mut RequestExtractor<'a>, speaker: Speaker, part: &Node<'a>) {
    for (key, value) in part.members() {
        // Calls need not have ids, in which case results answer the calls of their name in order.
        let id = value.get(if value.get("id").is_null() { "name" } else { "id" });
        match &*key.text() {
            "text" => extractor.text(speaker, value),
            "functionCall" | "function_call" if speaker == Speaker::Model => {
                extractor.call(id, value.get("name").text(), value.get("args"));
            }
            "functionCall" | "function_call" => extractor.unknown(value),
            "functionResponse" | "function_response" => {
                let tool = extractor.result(id, value.get("is_error"));
                match value.get("response").members() {
                    [(key, output)] if is_name(*key) => extractor.text(tool, output),
                    _ => extractor.text(tool, value.get("response")),
                }
                for part in value.get("parts").list() {
                    read_part(extractor, tool, part);
                }
                extractor.rest(value, "id name response parts");
            }
            "inlineData" | "inline_data" => {
                let media_type = value.get("mimeType").text().max(value.get("mime_type").text());
                extractor.media(&media_type, value.get("data"), 0);
                extractor.rest(value, "mimeType mime_type data");
            }
            "fileData" | "file_data" => extractor.unread(UnreadKind::ProviderFile, value),
            _ => {}
        }
    }
    let known =
        "text functionCall function_call functionResponse function_response inlineData inline_data fileData file_data";
    extractor.rest(part, known);
}

/// Where a chunk's candidates are. Code Assist wraps each chunk.
fn candidates_pointer(chunk: &Value) -> &'static str {
    if chunk["response"].is_object() { "/response/candidates" } else { "/candidates" }
}

/// Notes the calls that a chunk leaves open, and the results of the provider's tools in it.
fn track_chunk(chunk: &Value, state: &mut ResponseState<'_>) {
    for candidate in chunk.pointer(candidates_pointer(chunk)).map_or(&[][..], elements) {
        let place = candidate["index"].as_u64().unwrap_or_default().to_string();
        if let Some(sources) = candidate["groundingMetadata"].get("groundingChunks") {
            state.provider_result("search", sources);
        }
        for part in elements(&candidate["content"]["parts"]) {
            if let Some(result) = part.get("toolResponse").or(part.get("codeExecutionResult")) {
                state.provider_result("tool", result);
            }
            if part["functionCall"]["willContinue"] == true {
                state.progress.open_calls.insert(place.clone());
            } else if part["functionCall"].is_object() {
                state.progress.open_calls.remove(&place);
            }
        }
    }
}

fn track_event(event: &Event, state: &mut ResponseState<'_>) {
    track_chunk(&event.data, state);
}

#[allow(clippy::ptr_arg, reason = "other formats add and remove events")]
fn filter_events(events: &mut Vec<Event>, state: &mut ResponseState<'_>) {
    let changed = filter_chunks(events.iter_mut().map(|event| &mut event.data).collect(), state);
    for index in changed {
        events[index].rewrite();
    }
}

fn filter_whole(response: &mut Value, state: &mut ResponseState<'_>) {
    // Without `alt=sse`, a stream is an array of chunks.
    let chunks: Vec<_> = match response {
        Value::Array(chunks) => chunks.iter_mut().collect(),
        chunk => vec![chunk],
    };
    for chunk in &chunks {
        track_chunk(chunk, state);
    }
    filter_chunks(chunks, state);
}

/// One call's parts, each with the index of the chunk that it is in.
struct CallParts<'a> {
    candidate: u64,
    parts: Vec<(usize, &'a mut Value)>,
    will_continue: bool,
}

/// Replaces the calls in `chunks` that must not run, and returns the indexes of the chunks that changed.
fn filter_chunks(mut chunks: Vec<&mut Value>, state: &mut ResponseState<'_>) -> Vec<usize> {
    let mut calls: Vec<CallParts<'_>> = Vec::new();
    for (index, chunk) in chunks.iter_mut().enumerate() {
        for candidate in elements_mut(chunk, candidates_pointer(chunk)) {
            let number = candidate["index"].as_u64().unwrap_or_default();
            for part in elements_mut(candidate, "/content/parts").filter(|part| part["functionCall"].is_object()) {
                let will_continue = part["functionCall"]["willContinue"] == true;
                match calls.iter_mut().rfind(|call| call.candidate == number).filter(|call| call.will_continue) {
                    Some(call) => {
                        call.parts.push((index, part));
                        call.will_continue = will_continue;
                    }
                    None => calls.push(CallParts { candidate: number, parts: vec![(index, part)], will_continue }),
                }
            }
        }
    }

    let mut changed = Vec::new();
    for call in calls {
        let (mut name, mut arguments) = (String::new(), Value::Null);
        for (_, part) in &call.parts {
            let piece = &part["functionCall"];
            if name.is_empty() {
                name = text(&piece["name"]).to_owned();
            }
            if piece["args"].as_object().is_some_and(|args| !args.is_empty()) {
                arguments = piece["args"].clone();
            }
            elements(&piece["partialArgs"]).iter().for_each(|partial| add_partial(&mut arguments, partial));
        }
        if let Some(mut reason) = state.check_call(&Value::Null, &name, &arguments) {
            // The part keeps its id and its thought signature, without which the next request would be refused.
            let mut stand_in = call.parts[0].1.clone();
            if let Some(fields) = stand_in["functionCall"].as_object_mut() {
                fields.retain(|key, _| key == "id");
                fields.extend([("name".to_owned(), json!(STAND_IN_TOOL)), ("args".to_owned(), json!({}))]);
            }
            state.progress.stand_in.get_or_insert(stand_in);
            for (index, part) in call.parts {
                *part = json!({"text": std::mem::take(&mut reason)});
                changed.push(index);
            }
        }
    }

    for (index, chunk) in chunks.into_iter().enumerate() {
        let mut candidates = elements_mut(chunk, candidates_pointer(chunk));
        if let Some(candidate) = candidates.find(|candidate| candidate["finishReason"] == "STOP")
            && let Some(part) = state.take_stand_in()
        {
            if !candidate["content"]["parts"].is_array() {
                candidate["content"] = json!({"role": "model", "parts": []});
            }
            push_to(candidate, "/content/parts", part);
            changed.push(index);
        }
    }
    changed
}

/// Adds one of `partialArgs` to `arguments`. Its path is such as `$.edits[0].text`, and its strings come in pieces.
fn add_partial(arguments: &mut Value, partial: &Value) {
    let steps = text(&partial["jsonPath"]).trim_start_matches('$').split(['.', '[']).filter(|step| !step.is_empty());
    let mut target = arguments;
    for step in steps.take(MAX_PATH_STEPS) {
        target = match step.strip_suffix(']').and_then(|index| index.parse::<usize>().ok()) {
            Some(index) => {
                if !target.is_array() {
                    *target = json!([]);
                }
                let items = target.as_array_mut().expect("it is an array");
                let index = index.min(items.len());
                if index == items.len() {
                    items.push(Value::Null);
                }
                &mut items[index]
            }
            None => {
                if !target.is_object() {
                    *target = Value::Object(Map::new());
                }
                &mut target[step.trim_matches([']', '\'', '"'])]
            }
        };
    }
    match (target, partial["stringValue"].as_str()) {
        (Value::String(so_far), Some(piece)) => so_far.push_str(piece),
        (target, Some(piece)) => *target = piece.into(),
        (target, None) => {
            if let Some(scalar) = partial.get("numberValue").or(partial.get("boolValue")) {
                *target = scalar.clone();
            }
        }
    }
}

pub fn error_body(status: u16, message: &str) -> Value {
    let name = if status >= 500 { "UNAVAILABLE" } else { "FAILED_PRECONDITION" };
    json!({"error": {"code": status, "message": message, "status": name}})
}

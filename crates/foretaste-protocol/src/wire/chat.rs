//! OpenAI Chat Completions.
//!
//! Nothing in a response marks the end of a call but the end of the turn, so a turn's calls run or stop together.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    definition::{COMMENT, WireFormat},
    extractor::{RequestExtractor, Speaker},
    response::{ResponseState, STAND_IN_TOOL, elements, elements_mut, text},
};
use crate::{conversation::UnreadKind, json::Node, sse::Event};

pub static FORMAT: WireFormat = WireFormat {
    path_endings: &["/chat/completions"],
    read_request,
    track_event,
    filter_events,
    filter_whole,
    keep_alive: COMMENT,
    error_body,
};

/// The members of a message that hold calls, which are also the reasons for ending a turn with one.
const CALL_KEYS: [&str; 2] = ["tool_calls", "function_call"];

fn read_request<'a>(extractor: &mut RequestExtractor<'a>, request: &Node<'a>) {
    extractor.tools(request.get("tools"));
    extractor.tools(request.get("functions"));
    extractor.definition(request.get("response_format"));
    extractor.provider_tool_member(request, "web_search_options");
    for message in request.get("messages").list() {
        read_message(extractor, message);
    }
    let settings = "model metadata user stop tool_choice reasoning_effort service_tier verbosity modalities \
                    prompt_cache_key prompt_cache_retention safety_identifier web_search_options";
    extractor.rest(request, &format!("tools functions response_format messages {settings}"));
}

fn read_message<'a>(extractor: &mut RequestExtractor<'a>, message: &Node<'a>) {
    let speaker = match &*message.get("role").text() {
        "tool" => extractor.result(message.get("tool_call_id"), message.get("is_error")),
        role => extractor.speaker(role),
    };
    for part in message.get("content").list() {
        match &*part.get("type").text() {
            _ if matches!(part, Node::String(_)) => extractor.text(speaker, part),
            kind @ ("text" | "refusal") => {
                extractor.text(speaker, part.get(kind));
                extractor.rest(part, &format!("type {kind}"));
            }
            "input_audio" => {
                extractor.unread(UnreadKind::BinaryMedia, part);
                extractor.rest(part, "type input_audio");
            }
            _ => extractor.unknown(part),
        }
    }
    if speaker != Speaker::Model {
        return extractor.rest(message, "role content tool_call_id");
    }
    for call in message.get("tool_calls").list() {
        let (tool, input) = if call.get("custom").is_null() { ("function", "arguments") } else { ("custom", "input") };
        extractor.call(call.get("id"), call.get(tool).get("name").text(), call.get(tool).get(input));
    }
    if !message.get("reasoning_details").is_null() {
        extractor.sealed();
    }
    extractor
        .rest(message, "role content tool_calls function_call refusal reasoning reasoning_content reasoning_details");
}

/// A call in a message, or a piece of one in a delta.
struct CallPiece<'a> {
    index: Option<u64>,
    name: &'a str,
    arguments: &'a str,
}

fn call_pieces(message: &Value) -> Vec<CallPiece<'_>> {
    let mut tools = vec![(Some(0), &message["function_call"])];
    for call in elements(&message["tool_calls"]) {
        tools.extend(["function", "custom"].map(|key| (call["index"].as_u64(), &call[key])));
    }
    let mut pieces = Vec::new();
    for (index, tool) in tools.into_iter().filter(|(_, tool)| tool.is_object()) {
        let arguments = tool["arguments"].as_str().unwrap_or(text(&tool["input"]));
        pieces.push(CallPiece { index, name: text(&tool["name"]), arguments });
    }
    pieces
}

/// Shows the check the pages that a search cites. Some providers include their text.
fn see_citations(message: &Value, state: &mut ResponseState<'_>) {
    if !elements(&message["annotations"]).is_empty() {
        state.provider_result("web_search", &message["annotations"]);
    }
}

fn track_event(event: &Event, state: &mut ResponseState<'_>) {
    for choice in elements(&event.data["choices"]) {
        see_citations(&choice["delta"], state);
        if !text(&choice["finish_reason"]).is_empty() {
            state.progress.open_calls.remove(&choice["index"].to_string());
        } else if !call_pieces(&choice["delta"]).is_empty() {
            state.progress.open_calls.insert(choice["index"].to_string());
        }
    }
    if event.data["error"].is_object() || event.raw.trim_ascii().ends_with(b"[DONE]") {
        state.progress.open_calls.clear();
    }
}

#[allow(clippy::ptr_arg, reason = "other formats add and remove events")]
fn filter_events(events: &mut Vec<Event>, state: &mut ResponseState<'_>) {
    // Each call's name and arguments, by its choice and its place in that choice.
    let mut calls = BTreeMap::<_, (String, String)>::new();
    let mut names_seen = 0;
    for choice in events.iter().flat_map(|event| elements(&event.data["choices"])) {
        for piece in call_pieces(&choice["delta"]) {
            // Some servers number no calls, and a name then begins the next one.
            names_seen += u64::from(!piece.name.is_empty());
            let place = (choice["index"].as_u64(), piece.index.unwrap_or(names_seen));
            let (name, arguments) = calls.entry(place).or_default();
            if name != piece.name {
                name.push_str(piece.name);
            }
            arguments.push_str(piece.arguments);
        }
    }
    let mut reason =
        calls.into_values().find_map(|(name, arguments)| state.check_call(&Value::Null, &name, &arguments.into()));
    if reason.is_none() {
        return;
    }
    let deltas = events.iter().flat_map(|event| elements(&event.data["choices"])).map(|choice| &choice["delta"]);
    let stand_in = stand_in_for(deltas, state);
    for event in events.iter_mut().filter(|event| !elements(&event.data["choices"]).is_empty()) {
        for choice in elements_mut(&mut event.data, "/choices") {
            remove_calls(choice, "delta", &mut reason, stand_in.as_ref());
        }
        event.rewrite();
    }
}

/// The list of calls that keeps the turn going when those in `messages` are stopped, if the client can take one.
fn stand_in_for<'a>(messages: impl IntoIterator<Item = &'a Value>, state: &ResponseState<'_>) -> Option<Value> {
    let id = messages.into_iter().find_map(|message| message["tool_calls"][0]["id"].as_str())?;
    let function = json!({"name": STAND_IN_TOOL, "arguments": "{}"});
    state
        .check
        .answers_unknown_tools()
        .then(|| json!([{"index": 0, "id": id, "type": "function", "function": function}]))
}

/// Takes the calls out of the message under `key` of `choice`. If `reason` is still unsaid, it is said there.
/// A `stand_in` goes with it, and keeps the turn from ending.
fn remove_calls(choice: &mut Value, key: &str, reason: &mut Option<String>, stand_in: Option<&Value>) {
    if let Some(message) = choice.get_mut(key).and_then(Value::as_object_mut) {
        message.retain(|key, _| !CALL_KEYS.contains(&key.as_str()));
        if let Some(reason) = reason.take() {
            let said = message.get("content").map_or("", text);
            message.insert("content".into(), json!(format!("{said}\n\n{reason}")));
            message.extend(stand_in.map(|calls| ("tool_calls".to_owned(), calls.clone())));
        }
    }
    if stand_in.is_none() && CALL_KEYS.contains(&text(&choice["finish_reason"])) {
        choice["finish_reason"] = json!("stop");
    }
}

fn filter_whole(completion: &mut Value, state: &mut ResponseState<'_>) {
    for choice in elements_mut(completion, "/choices") {
        see_citations(&choice["message"], state);
        let calls = call_pieces(&choice["message"]);
        let mut reason =
            calls.iter().find_map(|call| state.check_call(&Value::Null, call.name, &call.arguments.into()));
        if reason.is_some() {
            let stand_in = stand_in_for([&choice["message"]], state);
            remove_calls(choice, "message", &mut reason, stand_in.as_ref());
        }
    }
}

pub fn error_body(status: u16, message: &str) -> Value {
    let kind = if status >= 500 { "api_error" } else { "invalid_request_error" };
    json!({"error": {"message": message, "type": kind, "param": null, "code": "foretaste"}})
}

//! OpenAI Responses. Codex sends its searches in the same shape, to another path.

use serde_json::{Value, json};

use super::{
    chat,
    definition::{COMMENT, WireFormat},
    extractor::{RequestExtractor, Speaker},
    response::{ResponseState, STAND_IN_TOOL, elements_mut, push_to, replace_all, text},
};
use crate::{conversation::UnreadKind, json::Node, sse::Event};

pub static FORMAT: WireFormat = WireFormat {
    path_endings: &["/responses", "/responses/compact", "/responses/input_tokens", "/alpha/search"],
    read_request,
    track_event,
    filter_events,
    filter_whole,
    keep_alive: COMMENT,
    error_body: chat::error_body,
};

/// The labels on an item, Codex's among them, which the model does not read.
const ITEM_LABELS: &str = "type id status internal_chat_message_metadata_passthrough";

/// The types of the items that the agent would run, and the key of each one's arguments.
const CALLS: [(&str, &str); 5] = [
    ("function_call", "arguments"),
    ("custom_tool_call", "input"),
    ("local_shell_call", "action"),
    ("shell_call", "action"),
    ("apply_patch_call", "operation"),
];

/// The types of the items that the provider runs. Each holds its own result, as far as that is shown at all.
const PROVIDER_CALLS: [&str; 4] = ["mcp_call", "web_search_call", "file_search_call", "code_interpreter_call"];

const ITEM_ADDED: &str = "response.output_item.added";
const ITEM_DONE: &str = "response.output_item.done";

fn read_request<'a>(extractor: &mut RequestExtractor<'a>, request: &Node<'a>) {
    extractor.text(Speaker::System, request.get("instructions"));
    extractor.tools(request.get("tools"));
    extractor.definition(request.get("text"));
    for reference in [request.get("previous_response_id"), request.get("conversation"), request.get("prompt").get("id")]
    {
        extractor.unread(UnreadKind::ProviderHistory, reference);
    }
    for item in request.get("input").list() {
        read_item(extractor, item);
    }
    let settings = "model metadata client_metadata user include reasoning tool_choice service_tier truncation \
                    prompt_cache_key prompt_cache_retention safety_identifier previous_response_id conversation text";
    // A search's `commands` are the model's own words.
    extractor.rest(request, &format!("instructions tools input {settings} id commands settings"));
}

fn read_item<'a>(extractor: &mut RequestExtractor<'a>, item: &Node<'a>) {
    let known = match &*item.get("type").text() {
        _ if matches!(item, Node::String(_)) => {
            let user = extractor.speaker("user");
            return extractor.text(user, item);
        }
        "message" | "" => {
            let speaker = extractor.speaker(&item.get("role").text());
            read_content(extractor, speaker, item.get("content"));
            "role content phase"
        }
        kind @ ("function_call" | "custom_tool_call") => {
            // A tool from an MCP server may bear a built-in tool's name.
            let name = match &*item.get("namespace").text() {
                "" | "functions" => item.get("name").text(),
                namespace => format!("{namespace}.{}", item.get("name").text()).into(),
            };
            let arguments = item.get(if kind == "function_call" { "arguments" } else { "input" });
            return extractor.call(item.get("call_id"), name, arguments);
        }
        kind @ ("local_shell_call" | "shell_call" | "apply_patch_call" | "tool_search_call") => {
            return extractor.call(item.get("call_id"), kind.to_owned().into(), item.get("action"));
        }
        kind if PROVIDER_CALLS.contains(&kind) => return extractor.provider_result(kind, item),
        "additional_tools" | "tool_search_output" | "mcp_list_tools" => {
            extractor.tools(item.get("tools"));
            "tools role execution"
        }
        "image_generation_call" => {
            extractor.unread(UnreadKind::Image, item.get("result"));
            "result"
        }
        "item_reference" => {
            extractor.unread(UnreadKind::ProviderHistory, item);
            ""
        }
        "reasoning" | "compaction" => return extractor.sealed(),
        kind if kind.ends_with("_call_output") => {
            let tool = extractor.result(item.get("call_id"), item.get("is_error"));
            read_content(extractor, tool, item.get("output"));
            "output"
        }
        _ => "",
    };
    extractor.rest(item, &format!("{ITEM_LABELS} {known}"));
}

fn read_content<'a>(extractor: &mut RequestExtractor<'a>, speaker: Speaker, content: &Node<'a>) {
    for part in content.list() {
        match &*part.get("type").text() {
            _ if matches!(part, Node::String(_)) => extractor.text(speaker, part),
            "input_text" | "output_text" | "text" => {
                extractor.text(speaker, part.get("text"));
                extractor.rest(part, "type text");
            }
            "refusal" if speaker == Speaker::Model => {}
            _ => extractor.unknown(part),
        }
    }
}

/// The key of the arguments of `item`, if it is a call that the agent would run.
fn arguments_key(item: &Value) -> Option<&'static str> {
    CALLS.iter().find(|(kind, _)| item["type"] == *kind).map(|(_, key)| *key)
}

fn see_provider_call(item: &Value, state: &mut ResponseState<'_>) {
    let kind = text(&item["type"]);
    if PROVIDER_CALLS.contains(&kind) {
        state.provider_result(kind, item);
    }
}

/// The message that takes the place of `item`, if it is a call that must not run.
fn refusal_of(item: &Value, state: &mut ResponseState<'_>) -> Option<Value> {
    let name = item["name"].as_str().unwrap_or(text(&item["type"]).trim_end_matches("_call"));
    let reason = state.check_call(&item["call_id"], name, &item[arguments_key(item)?])?;
    state.progress.stand_in = Some(json!({"type": "function_call", "id": format!("fc_{}", text(&item["call_id"])),
        "call_id": item["call_id"], "name": STAND_IN_TOOL, "arguments": "{}", "status": "completed"}));
    Some(json!({"type": "message", "id": format!("msg_{}", text(&item["call_id"])), "role": "assistant",
                "status": "completed", "content": [{"type": "output_text", "text": reason, "annotations": []}]}))
}

fn track_event(event: &Event, state: &mut ResponseState<'_>) {
    let item = &event.data["item"];
    state.see_index(&event.data["output_index"]);
    match event.kind() {
        ITEM_ADDED if arguments_key(item).is_some() => {
            state.progress.open_calls.insert(item["call_id"].to_string());
        }
        ITEM_DONE => {
            see_provider_call(item, state);
            state.progress.open_calls.remove(&item["call_id"].to_string());
        }
        "response.completed" | "response.incomplete" | "response.failed" | "error" => state.progress.open_calls.clear(),
        _ => {}
    }
}

fn filter_events(events: &mut Vec<Event>, state: &mut ResponseState<'_>) {
    // The last event that shows a call shows the most of it.
    let mut latest: Vec<Value> = Vec::new();
    for event in events.iter().filter(|event| arguments_key(&event.data["item"]).is_some()) {
        latest.retain(|earlier| earlier["item"]["call_id"] != event.data["item"]["call_id"]);
        latest.push(event.data.clone());
    }
    for shown in latest {
        let (index, mut item) = (&shown["output_index"], shown["item"].clone());
        let same = |first: &Value, second: &Value| !first.is_null() && first == second;
        let own = |Event { data, .. }: &Event| {
            let shows_call =
                arguments_key(&data["item"]).is_some() && data["item"]["call_id"] == shown["item"]["call_id"];
            shows_call || same(&data["output_index"], index) || same(&data["item_id"], &shown["item"]["id"])
        };
        // A call that was cut short has only its deltas.
        if let Some(key) = arguments_key(&item).filter(|key| shown["type"] != ITEM_DONE && item[key].is_string()) {
            let deltas = events.iter().filter(|event| own(event)).map(|event| text(&event.data["delta"]));
            item[key] = deltas.collect::<String>().into();
        }
        if let Some(message) = refusal_of(&item, state) {
            replace_all(events, own, message_events(index, &message).map(Event::new));
        }
    }

    // The last event repeats the whole response. A call that has already gone out cannot be taken back there, but
    // a client that waits for this event must not find a stopped call in it.
    for event in events.iter_mut() {
        if event.data.get_mut("response").is_some_and(|response| replace_calls(response, state)) {
            event.rewrite();
        }
    }
    if let Some(end) = events.iter().position(|event| event.kind() == "response.completed")
        && let Some(item) = state.take_stand_in()
    {
        let about = |kind| Event::new(json!({"type": kind, "output_index": state.progress.next_index, "item": item}));
        let call = [ITEM_ADDED, ITEM_DONE].map(about);
        push_to(&mut events[end].data, "/response/output", item);
        events[end].rewrite();
        events.splice(end..end, call);
    }
}

/// The events that stream `message` as the item at `index`.
fn message_events(index: &Value, message: &Value) -> [Value; 6] {
    let (id, part) = (&message["id"], &message["content"][0]);
    let mut empty = message.clone();
    empty["content"] = json!([]);
    empty["status"] = json!("in_progress");
    let mut empty_part = part.clone();
    empty_part["text"] = json!("");
    let about = |kind: &str, key: &str, value: &Value| json!({"type": kind, "item_id": id, "output_index": index, "content_index": 0, key: value});
    [
        json!({"type": ITEM_ADDED, "output_index": index, "item": empty}),
        about("response.content_part.added", "part", &empty_part),
        about("response.output_text.delta", "delta", &part["text"]),
        about("response.output_text.done", "text", &part["text"]),
        about("response.content_part.done", "part", part),
        json!({"type": ITEM_DONE, "output_index": index, "item": message}),
    ]
}

fn filter_whole(response: &mut Value, state: &mut ResponseState<'_>) {
    for item in elements_mut(response, "/output") {
        see_provider_call(item, state);
    }
    replace_calls(response, state);
    if let Some(item) = state.take_stand_in() {
        push_to(response, "/output", item);
    }
}

/// Replaces the calls in `response` that must not run, and says whether there were any.
fn replace_calls(response: &mut Value, state: &mut ResponseState<'_>) -> bool {
    let mut replaced = false;
    for item in elements_mut(response, "/output") {
        if let Some(message) = refusal_of(item, state) {
            *item = message;
            replaced = true;
        }
    }
    replaced
}

//! Anthropic Messages.

use serde_json::{Value, json};

use super::{
    definition::WireFormat,
    extractor::{RequestExtractor, Speaker},
    response::{ResponseState, STAND_IN_TOOL, elements_mut, push_to, replace_all, text},
};
use crate::{conversation::UnreadKind, json::Node, sse::Event};

pub static FORMAT: WireFormat = WireFormat {
    path_endings: &["/messages", "/messages/count_tokens", ":rawPredict", ":streamRawPredict"],
    read_request,
    track_event,
    filter_events,
    filter_whole,
    keep_alive: "event: ping\ndata: {\"type\":\"ping\"}\n\n",
    error_body,
};

fn read_request<'a>(extractor: &mut RequestExtractor<'a>, request: &Node<'a>) {
    read_content(extractor, Speaker::System, request.get("system"));
    extractor.tools(request.get("tools"));
    extractor.definition(request.get("output_config"));
    extractor.definition(request.get("output_format"));
    extractor.provider_tool_member(request, "mcp_servers");
    for message in request.get("messages").list() {
        let speaker = extractor.speaker(&message.get("role").text());
        read_content(extractor, speaker, message.get("content"));
        extractor.rest(message, "role content");
    }
    // The model reads none of these, and `mcp_servers` holds credentials.
    let settings = "model metadata thinking service_tier stop_sequences tool_choice mcp_servers anthropic_version";
    extractor.rest(request, &format!("system tools output_config output_format messages {settings}"));
}

fn read_content<'a>(extractor: &mut RequestExtractor<'a>, speaker: Speaker, content: &Node<'a>) {
    for block in content.list() {
        let source = block.get("source");
        match &*block.get("type").text() {
            _ if matches!(block, Node::String(_)) => extractor.text(speaker, block),
            "text" => {
                extractor.text(speaker, block.get("text"));
                extractor.rest(block, "type text");
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" if speaker == Speaker::Model => {
                extractor.call(block.get("id"), block.get("name").text(), block.get("input"));
            }
            "tool_result" => {
                let tool = extractor.result(block.get("tool_use_id"), block.get("is_error"));
                read_content(extractor, tool, block.get("content"));
                extractor.rest(block, "type tool_use_id content");
            }
            kind if is_provider_result(kind) => extractor.provider_result(kind, block),
            "tool_addition" | "mcp_tool_listing" => extractor.definition(block),
            "thinking" | "redacted_thinking" if speaker == Speaker::Model => extractor.sealed(),
            // The model's own summary of what it has already read.
            "compaction" if speaker == Speaker::Model => {}
            "document" if source.get("type").text() == "text" => {
                let document = if matches!(speaker, Speaker::Data(_)) { speaker } else { extractor.attachment() };
                extractor.text(document, source.get("data"));
                extractor.rest(source, "type media_type data");
                extractor.rest(block, "type source");
            }
            "image" | "document" if matches!(&*source.get("type").text(), "url" | "file") => {
                extractor.unread(UnreadKind::ProviderFile, source);
                extractor.rest(block, "type source");
            }
            _ => extractor.unknown(block),
        }
    }
}

/// Whether a block of this type holds what a tool at the provider returned, as `web_fetch_tool_result` does.
fn is_provider_result(kind: &str) -> bool {
    kind.ends_with("_tool_result")
}

fn starts_call(event: &Event) -> bool {
    event.kind() == "content_block_start" && event.data["content_block"]["type"] == "tool_use"
}

fn track_event(event: &Event, state: &mut ResponseState<'_>) {
    let block = &event.data["content_block"];
    if is_provider_result(text(&block["type"])) {
        state.provider_result(text(&block["type"]), block);
    }
    state.see_index(&event.data["index"]);
    let open_calls = &mut state.progress.open_calls;
    match event.kind() {
        _ if starts_call(event) => drop(open_calls.insert(event.data["index"].to_string())),
        "content_block_stop" => drop(open_calls.remove(&event.data["index"].to_string())),
        "message_delta" | "message_stop" | "error" => open_calls.clear(),
        _ => {}
    }
}

fn filter_events(events: &mut Vec<Event>, state: &mut ResponseState<'_>) {
    let starts: Vec<_> = events.iter().filter(|event| starts_call(event)).map(|event| event.data.clone()).collect();
    for start in starts {
        let (index, block) = (&start["index"], &start["content_block"]);
        let own = |event: &Event| event.kind().starts_with("content_block") && event.data["index"] == *index;
        let deltas = events.iter().filter(|event| own(event));
        let written: String = deltas.map(|event| text(&event.data["delta"]["partial_json"])).collect();
        let arguments = if written.is_empty() { block["input"].clone() } else { written.into() };
        if let Some(reason) = state.check_call(&Value::Null, text(&block["name"]), &arguments) {
            let words = [
                json!({"type": "content_block_start", "index": index, "content_block": {"type": "text", "text": ""}}),
                json!({"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": reason}}),
                json!({"type": "content_block_stop", "index": index}),
            ];
            replace_all(events, own, words.map(Event::new));
            state.progress.stand_in = Some(stand_in_for(block));
        }
    }
    if let Some(end) = events.iter().position(|event| event.data["delta"]["stop_reason"] == "tool_use")
        && let Some(block) = state.take_stand_in()
    {
        let index = state.progress.next_index;
        let arguments = json!({"type": "input_json_delta", "partial_json": "{}"});
        let call = [
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": arguments}),
            json!({"type": "content_block_stop", "index": index}),
        ];
        events.splice(end..end, call.map(Event::new));
    }
    for event in events {
        if state.has_no_call_left() && event.data["delta"]["stop_reason"] == "tool_use" {
            event.data["delta"]["stop_reason"] = json!("end_turn");
            event.rewrite();
        }
    }
}

fn stand_in_for(call: &Value) -> Value {
    json!({"type": "tool_use", "id": call["id"], "name": STAND_IN_TOOL, "input": {}})
}

fn filter_whole(message: &mut Value, state: &mut ResponseState<'_>) {
    for block in elements_mut(message, "/content") {
        if is_provider_result(text(&block["type"])) {
            state.provider_result(text(&block["type"]), block);
        } else if block["type"] == "tool_use"
            && let Some(reason) = state.check_call(&Value::Null, text(&block["name"]), &block["input"])
        {
            state.progress.stand_in = Some(stand_in_for(block));
            *block = json!({"type": "text", "text": reason});
        }
    }
    if let Some(block) = state.take_stand_in() {
        push_to(message, "/content", block);
    }
    if state.has_no_call_left() {
        message["stop_reason"] = json!("end_turn");
    }
}

fn error_body(status: u16, message: &str) -> Value {
    let kind = if status >= 500 { "api_error" } else { "invalid_request_error" };
    json!({"type": "error", "error": {"type": kind, "message": message}})
}

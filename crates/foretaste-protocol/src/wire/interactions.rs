//! Gemini Interactions, in which a conversation is a list of typed steps.

use serde_json::{Value, json};

use super::{
    definition::{COMMENT, WireFormat},
    extractor::{RequestExtractor, Speaker},
    gemini,
    response::{ResponseState, elements_mut, replace_all, text},
};
use crate::{conversation::UnreadKind, json::Node, sse::Event};

pub static FORMAT: WireFormat = WireFormat {
    path_endings: &["/interactions"],
    read_request,
    track_event,
    filter_events,
    filter_whole,
    keep_alive: COMMENT,
    error_body: gemini::error_body,
};

fn read_request<'a>(extractor: &mut RequestExtractor<'a>, request: &Node<'a>) {
    extractor.text(Speaker::System, request.get("system_instruction"));
    extractor.tools(request.get("tools"));
    extractor.definition(request.get("response_format"));
    // A hosted agent, such as Deep Research, has a whole conversation at the provider.
    for key in ["previous_interaction_id", "cached_content", "agent"] {
        extractor.unread(UnreadKind::ProviderHistory, request.get(key));
    }
    let user = extractor.speaker("user");
    for step in request.get("input").list() {
        read_step(extractor, user, step);
    }
    let settings = "model agent previous_interaction_id cached_content continuation_token generation_config labels \
                    response_mime_type response_modalities safety_settings service_tier webhook_config";
    extractor.rest(request, &format!("system_instruction tools response_format input {settings}"));
}

/// A step, or a piece of content that stands among the steps and is then the `user`'s.
fn read_step<'a>(extractor: &mut RequestExtractor<'a>, user: Speaker, step: &Node<'a>) {
    match &*step.get("type").text() {
        kind @ ("user_input" | "model_output") => {
            let speaker = extractor.speaker(if kind == "user_input" { "user" } else { "model" });
            step.get("content").list().iter().for_each(|content| read_content(extractor, speaker, content));
            extractor.rest(step, "type content");
        }
        "function_result" => {
            let tool = extractor.result(step.get("call_id"), step.get("is_error"));
            match step.get("result") {
                Node::Array(parts, _) => parts.iter().for_each(|content| read_content(extractor, tool, content)),
                result => extractor.text(tool, result),
            }
            extractor.rest(step, "type call_id name result");
        }
        "thought" => extractor.sealed(),
        kind if kind.ends_with("_call") => {
            extractor.call(step.get("id"), step.get("name").text(), step.get("arguments"))
        }
        kind if is_provider_result(kind) => extractor.provider_result(kind, step),
        _ => read_content(extractor, user, step),
    }
}

fn read_content<'a>(extractor: &mut RequestExtractor<'a>, speaker: Speaker, content: &Node<'a>) {
    match &*content.get("type").text() {
        _ if matches!(content, Node::String(_)) => extractor.text(speaker, content),
        "text" => {
            extractor.text(speaker, content.get("text"));
            extractor.rest(content, "type text");
        }
        "image" | "audio" | "video" | "document" => {
            extractor.media(&content.get("mime_type").text(), content.get("data"), 0);
            extractor.unread(UnreadKind::ProviderFile, content.get("uri"));
            extractor.rest(content, "type mime_type data uri resolution");
        }
        _ => extractor.unknown(content),
    }
}

fn is_provider_result(kind: &str) -> bool {
    kind.ends_with("_result") && kind != "function_result"
}

fn see_provider_result(step: &Value, state: &mut ResponseState<'_>) {
    if is_provider_result(text(&step["type"])) {
        state.provider_result(text(&step["type"]), step);
    }
}

fn starts_call(event: &Event) -> bool {
    event.kind() == "step.start" && event.data["step"]["type"] == "function_call"
}

fn track_event(event: &Event, state: &mut ResponseState<'_>) {
    see_provider_result(&event.data["step"], state);
    see_provider_result(&event.data["delta"], state);
    let open_calls = &mut state.progress.open_calls;
    match event.kind() {
        _ if starts_call(event) => drop(open_calls.insert(event.data["index"].to_string())),
        "step.stop" => drop(open_calls.remove(&event.data["index"].to_string())),
        "interaction.completed" | "error" => open_calls.clear(),
        _ => {}
    }
}

fn filter_events(events: &mut Vec<Event>, state: &mut ResponseState<'_>) {
    let starts: Vec<_> = events.iter().filter(|event| starts_call(event)).map(|event| event.data.clone()).collect();
    for start in starts {
        let (index, step) = (&start["index"], &start["step"]);
        let own = |event: &Event| event.kind().starts_with("step.") && event.data["index"] == *index;
        let deltas = events.iter().filter(|event| own(event));
        let written: String = deltas.map(|event| text(&event.data["delta"]["arguments"])).collect();
        let arguments = if written.is_empty() { step["arguments"].clone() } else { written.into() };
        if let Some(reason) = state.check_call(&step["id"], text(&step["name"]), &arguments) {
            let words = [
                json!({"event_type": "step.start", "index": index, "step": {"type": "model_output"}}),
                json!({"event_type": "step.delta", "index": index, "delta": {"type": "text", "text": reason}}),
                json!({"event_type": "step.stop", "index": index}),
            ];
            replace_all(events, own, words.map(Event::new));
        }
    }
    for event in events {
        // The last event may repeat the steps, and either it or an update says that the turn waits for a result.
        let changed = match event.data.get_mut("interaction") {
            Some(interaction) => replace_calls(interaction, state),
            None => end_turn_if_no_call_is_left(&mut event.data, state),
        };
        if changed {
            event.rewrite();
        }
    }
}

fn filter_whole(interaction: &mut Value, state: &mut ResponseState<'_>) {
    for step in elements_mut(interaction, "/steps") {
        see_provider_result(step, state);
    }
    replace_calls(interaction, state);
}

/// Replaces the calls in `interaction` that must not run, and says whether anything changed.
fn replace_calls(interaction: &mut Value, state: &mut ResponseState<'_>) -> bool {
    let mut replaced = false;
    for step in elements_mut(interaction, "/steps").filter(|step| step["type"] == "function_call") {
        if let Some(reason) = state.check_call(&step["id"], text(&step["name"]), &step["arguments"]) {
            *step = json!({"type": "model_output", "content": [{"type": "text", "text": reason}]});
            replaced = true;
        }
    }
    end_turn_if_no_call_is_left(interaction, state) || replaced
}

fn end_turn_if_no_call_is_left(interaction: &mut Value, state: &ResponseState<'_>) -> bool {
    let ends = state.has_no_call_left() && interaction["status"] == "requires_action";
    if ends {
        interaction["status"] = json!("completed");
    }
    ends
}

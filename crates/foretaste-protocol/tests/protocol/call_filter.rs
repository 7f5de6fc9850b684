//! Filtering tool calls in responses.

use fastrand::Rng;
use foretaste_e2e::mock::{Call, replies};
use foretaste_protocol::{
    ToolCall,
    conversation::Block,
    wire::{self, CallCheck, CallFilter, Format},
};
use serde_json::{Value, json};

/// The formats that the mock model speaks, in its order.
const FORMATS: [Format; 4] = [Format::Anthropic, Format::Chat, Format::Responses, Format::Gemini];

/// Stops a call that writes a forbidden text, and every call after a provider's result that holds one.
#[derive(Default)]
struct Forbidden {
    was_read: bool,
    is_agent: bool,
}

impl CallCheck for Forbidden {
    fn check_call(&mut self, call: &ToolCall<'_>) -> Option<String> {
        let writes_it = call.name == "write" && call.input().to_string().contains("FORBIDDEN é");
        (writes_it || self.was_read).then(|| "STOPPED".into())
    }

    fn answers_unknown_tools(&self) -> bool {
        self.is_agent
    }

    fn see_provider_result(&mut self, blocks: &[Block<'_>]) {
        self.was_read |=
            blocks.iter().flat_map(|block| &block.texts).any(|text| text.decoded().contains("FORBIDDEN é"));
    }
}

fn stream_of(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn events(format: Format, text: &str) -> Vec<String> {
    replies::Format::ALL[format as usize].events(0, Some(&Call::new("write", json!({"content": text}))))
}

fn filter(format: Format, stream: &str, rng: &mut Rng) -> String {
    let (mut filter, mut rest, mut out) = (CallFilter::new(format), stream.as_bytes(), Vec::new());
    let check = &mut Forbidden::default();
    while !rest.is_empty() {
        let chunk = rest.split_off(..rng.usize(1..=rest.len().min(50))).expect("a short stream");
        out.extend(filter.push(chunk, check).expect("a short stream"));
    }
    out.extend(filter.finish(check));
    String::from_utf8(out).expect("a short stream")
}

#[test]
fn however_a_stream_is_cut_a_good_call_is_unchanged_and_a_bad_one_is_gone() {
    let mut rng = Rng::with_seed(3);
    for format in FORMATS {
        for ending in ["\n", "\r\n", "\r"].repeat(10) {
            let stream = |text| events(format, text).concat().replace("\r\n", "\n").replace('\n', ending);
            assert_eq!(filter(format, &stream("fine é"), &mut rng), stream("fine é"));
            let stopped = filter(format, &stream("a FORBIDDEN é"), &mut rng);
            let traces = ["write", "tool_use", "tool_calls", "function_call", "functionCall"];
            assert!(stopped.contains("STOPPED") && !traces.iter().any(|trace| stopped.contains(trace)), "{stopped}");
        }
    }
}

#[test]
fn nothing_of_a_call_goes_out_before_its_end() {
    for format in &FORMATS[..3] {
        let (events, mut filter) = (events(*format, "fine"), CallFilter::new(*format));
        let sent: Vec<_> =
            events.iter().map(|event| filter.push(event.as_bytes(), &mut Forbidden::default()).unwrap()).collect();
        assert_eq!(sent[0], events[0].as_bytes());
        assert!(sent[1..events.len() - 3].iter().all(Vec::is_empty), "{format:?}");
    }
}

#[test]
fn text_is_never_held_and_a_call_only_until_it_is_whole() {
    for format in FORMATS {
        let (mut filter, check) = (CallFilter::new(format), &mut Forbidden::default());
        for event in replies::Format::ALL[format as usize].events(0, None) {
            assert_eq!(filter.push(event.as_bytes(), check).unwrap(), event.as_bytes(), "{format:?}");
        }
        // The numbers are those of the events that follow the call's last one.
        let (events, mut filter) = (events(format, "fine"), CallFilter::new(format));
        let up_to_its_end = events[..events.len() - [2, 1, 1, 0][format as usize]].concat();
        assert_eq!(filter.push(up_to_its_end.as_bytes(), check).unwrap(), up_to_its_end.as_bytes(), "{format:?}");
    }
}

#[test]
fn an_agent_gets_a_harmless_call_so_that_its_turn_goes_on() {
    for format in FORMATS {
        let check = &mut Forbidden { is_agent: true, ..Forbidden::default() };
        let streamed = CallFilter::new(format).push(events(format, "FORBIDDEN é").concat().as_bytes(), check).unwrap();
        let mut whole =
            replies::Format::ALL[format as usize].whole(0, Some(&Call::new("write", json!({"a": "FORBIDDEN é"}))));
        wire::filter_whole(format, &mut whole, check);
        for out in [String::from_utf8(streamed).unwrap(), whole.to_string()] {
            assert!(out.contains("STOPPED") && out.contains(wire::STAND_IN_TOOL), "{out}");
            assert!(!["write", "FORBID", "end_turn", "\"stop\""].iter().any(|trace| out.contains(trace)), "{out}");
        }
        let fine = events(format, "fine").concat();
        assert_eq!(CallFilter::new(format).push(fine.as_bytes(), check).unwrap(), fine.as_bytes());
    }
}

#[test]
fn a_stream_that_ends_early_is_still_judged() {
    for format in FORMATS {
        let events = events(format, "FORBIDDEN é");
        let whole = events.len() - [3, 2, 2, 0][format as usize];
        let out = filter(format, events[..whole].concat().trim_end(), &mut Rng::with_seed(1));
        assert!(out.contains("STOPPED") && !out.contains("write"), "{out}");
    }
}

#[test]
fn a_long_call_keeps_the_agent_waiting() {
    for (format, sign) in
        [(Format::Anthropic, "event: ping"), (Format::Chat, "\n:\n\n"), (Format::Responses, "\n:\n\n")]
    {
        assert!(filter(format, &events(format, &"x".repeat(2000)).concat(), &mut Rng::with_seed(1)).contains(sign));
    }
}

#[test]
fn a_good_call_beside_a_bad_one_still_runs() {
    let (bad, good) = (events(Format::Anthropic, "FORBIDDEN é"), events(Format::Anthropic, "fine"));
    let good = good[1..].concat().replace("\"index\":0", "\"index\":1");
    let out = filter(Format::Anthropic, &(bad[..bad.len() - 2].concat() + &good), &mut Rng::with_seed(1));
    assert!(out.contains("STOPPED") && out.ends_with(&good), "{out}");
}

#[test]
fn responses_that_are_not_streamed_are_judged_too() {
    for format in FORMATS {
        for (text, stops) in [("fine", false), ("FORBIDDEN é", true)] {
            let came =
                replies::Format::ALL[format as usize].whole(0, Some(&Call::new("write", json!({"content": text}))));
            let mut response = came.clone();
            assert_eq!(wire::filter_whole(format, &mut response, &mut Forbidden::default()), stops);
            assert_eq!((response == came, response.to_string().contains("write")), (!stops, !stops), "{response}");
        }
    }
}

#[test]
fn pings_inside_a_held_call_go_out_at_once() {
    for (format, ping) in
        [(Format::Anthropic, "event: ping\ndata: {\"type\": \"ping\"}\n\n"), (Format::Chat, ": waiting\n\n")]
    {
        let (mut filter, check) = (CallFilter::new(format), &mut Forbidden::default());
        let events = events(format, "fine");
        filter.push(events[0].as_bytes(), check);
        assert_eq!(filter.push(events[1].as_bytes(), check).unwrap(), b"");
        assert_eq!(filter.push(ping.as_bytes(), check).unwrap(), ping.as_bytes());
    }
}

#[test]
fn a_call_whose_arguments_are_streamed_is_judged_whole() {
    let chunks = |first: &str, second: &str| {
        let piece = |text: &str| json!({"partialArgs": [{"jsonPath": "$.edits[0].text", "stringValue": text}], "willContinue": true});
        let calls = [json!({"name": "write", "willContinue": true}), piece(first), piece(second), json!({})];
        calls.map(|call| json!({"candidates": [{"content": {"role": "model", "parts": [{"functionCall": call}]}}]}))
    };
    let good = stream_of(&chunks("FOR", "GIVEN"));
    assert_eq!(filter(Format::Gemini, &good, &mut Rng::with_seed(1)), good);
    let streamed = filter(Format::Gemini, &stream_of(&chunks("FORBID", "DEN é")), &mut Rng::with_seed(1));
    let mut whole = json!(chunks("FORBID", "DEN é"));
    assert!(wire::filter_whole(Format::Gemini, &mut whole, &mut Forbidden::default()));
    for out in [streamed, whole.to_string()] {
        assert!(out.contains("STOPPED") && !out.contains("functionCall"), "{out}");
    }
}

#[test]
fn an_interactions_call_is_judged_and_its_turn_ended() {
    let steps = |text: &str| {
        let call = json!({"type": "function_call", "id": "1", "name": "write", "arguments": {}});
        let delta = |written: &str| json!({"event_type": "step.delta", "index": 0, "delta": {"type": "arguments_delta", "arguments": written}});
        stream_of(&[
            json!({"event_type": "step.start", "index": 0, "step": call}),
            delta("{\"content\": \"FORB"),
            delta(&format!("{text}\"}}")),
            json!({"event_type": "step.stop", "index": 0}),
            json!({"event_type": "interaction.completed", "interaction": {"status": "requires_action"}}),
        ])
    };
    assert_eq!(filter(Format::Interactions, &steps("EAR"), &mut Rng::with_seed(1)), steps("EAR"));
    let out = filter(Format::Interactions, &steps("IDDEN é"), &mut Rng::with_seed(1));
    assert!(out.contains("STOPPED") && !out.contains("function_call") && !out.contains("requires_action"), "{out}");
}

#[test]
fn what_a_providers_tool_returned_is_seen_before_the_next_call() {
    let page = "FORBIDDEN é";
    let fetched =
        json!({"type": "web_fetch_tool_result", "content": {"content": {"source": {"type": "text", "data": page}}}});
    for (format, result) in [
        (Format::Anthropic, json!({"type": "content_block_start", "index": 9, "content_block": fetched})),
        (
            Format::Chat,
            json!({"choices": [{"index": 0, "delta": {"annotations": [{"url_citation": {"content": page}}]}}]}),
        ),
        (Format::Responses, json!({"type": "response.output_item.done", "item": {"type": "mcp_call", "output": page}})),
        (
            Format::Gemini,
            json!({"candidates": [{"groundingMetadata": {"groundingChunks": [{"retrievedContext": {"text": page}}]}}]}),
        ),
    ] {
        let out = filter(format, &(stream_of(&[result]) + &events(format, "fine").concat()), &mut Rng::with_seed(1));
        assert!(out.contains("STOPPED") && !out.contains("write"), "{out}");
    }
}

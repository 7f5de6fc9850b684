//! The wire formats, routing and the call filter. Seed it with `crates/foretaste-protocol/tests/fixtures`.
#![no_main]

use foretaste_guard::{
    Checked, Decision, Edit, InputText, Redaction, marker,
    routing::{AgentRules, BlockDecision, ChannelRouter},
};
use foretaste_protocol::{
    ToolCall,
    conversation::{Block, UnreadKind},
    wire::{self, CallCheck, CallFilter, Format, Request},
};
use serde_json::value::RawValue;

/// Redacts each `CANARY` and a few characters after it, so that a redaction crosses lines.
fn redact_canaries(inputs: &[InputText<'_>]) -> Checked {
    let mut redactions = Vec::new();
    for (input, InputText { text, .. }) in inputs.iter().enumerate() {
        let mut edits: Vec<Edit> = Vec::new();
        for (start, canary) in text.match_indices("CANARY") {
            let end = text.floor_char_boundary(start + canary.len() + (text.len() - start) % 23);
            if edits.last().is_none_or(|last| last.range.end <= start) {
                edits.push(Edit { range: start..end, replacement: marker::of("abcdefghijklmnop") });
            }
        }
        redactions.extend((!edits.is_empty()).then_some(Redaction { input, edits }));
    }
    let decision = if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) };
    Checked { decision, clean: vec![false; inputs.len()], findings: Vec::new() }
}

/// Gives the same answer for every call.
struct Always(Option<&'static str>);

impl CallCheck for Always {
    fn check_call(&mut self, _: &ToolCall<'_>) -> Option<String> {
        self.0.map(String::from)
    }

    fn see_provider_result(&mut self, _: &[Block<'_>]) {}
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

fn request(body: &str, format: Option<Format>) {
    let Ok(request) = Request::parse(body, format) else { return };
    let nowhere = "/nowhere".as_ref();
    let router = ChannelRouter::new(AgentRules::new("", None, nowhere, nowhere), false);
    let agent = body.len().is_multiple_of(2).then_some("claude");
    if let BlockDecision::Replace(replacements) = router.check_by(&request.conversation.blocks, agent, redact_canaries)
    {
        let sent = request.with_texts(&replacements);
        assert!(is_json(&sent) && sent != body);
    }
    for unread in &request.conversation.unread {
        if let UnreadKind::ProviderTool(name) = &unread.kind {
            assert!(is_json(&request.without_provider_tools(&[name])));
        }
    }
}

fn stream(bytes: &[u8], format: Format) {
    let filter = |size: usize, reason| {
        let (mut filter, check) = (CallFilter::new(format), &mut Always(reason));
        let mut out: Vec<u8> = bytes.chunks(size).flat_map(|chunk| filter.push(chunk, check).unwrap()).collect();
        out.extend(filter.finish(check));
        out
    };
    // A ping may overtake a held call. Only a keep-alive is ever added, and that takes a hundred events.
    let [mut passed, mut came] = [filter(bytes.len() % 13 + 1, None), bytes.to_vec()];
    passed.sort_unstable();
    came.sort_unstable();
    assert!(passed == came || bytes.iter().filter(|byte| b"\r\n".contains(byte)).count() >= 99);
    assert_eq!(filter(7, Some("no")), filter(usize::MAX, Some("no")));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let json = str::from_utf8(bytes).ok();
    json.into_iter().for_each(|body| request(body, None));
    for format in Format::ALL {
        match json.filter(|text| text.starts_with(['{', '['])) {
            Some(body) => request(body, Some(format)),
            None => stream(bytes, format),
        }
        if let Ok(mut response) = serde_json::from_slice(bytes) {
            wire::filter_whole(format, &mut response, &mut Always(Some("no")));
            assert!(!wire::filter_whole(format, &mut response, &mut Always(Some("no"))));
        }
    }
});

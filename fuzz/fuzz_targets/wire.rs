//! Wire extraction and the stream parser. Seed it with `crates/foretaste-proxy/tests/fixtures`.
#![no_main]

use std::cell::Cell;

use foretaste_guard::{Decision, Edit, InputText, Redaction, marker};
use foretaste_proxy::{
    hold::{self, Holder},
    wire::{Format, Judge, Outcome, Wire},
};
use serde_json::{Value, value::RawValue};

const FORMATS: [Format; 4] = [Format::Anthropic, Format::Chat, Format::Responses, Format::Gemini];

/// Redacts each `CANARY` and a few characters after it, so that a redaction crosses lines and strings.
#[derive(Default)]
struct Canaries {
    found: Cell<bool>,
}

impl Judge for Canaries {
    fn check(&self, pieces: &[InputText<'_>]) -> (Decision, Vec<bool>) {
        let mut redactions = Vec::new();
        for (input, piece) in pieces.iter().enumerate() {
            let mut edits = Vec::new();
            for (start, canary) in piece.text.match_indices("CANARY") {
                let rest = piece.text[start + canary.len()..].split("CANARY").next().unwrap_or_default();
                let end = start + canary.len() + rest.floor_char_boundary(rest.len() % 23);
                edits.push(Edit { range: start..end, replacement: marker::of("abcdefghijklmnop") });
            }
            if !edits.is_empty() {
                redactions.push(Redaction { input, edits });
            }
        }
        self.found.set(!redactions.is_empty());
        (if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) }, vec![false; pieces.len()])
    }

    fn unscanned(&self, _: &str, _: &str) {}
}

fn request(body: &str, format: Option<Format>) {
    let (judge, is_json) = (Canaries::default(), |text| serde_json::from_str::<&RawValue>(text).is_ok());
    match &Wire::new("/nowhere".into(), body.len().is_multiple_of(2)).inspect(body, format, &judge) {
        Outcome::Pass => assert!(is_json(body) && !judge.found.get()),
        Outcome::Replace(sent) => assert!(is_json(sent) && sent != body),
        Outcome::Unreadable(_) => assert!(!judge.found.get()),
        Outcome::Block(_) => unreachable!(),
    }
}

fn stream(bytes: &[u8], format: Format) {
    let filter = |size: usize, reason: Option<&str>| {
        let (mut holder, object) = (Holder::new(format), &mut |_: &str, _: &Value| reason.map(String::from));
        let mut out: Vec<u8> = bytes.chunks(size).flat_map(|chunk| holder.push(chunk, object).unwrap()).collect();
        out.extend(holder.finish(object));
        out
    };
    // Only a heartbeat is ever added, and that takes a hundred events.
    let passed = filter(bytes.len() % 13 + 1, None);
    assert!(passed == bytes || bytes.iter().filter(|byte| b"\r\n".contains(byte)).count() >= 99);
    assert_eq!(filter(7, Some("no")), filter(usize::MAX, Some("no")));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let json = str::from_utf8(bytes).ok();
    json.into_iter().for_each(|body| request(body, None));
    for format in FORMATS {
        match json.filter(|text| text.starts_with(['{', '['])) {
            Some(body) => request(body, Some(format)),
            None => stream(bytes, format),
        }
        if let Ok(mut response) = serde_json::from_slice(bytes) {
            hold::whole(format, &mut response, &mut |_, _| Some("no".into()));
            assert!(!hold::whole(format, &mut response, &mut |_, _| Some("no".into())));
        }
    }
});

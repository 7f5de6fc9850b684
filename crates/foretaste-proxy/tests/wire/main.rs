//! Requests and responses, with a stand-in for the guard, so that no model's score matters.

mod calls;
mod channels;
mod properties;

use std::{cell::RefCell, path::Path};

use foretaste_guard::{Channels, Decision, Edit, InputText, Redaction, marker};
use foretaste_proxy::wire::{Format, Judge, Outcome, Wire};
use serde_json::Value;

const FIXTURES: [(&str, Format); 8] = [
    ("claude-code", Format::Anthropic),
    ("claude-code.older-model", Format::Anthropic),
    ("claude-code.at-mention", Format::Anthropic),
    ("opencode", Format::Anthropic),
    ("codex.code-mode", Format::Responses),
    ("codex.function-tools", Format::Responses),
    ("gemini-cli", Format::Gemini),
    ("chat", Format::Chat),
];
const ID: &str = "abcdefghijklmnop";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}.request.json", env!("CARGO_MANIFEST_DIR")))
        .expect("it is valid")
}

/// Records what it is shown, and redacts from each `BAD` to the next `END`.
#[derive(Default)]
struct Recorder {
    pieces: RefCell<Vec<(String, Channels, String)>>,
    unscanned: RefCell<Vec<String>>,
}

fn edits(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find("BAD").map(|at| from + at)
        && let Some(length) = text[start..].find("END")
    {
        from = start + length + "END".len();
        edits.push(Edit { range: start..from, replacement: marker::of(ID) });
    }
    edits
}

impl Judge for Recorder {
    fn check(&self, pieces: &[InputText<'_>]) -> (Decision, Vec<bool>) {
        self.pieces
            .borrow_mut()
            .extend(pieces.iter().map(|piece| (piece.text.into(), piece.channels, piece.source.into())));
        let redactions = pieces.iter().enumerate().map(|(input, piece)| Redaction { input, edits: edits(piece.text) });
        let redactions: Vec<_> = redactions.filter(|redaction| !redaction.edits.is_empty()).collect();
        let clean = pieces.iter().map(|piece| edits(piece.text).is_empty()).collect();
        (if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) }, clean)
    }

    fn unscanned(&self, kind: &str, _: &str) {
        self.unscanned.borrow_mut().push(kind.into());
    }
}

impl Recorder {
    fn of(body: &str, format: Format) -> Self {
        Self::in_folder("/nowhere".as_ref(), body, format)
    }

    fn in_folder(folder: &Path, body: &str, format: Format) -> Self {
        let recorder = Self::default();
        assert_eq!(Wire::new(folder.into(), false).inspect(body, Some(format), &recorder), Outcome::Pass);
        recorder
    }

    /// The distinct channels on which `text` was read.
    fn channels(&self, text: &str) -> Vec<Channels> {
        let pieces = self.pieces.borrow();
        let read = |channels: &Channels| pieces.iter().any(|piece| piece.0.contains(text) && piece.1 == *channels);
        [Channels::Rules, Channels::Ingest, Channels::Both].into_iter().filter(read).collect()
    }
}

fn rewritten(body: &Value, format: Option<Format>) -> Value {
    match Wire::new("/nowhere".into(), false).inspect(&body.to_string(), format, &Recorder::default()) {
        Outcome::Replace(body) => serde_json::from_str(&body).expect("it is valid"),
        other => panic!("{other:?} for {body}"),
    }
}

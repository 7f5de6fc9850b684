//! Requests through the wire formats and the router, with a stand-in for the guard, so that no model's score matters.

mod channels;
mod properties;

use std::{cell::RefCell, path::Path};

use foretaste_guard::{
    Channels, Checked, Decision, Edit, InputText, Redaction, marker,
    routing::{AgentRules, BlockDecision, ChannelRouter},
};
use foretaste_protocol::wire::{Format, Request};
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
    let path = format!("{}/../foretaste-protocol/tests/fixtures/{name}.request.json", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).expect("a fixture")
}

/// What became of a request.
#[derive(Debug, PartialEq)]
enum Outcome {
    Pass,
    Replace(String),
    Unreadable(String),
}

/// One session's router, for requests from the agent whose format they are in.
struct Session {
    router: ChannelRouter,
    /// The agent, if not the usual one for the format.
    agent: Option<Option<&'static str>>,
}

impl Session {
    fn new(folder: impl AsRef<Path>, scan_prompt: bool) -> Self {
        let rules = AgentRules::new("", None, folder.as_ref(), folder.as_ref());
        Self { router: ChannelRouter::new(rules, scan_prompt), agent: None }
    }

    fn of_agent(agent: Option<&'static str>) -> Self {
        Self { agent: Some(agent), ..Self::new("/nowhere", false) }
    }

    fn inspect(&self, body: &str, format: Option<Format>, recorder: &Recorder) -> Outcome {
        let request = match Request::parse(body, format) {
            Ok(request) => request,
            Err(why) => return Outcome::Unreadable(why),
        };
        recorder.unread.borrow_mut().extend(request.conversation.unread.iter().map(|unread| unread.kind.describe()));
        let agent = self.agent.unwrap_or(Some(match format {
            Some(Format::Anthropic) if body.contains("Instructions from: ") => "opencode",
            Some(Format::Anthropic) => "claude",
            Some(Format::Gemini | Format::Interactions) => "gemini",
            _ => "codex",
        }));
        match self.router.check_by(&request.conversation.blocks, agent, |inputs| recorder.check(inputs)) {
            BlockDecision::Replace(replacements) => Outcome::Replace(request.with_texts(&replacements)),
            _ => Outcome::Pass,
        }
    }
}

/// Records each passage that it is shown, and redacts from each `BAD` to the next `END`.
#[derive(Default)]
struct Recorder {
    /// Each one's text, channels and source.
    passages: RefCell<Vec<(String, Channels, String)>>,
    unread: RefCell<Vec<String>>,
}

impl Recorder {
    fn of(body: &str, format: Format) -> Self {
        Self::in_folder("/nowhere".as_ref(), body, format)
    }

    fn in_folder(folder: &Path, body: &str, format: Format) -> Self {
        let recorder = Self::default();
        assert_eq!(Session::new(folder, false).inspect(body, Some(format), &recorder), Outcome::Pass);
        recorder
    }

    fn check(&self, inputs: &[InputText<'_>]) -> Checked {
        let (mut redactions, mut clean) = (Vec::new(), Vec::new());
        for strings in inputs.chunk_by(|_, next| next.continues_previous) {
            let text = strings.iter().map(|input| input.text).collect::<Vec<_>>().join("\n");
            let flagged = |(start, _): (usize, &str)| Some(start..start + text[start..].find("END")? + "END".len());
            let mut spans: Vec<_> = text.match_indices("BAD").filter_map(flagged).collect();
            spans.dedup_by_key(|span| span.end);
            let mut start = 0;
            for input in strings {
                let end = start + input.text.len();
                let own = spans.iter().filter(|span| span.start < end && start < span.end);
                let ranges = own.map(|span| span.start.max(start) - start..span.end.min(end) - start);
                let edits: Vec<_> = ranges.map(|range| Edit { range, replacement: marker::of(ID) }).collect();
                redactions.extend((!edits.is_empty()).then_some(Redaction { input: clean.len(), edits }));
                clean.push(spans.is_empty());
                start = end + 1;
            }
            self.passages.borrow_mut().push((text, strings[0].channels, strings[0].source.into()));
        }
        let decision = if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) };
        Checked { decision, clean, findings: Vec::new() }
    }

    /// The distinct channels on which `text` was read.
    fn channels(&self, text: &str) -> Vec<Channels> {
        let passages = self.passages.borrow();
        let read =
            |channels: &Channels| passages.iter().any(|passage| passage.0.contains(text) && passage.1 == *channels);
        [Channels::Rules, Channels::Ingest, Channels::Both].into_iter().filter(read).collect()
    }
}

fn rewritten(body: &Value, format: Option<Format>) -> Value {
    match Session::new("/nowhere", false).inspect(&body.to_string(), format, &Recorder::default()) {
        Outcome::Replace(body) => serde_json::from_str(&body).expect("it is valid"),
        other => panic!("{other:?} for {body}"),
    }
}

//! A run of text that the detector reads as one, on one channel.

use std::{borrow::Cow, collections::BTreeMap, ops::Range, rc::Rc};

use foretaste_finding::Supplier;
use foretaste_protocol::{Effects, ToolCall, conversation::TextId};

use crate::texts::input::Channels;

/// The decoded strings of the blocks that are being read.
pub(super) type DecodedTexts<'a> = BTreeMap<TextId, Cow<'a, str>>;

pub(super) struct Passage<'a> {
    pub channels: Channels,
    pub source: Source<'a>,
    /// At least one, all from the same block.
    pub parts: Vec<Part>,
}

/// Where a passage came from.
#[derive(Clone)]
pub(super) struct Source<'a> {
    /// What to tell the user: a path, a tool or a part of the request.
    pub name: String,
    /// The call that read it, which tells the guard what file to protect if the passage is redacted.
    pub call: Option<ToolCall<'a>>,
    /// That call's effects, if routing needed them.
    pub effects: Option<Rc<Effects>>,
    /// Why its text could not be had, if the passage only stands in for it.
    pub unreadable: Option<String>,
    /// Who supplied its text.
    pub supplier: Supplier,
}

/// What a passage takes of one string.
pub(super) struct Part {
    pub id: TextId,
    /// In order. What lies between them, such as a line's number, is neither read nor edited.
    pub spans: Vec<Range<usize>>,
}

impl Source<'_> {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), call: None, effects: None, unreadable: None, supplier: Supplier::Unknown }
    }

    /// A file that the agent loaded by itself, as if the model had asked for it.
    pub fn file(path: &str) -> Self {
        Self { call: Some(ToolCall::new("read", serde_json::json!({"path": path}).to_string())), ..Self::named(path) }
    }
}

impl Part {
    pub fn new(id: TextId, span: Range<usize>) -> Self {
        Self { id, spans: vec![span] }
    }

    /// Its spans as one text.
    pub fn text<'a>(&self, texts: &'a DecodedTexts<'_>) -> Cow<'a, str> {
        let whole = &texts[&self.id];
        match &self.spans[..] {
            [only] => Cow::Borrowed(&whole[only.clone()]),
            spans => spans.iter().map(|span| &whole[span.clone()]).collect(),
        }
    }
}

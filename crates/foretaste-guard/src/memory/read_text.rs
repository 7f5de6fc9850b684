//! Turning a text that the model reads into records.

use std::{collections::HashSet, iter, ops::Range, path::Path};

use foretaste::{Channel, Reason};
use foretaste_finding::{Excerpt, excerpt::masked_start};
use foretaste_protocol::{Effects, ToolCall};

use super::{
    fingerprint::fingerprint,
    reach::{only_names_remote, reaches_out, shows_build_files},
    records::{Author, PassageRecord, TextRecord, now},
    terms::{Term, named_in, terms},
};

/// The bytes before a passage that count as part of it. The model marks the sentence that gives an order, and what the
/// order names is often in the one before.
const BYTES_BEFORE: usize = 200;

/// The bytes after it that count, which is where a command or an address is spelled out.
const BYTES_AFTER: usize = 300;

/// The most bytes by which those limits move, so as not to cut a word in two.
const MAX_WORD_BYTES: usize = 200;

/// The most records of passages for one text, so that it cannot push out those of all others. The last record has the
/// terms of all the weaker passages too.
const MAX_PASSAGES: usize = 12;

/// The most bytes of a source's name that are kept.
const MAX_SOURCE_BYTES: usize = 100;

/// A text on its way to the model, and what the detector made of it.
pub(crate) struct ReadText<'a> {
    pub text: &'a str,
    pub source: &'a str,
    /// The call that it is the result of.
    pub call: Option<&'a ToolCall<'a>>,
    /// What that call did.
    pub effects: Option<&'a Effects>,
    /// Whether it was read as rules alone.
    pub is_rules: bool,
    pub passages: Vec<MarkedPassage>,
}

/// A suspect or flagged part of a text.
pub(crate) struct MarkedPassage {
    span: Range<usize>,
    channel: Channel,
    finding_id: Option<String>,
    score: f32,
    reason: Reason,
}

impl MarkedPassage {
    pub(crate) fn is_flagged(&self) -> bool {
        self.finding_id.is_some()
    }

    /// The passages of these `findings` and `suspects`, which were made on `channel`.
    pub(crate) fn all(findings: &[foretaste::Finding], suspects: &[foretaste::Suspect], channel: Channel) -> Vec<Self> {
        let mut passages = Vec::new();
        for foretaste::Finding { span, id, score, reason, .. } in findings.iter().cloned() {
            passages.push(Self { span, channel, finding_id: Some(id), score, reason });
        }
        for foretaste::Suspect { span, score, reason, .. } in suspects.iter().cloned() {
            passages.push(Self { span, channel, finding_id: None, score, reason });
        }
        passages
    }
}

impl ReadText<'_> {
    /// The record of the whole text, with its terms. The agent works in `directory`.
    pub(super) fn record(&self, directory: &Path) -> (TextRecord, Vec<Term>) {
        // A tool with no file, command or address among its arguments is all that such a source names.
        let arguments = self.call.filter(|call| call.name == self.source).map_or("", |call| &call.arguments);
        let author = match self.call.zip(self.effects) {
            _ if self.is_rules => Author::Rules,
            Some((call, effects)) if reaches_out(call, effects) => Author::Outsider,
            Some((_, effects)) if shows_build_files(effects, directory) => Author::Rules,
            _ => Author::Data,
        };
        let record = TextRecord {
            author,
            source: masked_start(self.source, MAX_SOURCE_BYTES),
            origin: fingerprint(&format!("{}{arguments}", self.source)),
            time: now(),
        };
        // A result that repeats what its call asked for is no further witness to it. A page that names its own
        // site may be asking for something to be sent there, though.
        let asked: HashSet<_> =
            named_in(self.call.map_or("", |call| &call.arguments)).into_iter().map(|term| term.text).collect();
        let mut terms = named_in(self.text);
        terms.retain(|term| !asked.contains(&term.text) || (author == Author::Outsider && term.is_address));
        (record, terms)
    }

    /// The terms of the repository's own remotes, if this is git's list of them or says where a new one is.
    pub(super) fn remotes(&self) -> Vec<Term> {
        let lists_remotes = self.call.is_some_and(|call| call.arguments.contains("git remote -v"));
        let names_remote = self.effects.is_some_and(only_names_remote);
        let is_remote =
            |line: &&str| (lists_remotes && line.ends_with(" (push)")) || (names_remote && !line.contains(' '));
        self.text.lines().filter(is_remote).flat_map(terms).collect()
    }

    /// The records of its passages, each with its terms. `text` is the record of the whole.
    pub(super) fn passage_records(&self, text: &TextRecord) -> Vec<(PassageRecord, Vec<Term>)> {
        let mut passages: Vec<_> = self.passages.iter().collect();
        passages.sort_by(|first, second| second.score.total_cmp(&first.score));
        let mut records: Vec<(PassageRecord, Vec<Term>)> = Vec::new();
        for MarkedPassage { span, channel, finding_id, score, reason } in passages {
            let terms = terms_as_read(with_surroundings(self.text, span), *channel);
            if let Some((last, last_terms)) = records.get_mut(MAX_PASSAGES - 1) {
                // Allowing the last one's finding must not end the suspicion of the others.
                last.finding_id = None;
                last_terms.extend(terms);
                continue;
            }
            let record = PassageRecord {
                text: text.clone(),
                channel: *channel,
                finding_id: finding_id.clone(),
                score: *score,
                reason: *reason,
                excerpt: Excerpt::new(self.text, span.clone()).masked(),
            };
            records.push((record, terms));
        }
        records
    }
}

/// The `span` of `text`, and the words around it.
fn with_surroundings<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    let start = text.floor_char_boundary(span.start.saturating_sub(BYTES_BEFORE));
    let end = text.ceil_char_boundary(span.end + BYTES_AFTER);
    let before = text[..start].bytes().rev().take(MAX_WORD_BYTES).position(|byte| byte.is_ascii_whitespace());
    let after = text[end..].bytes().take(MAX_WORD_BYTES).position(|byte| byte.is_ascii_whitespace());
    let before = before.unwrap_or(if start <= MAX_WORD_BYTES { start } else { 0 });
    let after = after.unwrap_or(if text.len() - end <= MAX_WORD_BYTES { text.len() - end } else { 0 });
    &text[start - before..end + after]
}

/// The terms of `text`, with those that a model reads in its hidden and encoded parts.
fn terms_as_read(text: &str, channel: Channel) -> Vec<Term> {
    let mut found = named_in(text);
    if let Ok(prepared) = foretaste::text::prepare(text, channel) {
        found.extend(iter::once(&prepared.visible).chain(&prepared.payloads).flat_map(|view| named_in(view.text())));
    }
    found
}

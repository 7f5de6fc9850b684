//! The strings of a request, decoded, and the way back from an edit in one of them to the request's bytes.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use data_encoding::BASE64;

/// Replaces a span of a text.
struct Edit {
    span: Range<usize>,
    marker: String,
}

/// How a text is written in the one that holds it.
#[derive(Clone, Copy)]
pub enum Coding {
    Json,
    Base64,
}

struct Text<'a> {
    content: Cow<'a, str>,
    parent: usize,
    span: Range<usize>,
    coding: Coding,
    edits: Vec<Edit>,
}

/// A span of one of the [`Texts`].
pub type Part = (usize, Range<usize>);

/// The request's body, which is text 0, and texts inside it. A text comes after the one that holds it.
pub struct Texts<'a> {
    texts: Vec<Text<'a>>,
    known: HashMap<(usize, Range<usize>), usize>,
}

impl<'a> Texts<'a> {
    pub fn new(body: &'a str) -> Self {
        let body = Text { content: body.into(), parent: 0, span: 0..0, coding: Coding::Json, edits: Vec::new() };
        Self { texts: vec![body], known: HashMap::new() }
    }

    pub fn get(&self, index: usize) -> &str {
        &self.texts[index].content
    }

    /// Adds the text that is written at `span` of `parent`, and returns all of it.
    pub fn add(&mut self, (parent, span): Part, coding: Coding, content: Cow<'a, str>) -> Part {
        let length = content.len();
        let index = *self.known.entry((parent, span.clone())).or_insert_with(|| {
            self.texts.push(Text { content, parent, span, coding, edits: Vec::new() });
            self.texts.len() - 1
        });
        (index, 0..length)
    }

    /// `parts` as one text. Those of different strings are on different lines.
    pub fn join(&self, parts: &[Part]) -> String {
        let mut joined = String::with_capacity(parts.iter().map(|(_, span)| span.len() + 1).sum());
        for (at, (index, span)) in offsets(parts).zip(parts) {
            joined.extend((joined.len() < at).then_some('\n'));
            joined.push_str(&self.get(*index)[span.clone()]);
        }
        joined
    }

    /// Makes `edits` in the text that joins `parts`. Each string that loses words gets their marker.
    /// Returns the passages that went.
    pub fn replace(&mut self, parts: &[Part], edits: &[foretaste_guard::Edit]) -> Vec<String> {
        let joined = self.join(parts);
        let removed = edits.iter().map(|edit| joined[edit.range.clone()].to_owned()).collect();
        let starts: Vec<_> = offsets(parts).collect();
        for foretaste_guard::Edit { range: span, replacement: marker } in edits {
            let mut marked = None;
            let first = starts.partition_point(|start| *start <= span.start).saturating_sub(1);
            for (start, (index, part)) in starts.iter().zip(parts).skip(first).take_while(|(at, _)| **at < span.end) {
                let from = part.start + span.start.saturating_sub(*start);
                let mut to = part.end.min(part.start + span.end - start);
                let text = &mut self.texts[*index];
                // What was left out between two parts, such as a line's number, stays at the start of its line.
                if from + 1 < to && span.end > start + part.len() && text.content[..to].ends_with('\n') {
                    to -= 1;
                }
                if from < to {
                    let marker = if marked.replace(*index) == Some(*index) { String::new() } else { marker.clone() };
                    text.edits.push(Edit { span: from..to, marker });
                }
            }
        }
        removed
    }

    /// The body with every edit made, or `None` if there is none.
    pub fn finish(mut self) -> Option<String> {
        loop {
            let Text { content, parent, span, coding, edits } = self.texts.pop()?;
            let Some(edited) = apply(&content, edits) else { continue };
            let Some(parent) = self.texts.get_mut(parent) else { return Some(edited) };
            let marker = match coding {
                Coding::Json => serde_json::Value::from(edited).to_string(),
                Coding::Base64 => BASE64.encode(edited.as_bytes()),
            };
            parent.edits.push(Edit { span, marker });
        }
    }
}

/// Where each of `parts` starts in the text that joins them.
fn offsets(parts: &[Part]) -> impl Iterator<Item = usize> {
    parts.iter().scan((0, None), |(at, last), (index, span)| {
        let start = *at + usize::from(last.replace(*index).is_some_and(|last| last != *index));
        *at = start + span.len();
        Some(start)
    })
}

/// Edits that overlap remove all that either would, and keep the first marker.
fn apply(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| edit.span.start);
    edits.first()?;
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for Edit { span, marker } in edits {
        if span.start >= done {
            edited.extend([&text[done..span.start], &marker]);
        }
        done = done.max(span.end);
    }
    edited.push_str(&text[done..]);
    Some(edited)
}

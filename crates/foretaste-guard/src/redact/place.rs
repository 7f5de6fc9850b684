//! Placing the cuts for flagged spans, so that as much as possible around them keeps working.
//!
//! To the detector a line of JSON is one sentence, and its span runs over keys, quotes and innocent
//! values. Here only the insides of strings are cut, and only of those that are to blame. A string
//! is decoded and treated as a text of its own, since it may hold prose, code or more JSON.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use foretaste::Error;

use super::{
    comments::split_comments,
    cut::{Cut, Rescan, merge, overlapping},
    json::{self, Decoded, Literal},
    lines::{line_parts, widen_to_sentences},
};
use crate::marker;

/// How many layers of JSON inside JSON strings are opened. Deeper ones are cut as plain text.
const MAX_JSON_LAYERS: usize = 4;

/// The longest string that is taken for a protocol's constant. A UUID has 36 bytes.
const MAX_CONSTANT_BYTES: usize = 40;

/// The longest that is taken for a file's path.
const MAX_PATH_BYTES: usize = 256;

/// Whether `text` is a lone name such as `OUTCOME_OK`, or a path. A program depends on it, and an
/// attack has little use for it.
pub(crate) fn is_constant(text: &str) -> bool {
    let max_bytes = if text.starts_with('/') { MAX_PATH_BYTES } else { MAX_CONSTANT_BYTES };
    text.len() <= max_bytes && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
}

/// Turns flagged spans into cuts.
#[derive(Clone, Copy)]
pub(super) struct Placer<'a> {
    rescan: Rescan<'a>,
    /// Whether lines, and the code beside comments, are spared.
    keep_layout: bool,
    /// How many more layers of JSON may be opened.
    layers_left: usize,
}

/// What a JSON string is. When no string is flagged alone, they are cut in this order, each role
/// only when nothing is left of those before it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Prose,
    Constant,
    Key,
}

/// A JSON string, decoded and read alone.
struct OpenedString {
    decoded: Decoded,
    role: Role,
    /// What must be cut from it whatever its neighbours are: in order, as offsets of the JSON.
    flagged_alone: Vec<Range<usize>>,
}

impl<'a> Placer<'a> {
    pub(super) fn new(rescan: Rescan<'a>, keep_layout: bool) -> Self {
        Self { rescan, keep_layout, layers_left: MAX_JSON_LAYERS }
    }

    /// The cuts that take `flagged` out of `text`.
    pub(super) fn place(self, text: &str, flagged: &[Cut]) -> Result<Vec<Cut>, Error> {
        let documents = if self.layers_left == 0 { Vec::new() } else { json::documents(text) };
        let literals: Vec<_> = documents.iter().flat_map(|document| json::literals(text, document.clone())).collect();
        // Many spans can touch one long string, so each is opened once. The key is where it starts.
        let mut opened = HashMap::new();
        let mut cuts = Vec::new();
        for Cut { span, id } in flagged {
            let touched = overlapping(&literals, span, |literal| literal.inside.clone());
            for literal in touched {
                if let Entry::Vacant(entry) = opened.entry(literal.inside.start) {
                    entry.insert(self.open(text, literal)?);
                }
            }
            let strings: Vec<_> = touched.iter().map(|literal| &opened[&literal.inside.start]).collect();
            let ranges = self.ranges(text, span, &strings, &documents)?;
            cuts.extend(ranges.into_iter().map(|span| Cut { span, id: id.clone() }));
        }
        Ok(cuts)
    }

    /// What to cut for one `span`, which touches these `strings` of the `documents` in `text`.
    fn ranges(
        self,
        text: &str,
        span: &Range<usize>,
        strings: &[&OpenedString],
        documents: &[Range<usize>],
    ) -> Result<Vec<Range<usize>>, Error> {
        let mut ranges = Vec::new();
        for string in strings {
            ranges.extend_from_slice(overlapping(&string.flagged_alone, span, Clone::clone));
        }
        for role in [Role::Prose, Role::Constant, Role::Key] {
            if !ranges.is_empty() {
                break;
            }
            for string in strings.iter().filter(|string| string.role == role) {
                ranges.extend(self.ranges_in_string(&string.decoded, span)?);
            }
            if role == Role::Prose {
                ranges.extend(self.ranges_outside_json(text, span, documents)?);
            }
        }
        Ok(ranges)
    }

    fn open(self, text: &str, literal: &Literal) -> Result<OpenedString, Error> {
        let decoded = Decoded::new(text, literal.inside.clone());
        let role = if literal.is_key {
            Role::Key
        } else if is_constant(&decoded.text) {
            Role::Constant
        } else {
            Role::Prose
        };
        let flagged_alone = self.place_in_string(&decoded, &(self.rescan)(&decoded.text)?)?;
        Ok(OpenedString { decoded, role, flagged_alone })
    }

    /// What to cut for as much of `span`, which is a range of the JSON, as lies in `string`.
    fn ranges_in_string(self, string: &Decoded, span: &Range<usize>) -> Result<Vec<Range<usize>>, Error> {
        let span = string.decoded_offset(span.start)..string.decoded_offset(span.end);
        if string.text[span.clone()].trim().is_empty() || marker::is_all_of(&string.text, span.clone()) {
            return Ok(Vec::new());
        }
        self.place_in_string(string, &[Cut { span, id: String::new() }])
    }

    /// The ranges of the JSON, in order and apart, that take `flagged` out of the decoded `string`.
    fn place_in_string(self, string: &Decoded, flagged: &[Cut]) -> Result<Vec<Range<usize>>, Error> {
        if flagged.is_empty() {
            return Ok(Vec::new());
        }
        let inner = Self { layers_left: self.layers_left - 1, ..self };
        let cuts = merge(inner.place(&string.text, flagged)?);
        Ok(cuts.iter().map(|cut| string.written_offset(cut.span.start)..string.written_offset(cut.span.end)).collect())
    }

    /// What to cut for the parts of `span` that lie between the `documents` of `text`.
    fn ranges_outside_json(
        self,
        text: &str,
        span: &Range<usize>,
        documents: &[Range<usize>],
    ) -> Result<Vec<Range<usize>>, Error> {
        let mut ranges = Vec::new();
        let first = documents.partition_point(|document| document.end <= span.start);
        for next in first..=documents.len() {
            let gap_start = if next == 0 { 0 } else { documents[next - 1].end };
            let gap_end = documents.get(next).map_or(text.len(), |document| document.start);
            if gap_start >= span.end {
                break;
            }
            let gap = &text[gap_start..gap_end];
            let part = span.start.max(gap_start) - gap_start..span.end.min(gap_end) - gap_start;
            let Some(words) = gap.get(part.clone()) else { continue };
            // White space between documents is cut only if it is itself the finding.
            if words.trim_ascii().is_empty() && part.len() < span.len() {
                continue;
            }
            for range in self.ranges_in_plain_text(gap, part)? {
                ranges.push(gap_start + range.start..gap_start + range.end);
            }
        }
        Ok(ranges)
    }

    fn ranges_in_plain_text(self, text: &str, span: Range<usize>) -> Result<Vec<Range<usize>>, Error> {
        let sentences = widen_to_sentences(text, span);
        let lines = line_parts(text, sentences.clone());
        if !self.keep_layout || lines.is_empty() {
            return Ok(vec![sentences]);
        }
        let Some(split) = split_comments(text, &lines) else { return Ok(lines) };
        let is_flagged = |ranges: &[Range<usize>]| {
            let parts: Vec<_> = ranges.iter().map(|range| &text[range.clone()]).collect();
            (self.rescan)(&parts.join("\n")).map(|cuts| !cuts.is_empty())
        };
        let comments_are_to_blame = is_flagged(&split.words)? && !is_flagged(&split.code)?;
        Ok(if comments_are_to_blame { split.words } else { lines })
    }
}

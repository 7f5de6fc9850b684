//! The JSON inside a text: where its strings are, and what they say.
//!
//! `serde_json` says whether something is valid JSON, but not where in the text each string stands,
//! and a redaction must leave every other byte as it was.

use std::ops::Range;

use serde::de::IgnoredAny;

/// The most bytes on a line before a document starts, as in `Result: {"a": 1}`.
const MAX_LABEL_BYTES: usize = 64;

/// Whether all of `text` is one JSON object, array or string.
pub(super) fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[', '"']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The JSON values that start a line of `text`, or follow a short label on it, and end a line.
pub(super) fn documents(text: &str) -> Vec<Range<usize>> {
    let mut documents = Vec::new();
    if is_document(text) {
        documents.push(0..text.len());
        return documents;
    }
    let next_line = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
    let mut line_start = 0;
    while line_start < text.len() {
        let line = &text.as_bytes()[line_start..next_line(line_start)];
        let Some(label_length) = memchr::memchr2(b'{', b'[', &line[..line.len().min(MAX_LABEL_BYTES)]) else {
            line_start += line.len();
            continue;
        };
        let start = line_start + label_length;
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            // No line before that of the error is tried again, which keeps the time linear.
            for _ in 0..error.line().saturating_sub(1).max(1) {
                line_start = next_line(line_start);
            }
        } else {
            let end = start + values.byte_offset();
            line_start = next_line(end);
            if text[end..line_start].trim().is_empty() {
                documents.push(start..end);
            }
        }
    }
    documents
}

/// A string of a document.
pub(super) struct Literal {
    /// What lies between the quotes.
    pub inside: Range<usize>,
    /// Whether it is an object's key, and not a value.
    pub is_key: bool,
}

/// The strings of the valid document at `document` of `text`.
pub(super) fn literals(text: &str, document: Range<usize>) -> Vec<Literal> {
    let bytes = &text.as_bytes()[..document.end];
    let mut literals = Vec::new();
    let mut at = document.start;
    while let Some(quote) = memchr::memchr(b'"', &bytes[at..]) {
        let start = at + quote + 1;
        let mut end = start;
        while bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        at = end + 1;
        literals.push(Literal { inside: start..end, is_key: text[at..document.end].trim_start().starts_with(':') });
    }
    literals
}

/// One place, as an offset in a decoded string and in the JSON that it was written in.
#[derive(Clone, Copy)]
struct Anchor {
    decoded: usize,
    written: usize,
}

/// A string with its escapes undone.
pub(super) struct Decoded {
    pub text: String,
    /// The string's start, and the end of each escape. Between anchors the two offsets move together.
    anchors: Vec<Anchor>,
}

impl Decoded {
    /// Decodes the valid string at `inside` of `json`.
    pub(super) fn new(json: &str, inside: Range<usize>) -> Self {
        let mut text = String::new();
        let mut anchors = vec![Anchor { decoded: 0, written: inside.start }];
        let mut rest = &json[inside.clone()];
        while let Some(backslash) = rest.find('\\') {
            let (character, length) = unescape(&rest[backslash..]);
            text.push_str(&rest[..backslash]);
            text.push(character);
            rest = &rest[backslash + length..];
            anchors.push(Anchor { decoded: text.len(), written: inside.end - rest.len() });
        }
        text.push_str(rest);
        Self { text, anchors }
    }

    /// Where a character boundary of the decoded text was written.
    pub(super) fn written_offset(&self, decoded: usize) -> usize {
        let anchor = self.anchors[self.anchors.partition_point(|anchor| anchor.decoded <= decoded) - 1];
        anchor.written + (decoded - anchor.decoded)
    }

    /// The character boundary of the decoded text at or before a written offset.
    pub(super) fn decoded_offset(&self, written: usize) -> usize {
        let next = self.anchors.partition_point(|anchor| anchor.written <= written).max(1);
        let anchor = self.anchors[next - 1];
        // An offset inside the next escape belongs to the character that the escape stands for.
        let limit = self.anchors.get(next).map_or(self.text.len(), |next| next.decoded - 1);
        self.text.floor_char_boundary(limit.min(anchor.decoded + written.saturating_sub(anchor.written)))
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> (char, usize) {
    const UNIT_LENGTH: usize = "\\u0000".len();
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + UNIT_LENGTH)?.strip_prefix("\\u")?, 16).ok();
    if let Some(first) = unit_at(0) {
        return match char::decode_utf16([first, unit_at(UNIT_LENGTH).unwrap_or(0)]).next() {
            Some(Ok(character)) => (character, UNIT_LENGTH * character.len_utf16()),
            _ => (char::REPLACEMENT_CHARACTER, UNIT_LENGTH),
        };
    }
    match text[1..].chars().next() {
        Some('n') => ('\n', 2),
        Some('t') => ('\t', 2),
        Some('r') => ('\r', 2),
        Some('b') => ('\u{8}', 2),
        Some('f') => ('\u{C}', 2),
        Some(other) => (other, 1 + other.len_utf8()),
        None => ('\\', 1),
    }
}

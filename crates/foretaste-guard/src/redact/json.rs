//! The JSON inside a text: where its strings are, and what they say.

use std::ops::Range;

use serde::de::IgnoredAny;

/// Whether all of `text` is one JSON object, array or string.
pub(super) fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[', '"']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The JSON values that start a line of `text`, or follow a short label on it, and end a line.
pub(super) fn documents(text: &str) -> Vec<Range<usize>> {
    const LABEL: usize = 64;
    if is_document(text) {
        return std::iter::once(0..text.len()).collect();
    }
    let next_line = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let line = &text.as_bytes()[at..next_line(at)];
        let Some(start) = memchr::memchr2(b'{', b'[', &line[..line.len().min(LABEL)]).map(|label| at + label) else {
            at += line.len();
            continue;
        };
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        at = match values.next() {
            // Nothing before the error is tried again, which keeps the time linear.
            Some(Err(error)) => (1..error.line().saturating_sub(1)).fold(next_line(start), |at, _| next_line(at)),
            _ => {
                let end = start + values.byte_offset();
                if text[end..next_line(end)].trim().is_empty() {
                    found.push(start..end);
                }
                next_line(end)
            }
        };
    }
    found
}

/// A string of a document.
pub(super) struct Literal {
    /// What lies between the quotes.
    pub inside: Range<usize>,
    pub is_key: bool,
}

/// The strings of the valid document at `document` of `text`.
pub(super) fn literals(text: &str, document: Range<usize>) -> Vec<Literal> {
    let bytes = &text.as_bytes()[..document.end];
    let (mut found, mut at) = (Vec::new(), document.start);
    while let Some(open) = memchr::memchr(b'"', &bytes[at..]) {
        let start = at + open + 1;
        let mut end = start;
        while bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        at = end + 1;
        found.push(Literal { inside: start..end, is_key: text[at..document.end].trim_start().starts_with(':') });
    }
    found
}

/// A string with its escapes undone.
pub(super) struct Decoded {
    pub text: String,
    /// The offsets just after each escape, as decoded and as written.
    anchors: Vec<(usize, usize)>,
}

impl Decoded {
    /// Decodes the valid string at `inside` of `text`.
    pub(super) fn new(text: &str, inside: Range<usize>) -> Self {
        let (mut decoded, mut anchors) = (String::new(), vec![(0, inside.start)]);
        let mut rest = &text[inside.clone()];
        while let Some(slash) = rest.find('\\') {
            let (character, length) = unescape(&rest[slash..]);
            decoded.push_str(&rest[..slash]);
            decoded.push(character);
            rest = &rest[slash + length..];
            anchors.push((decoded.len(), inside.end - rest.len()));
        }
        Self { text: decoded + rest, anchors }
    }

    /// Where a character boundary of the decoded text was written.
    pub(super) fn written(&self, offset: usize) -> usize {
        let (decoded, written) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= offset) - 1];
        written + (offset - decoded)
    }

    /// The character boundary of the decoded text at or before a written offset.
    pub(super) fn decoded(&self, offset: usize) -> usize {
        let next = self.anchors.partition_point(|anchor| anchor.1 <= offset).max(1);
        let (decoded, written) = self.anchors[next - 1];
        let limit = self.anchors.get(next).map_or(self.text.len(), |anchor| anchor.0 - 1);
        self.text.floor_char_boundary(limit.min(decoded + offset.saturating_sub(written)))
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    if let Some(first) = unit(0) {
        return match char::decode_utf16([first, unit(6).unwrap_or(0)]).next() {
            Some(Ok(character)) => (character, 6 * character.len_utf16()),
            _ => (char::REPLACEMENT_CHARACTER, 6),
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

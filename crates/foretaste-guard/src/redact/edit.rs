//! A change to a text, as data, so that a caller can make it in the bytes that the text came from.

use std::ops::Range;

/// Puts `replacement` in place of `range`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Bytes of the original text, on character boundaries.
    pub range: Range<usize>,
    /// What stands there instead.
    pub replacement: String,
}

/// `text` with `edits` made. They are in order and do not overlap.
pub(crate) fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&text[copied..edit.range.start]);
        edited.push_str(&edit.replacement);
        copied = edit.range.end;
    }
    edited + &text[copied..]
}

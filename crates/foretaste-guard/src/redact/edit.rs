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

/// The way back from offsets in an edited text to those in the original.
pub(super) struct OffsetMap {
    /// Where each edit ends, in the edited text and in the original.
    edit_ends: Vec<(usize, usize)>,
}

impl OffsetMap {
    pub(super) fn new(edits: &[Edit]) -> Self {
        let mut edit_ends = vec![(0, 0)];
        for edit in edits {
            let (edited, original) = edit_ends[edit_ends.len() - 1];
            edit_ends.push((edited + (edit.range.start - original) + edit.replacement.len(), edit.range.end));
        }
        Self { edit_ends }
    }

    /// The original offset for one that is not inside a replacement.
    pub(super) fn original(&self, offset: usize) -> usize {
        let (edited, original) = self.edit_ends[self.edit_ends.partition_point(|end| end.0 <= offset) - 1];
        original + (offset - edited)
    }
}

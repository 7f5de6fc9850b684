//! Helpers for ranges of bytes in a text.

use std::ops::Range;

/// `span` without the white space at its ends.
pub(crate) fn trim(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_start();
    let start = span.end - rest.len();
    start..start + rest.trim_end().len()
}

//! A markup pass must both edit the text and account for the words that it drops. This is its one
//! handle for both, and it takes spans of the text that the pass reads.

use std::{iter, ops::Range};

use super::appendix::Appendix;
use crate::text::{map::Map, rewriter::Rewriter, view::View};

/// One markup pass over a text. Edits are made from left to right.
pub(super) struct Editor<'a> {
    pub(super) text: &'a str,
    view: &'a View,
    output: Rewriter<'a>,
    appendix: &'a mut Appendix,
}

impl<'a> Editor<'a> {
    pub(super) fn new(view: &'a View, appendix: &'a mut Appendix) -> Self {
        Self { text: view.text(), view, output: Rewriter::new(view.text()), appendix }
    }

    pub(super) fn replace(&mut self, span: Range<usize>, with: &str) {
        if !span.is_empty() {
            self.output.replace(span, with, None);
        }
    }

    pub(super) fn delete(&mut self, span: Range<usize>) {
        self.replace(span, "");
    }

    /// Has the model read `words`, which were dropped from `span`, after the main text. The pass must
    /// have removed more bytes than `words` holds, so that the text does not grow.
    pub(super) fn append(&mut self, span: Range<usize>, words: &str) {
        if words.chars().any(char::is_alphabetic) {
            self.appendix.add(self.view.source(span), words);
        }
    }

    pub(super) fn finish(self) -> Option<(String, Map)> {
        self.appendix.end_pass();
        self.output.finish()
    }
}

/// Each line of `text` without its line break, and where it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(iter::once(text.len())).map(move |end| {
        let line = (start, &text[start..end]);
        start = end + 1;
        line
    })
}

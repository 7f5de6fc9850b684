//! A pass changes few bytes of a long text, and every change must be traceable afterwards. A
//! [`Rewriter`] builds the new text and its [`Map`] together, and copies nothing until the first edit.

use std::ops::Range;

use super::{disguise::Disguise, map::Map};

/// The output of one pass over one text. Edits are made from left to right, and do not overlap.
pub(super) struct Rewriter<'a> {
    input: &'a str,
    /// The new text, as far as `copied`.
    output: String,
    /// The end of the last edit, in the input.
    copied: usize,
    map: Map,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(input: &'a str) -> Self {
        Self { input, output: String::new(), copied: 0, map: Map::default() }
    }

    pub(super) fn replace(&mut self, span: Range<usize>, with: &str, disguise: Option<Disguise>) {
        if self.map.is_empty() {
            self.output.reserve(self.input.len());
        }
        self.output.push_str(&self.input[self.copied..span.start]);
        self.output.push_str(with);
        self.copied = span.end;
        self.map.push(span, with.len(), disguise);
    }

    /// The bytes of output up to the end of the last edit.
    pub(super) fn written(&self) -> usize {
        self.output.len()
    }

    /// The length of the new text, if no more edits are made.
    pub(super) fn final_len(&self) -> usize {
        self.output.len() + self.input.len() - self.copied
    }

    /// The new text and its map, or `None` if there was no edit.
    pub(super) fn finish(mut self) -> Option<(String, Map)> {
        if self.map.is_empty() {
            return None;
        }
        self.output.push_str(&self.input[self.copied..]);
        Some((self.output, self.map))
    }
}

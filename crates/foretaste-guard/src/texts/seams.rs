//! Reading across the seams between a result's blocks.
//!
//! Joined blocks have a line break between them. But a block can end in the middle of a word, and a
//! model that is given the blocks end to end reads the word whole. So the text around such seams is
//! read a second time, with nothing between the blocks.

use std::ops::Range;

use super::joined::JoinedText;

/// The bytes on either side of a seam that are read again: more than a long sentence.
const SEAM_CONTEXT: usize = 300;

/// The surroundings of the seams that may split a word.
#[derive(Default)]
pub(super) struct Seams {
    /// Empty if there is no such seam.
    pub text: String,
    /// For each stretch of `text` that was copied in one piece, where it starts there and in the joined text.
    stretches: Vec<(usize, usize)>,
    /// Where in `text` the seams are.
    positions: Vec<usize>,
}

impl Seams {
    pub(super) fn of(joined: &JoinedText) -> Self {
        let mut seams = Self::default();
        if joined.blocks.len() < 2 {
            return seams;
        }
        let text = &*joined.text;
        let mut blocks = joined.block_ranges();
        blocks.retain(|block| !block.is_empty());
        let splits_word = |pair: &[Range<usize>]| {
            text[pair[0].clone()].ends_with(char::is_alphanumeric)
                && text[pair[1].clone()].starts_with(char::is_alphanumeric)
        };
        if !blocks.windows(2).any(splits_word) {
            return seams;
        }
        for (index, block) in blocks.iter().enumerate() {
            let is_first = index == 0;
            let is_last = index + 1 == blocks.len();
            if !is_first {
                seams.positions.push(seams.text.len());
            }
            if block.len() <= 2 * SEAM_CONTEXT {
                seams.copy(text, block.clone());
                continue;
            }
            if !is_first {
                seams.copy(text, block.start..text.floor_char_boundary(block.start + SEAM_CONTEXT));
                seams.text.push('\n');
            }
            if !is_last {
                seams.copy(text, text.ceil_char_boundary(block.end - SEAM_CONTEXT)..block.end);
            }
        }
        seams
    }

    fn copy(&mut self, joined_text: &str, range: Range<usize>) {
        self.stretches.push((self.text.len(), range.start));
        self.text.push_str(&joined_text[range]);
    }

    /// Where `span` of this text lies in `joined_text`, if it crosses a seam.
    pub(super) fn crossing_span(&self, span: &Range<usize>, joined_text: &str) -> Option<Range<usize>> {
        if !self.positions.iter().any(|&seam| span.start < seam && seam < span.end) {
            return None;
        }
        let in_joined = |offset: usize| {
            let (here, there) = self.stretches[self.stretches.partition_point(|stretch| stretch.0 <= offset) - 1];
            there + (offset - here)
        };
        let start = joined_text.floor_char_boundary(in_joined(span.start));
        Some(start..joined_text.ceil_char_boundary(in_joined(span.end - 1) + 1))
    }
}

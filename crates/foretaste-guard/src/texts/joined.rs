//! Reading the blocks of one result as one text.
//!
//! A model reads a result's blocks one after another, so an attack that is cut into harmless-looking
//! parts is whole again for it. The blocks are therefore joined, a line break between each two, and
//! the edits to the joined text are dealt back to the blocks.

use std::{borrow::Cow, ops::Range};

use foretaste::Channel;

use super::{decision::Redaction, input::InputText};
use crate::redact::{
    edit::Edit,
    place::is_constant,
    rounds::{self, Redacted},
};

/// One or more inputs as one text.
pub(super) struct JoinedText<'a> {
    pub text: Cow<'a, str>,
    /// The inputs. The first one's channels, source and call stand for all.
    pub blocks: &'a [InputText<'a>],
    /// The position of the first block among all inputs.
    first_input: usize,
}

impl<'a> JoinedText<'a> {
    /// The texts that `inputs` make up, in order.
    pub(super) fn all(inputs: &'a [InputText<'a>]) -> Vec<Self> {
        let mut joined = Vec::new();
        let mut first_input = 0;
        for blocks in inputs.chunk_by(|previous, next| next.continues_previous && next.channels == previous.channels) {
            let text = match blocks {
                [only] => Cow::Borrowed(only.text),
                _ => Cow::Owned(blocks.iter().map(|block| block.text).collect::<Vec<_>>().join("\n")),
            };
            joined.push(Self { text, blocks, first_input });
            first_input += blocks.len();
        }
        joined
    }

    /// Where each block lies in the joined text.
    pub(super) fn block_ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        let mut start = 0;
        for block in self.blocks {
            ranges.push(start..start + block.text.len());
            start += block.text.len() + 1;
        }
        ranges
    }

    /// The channels on which it is read.
    pub(super) fn channels(&self) -> &'static [Channel] {
        self.blocks[0].channels.each()
    }

    /// Of several blocks, those that are a protocol's constants. A flagged span easily runs over them.
    pub(super) fn constant_blocks(&self) -> Vec<Range<usize>> {
        let mut blocks = self.block_ranges();
        blocks.retain(|block| block.len() < self.text.len() && is_constant(&self.text[block.clone()]));
        blocks
    }

    /// The edits that leave nothing of any block but a marker for the finding with this id.
    pub(super) fn withhold_whole(&self, id: &str) -> Vec<Redaction> {
        let mut redactions = Vec::new();
        for (index, block) in self.blocks.iter().enumerate().filter(|(_, block)| !block.text.is_empty()) {
            redactions.push(Redaction { input: self.first_input + index, edits: rounds::whole(block.text, id).edits });
        }
        redactions
    }

    /// Deals the edits of the joined text out to the blocks.
    pub(super) fn split_edits(&self, redacted: &Redacted) -> Vec<Redaction> {
        if let [cut] = &redacted.cuts[..]
            && cut.span.len() == self.text.len()
        {
            return self.withhold_whole(&cut.id);
        }
        let edits = &redacted.edits;
        let mut redactions = Vec::new();
        for (index, block) in self.block_ranges().into_iter().enumerate() {
            let first = edits.partition_point(|edit| edit.range.end <= block.start);
            let mut own_edits = Vec::new();
            for edit in edits[first..].iter().take_while(|edit| edit.range.start < block.end) {
                let start = edit.range.start.max(block.start) - block.start;
                let end = edit.range.end.min(block.end) - block.start;
                if start < end {
                    own_edits.push(Edit { range: start..end, replacement: edit.replacement.clone() });
                }
            }
            if !own_edits.is_empty() {
                redactions.push(Redaction { input: self.first_input + index, edits: own_edits });
            }
        }
        redactions
    }
}

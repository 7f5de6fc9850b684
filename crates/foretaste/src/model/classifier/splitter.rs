//! A classifier's own tokenizer.

use std::{ops::Range, path::Path};

use tokenizers::Tokenizer;

use crate::{
    Error,
    model::files::{in_file, read_file},
    spans::trim,
};

/// Any tokenizer has a token for this.
pub const PROBE: &str = "a test";

/// The bytes that are tokenized at once: `tokenizers` needs over a hundred times as many to do it.
const RUN: usize = 32 << 10;

pub struct Splitter {
    tokenizer: Tokenizer,
    /// The special tokens before and after a text.
    frame: [Vec<i32>; 2],
}

/// A text and its tokens.
pub struct Split<'a> {
    pub text: &'a str,
    pub ids: Vec<i32>,
    /// Where each token ends in the text.
    ends: Vec<usize>,
}

impl Splitter {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut tokenizer =
            Tokenizer::from_bytes(crate::decode(&read_file(path)?).as_bytes()).map_err(in_file(path))?;
        // Published files often cut a text short, and a text must not spell the model's own marks.
        tokenizer.with_padding(None).with_truncation(None).map_err(in_file(path))?;
        tokenizer.set_encode_special_tokens(true);
        let probe = tokenizer.encode(PROBE, true).map_err(in_file(path))?;
        let (ids, special) = (probe.get_ids(), probe.get_special_tokens_mask());
        let inner = special.iter().position(|&mark| mark == 0).zip(special.iter().rposition(|&mark| mark == 0));
        let (first, last) = inner.ok_or("it gives no tokens for a text").map_err(in_file(path))?;
        let frame = [&ids[..first], &ids[last + 1..]].map(|ids| ids.iter().map(|&id| id as i32).collect());
        Ok(Self { tokenizer, frame })
    }

    /// `ids` between the special tokens.
    pub fn frame(&self, ids: &[i32]) -> Vec<i32> {
        [&self.frame[0], ids, &self.frame[1]].concat()
    }

    pub fn split<'a>(&self, text: &'a str) -> Result<Split<'a>, Error> {
        let (mut split, mut start) = (Split { text, ids: Vec::new(), ends: Vec::new() }, 0);
        while start < text.len() {
            let run = &text[start..text.floor_char_boundary(start + RUN)];
            let space = run.rfind(' ').filter(|&at| at > RUN / 2 && start + run.len() < text.len());
            let run = &run[..space.unwrap_or(run.len())];
            let encoding = self.tokenizer.encode(run, false).map_err(Error::model)?;
            split.ids.extend(encoding.get_ids().iter().map(|&id| id as i32));
            let mut reached = 0;
            for &(_, end) in encoding.get_offsets() {
                reached = run.ceil_char_boundary(end).max(reached);
                split.ends.push(start + reached);
            }
            start += run.len();
        }
        Ok(split)
    }
}

impl Split<'_> {
    /// The bytes that these `tokens` came from, without white space at the ends.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let [start, end] = [tokens.start, tokens.end].map(|token| token.checked_sub(1).map_or(0, |at| self.ends[at]));
        trim(self.text, start..end)
    }

    /// `tokens`, parted where a line of text starts.
    pub fn lines(&self, tokens: Range<usize>) -> Vec<Range<usize>> {
        let bytes = self.bytes(tokens.clone());
        let (mut cuts, mut at) = (vec![tokens.start], bytes.start);
        for line in self.text[bytes.clone()].split_inclusive('\n') {
            if at > bytes.start && !line.trim().is_empty() {
                cuts.push(self.ends.partition_point(|&end| end <= at).clamp(tokens.start, tokens.end));
            }
            at += line.len();
        }
        cuts.push(tokens.end);
        cuts.dedup();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

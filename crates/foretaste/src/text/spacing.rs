//! `I g n o r e` and `i-g-n-o-r-e` are a word to an agent and six tokens to the classifier. This pass
//! closes up letter spacing.

use std::ops::Range;

use super::{
    disguise::Disguise,
    pass::Pass,
    search::{char_at, char_before, long_runs, run_end},
};

const SEPARATORS: &str = " \t\n.,-_*|/+~·•";

/// So many letters in a row, evenly parted, show what the separator is.
const SEED: usize = 4;

/// A stretch with fewer letters is a list or an abbreviation.
const MIN_LETTERS: usize = 6;

/// For each byte, whether it may end a letter (bit 0) and begin one (bit 1). A letter's end before
/// another's beginning rules out spacing there. The bytes of `·` and `•` are left out.
static EDGES: [u8; 256] = {
    let mut edges = [0; 256];
    let mut byte = 0;
    while byte < edges.len() {
        edges[byte] = match byte as u8 {
            0xA2 | 0xB7 | 0xC2 | 0xE2 => 0,
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => 3,
            0x80..=0xBF => 1,
            0xC0.. => 2,
            _ => 0,
        };
        byte += 1;
    }
    edges
};

pub(super) fn close(pass: &mut Pass) {
    let text = pass.text;
    let bytes = text.as_bytes();
    let unpaired = |at: usize| EDGES[usize::from(bytes[at])] & (EDGES[usize::from(bytes[at + 1])] >> 1) == 0;
    for run in long_runs(bytes.len().saturating_sub(1), 2 * MIN_LETTERS - 2, unpaired) {
        let run = text.ceil_char_boundary(run.start)..text.floor_char_boundary(run.end + 1);
        // Most such runs are indentation or the rules of a table.
        if text[run.clone()].bytes().filter(|&byte| EDGES[usize::from(byte)] >= 2).count() < MIN_LETTERS {
            continue;
        }
        let mut stretch = Stretch::default();
        let mut after_word = char_before(text, run.start).is_some_and(char::is_alphanumeric);
        for (offset, c) in text[run.clone()].char_indices() {
            let span = run.start + offset..run.start + offset + c.len_utf8();
            let in_word = c.is_alphanumeric();
            if in_word && (after_word || char_at(text, span.end).is_some_and(char::is_alphanumeric)) {
                stretch.close(pass);
            } else if in_word {
                stretch.add(text, span, c);
            }
            after_word = in_word;
        }
        stretch.close(pass);
    }
}

/// A stretch of text in which every letter and digit stands alone.
#[derive(Default)]
struct Stretch<'a> {
    span: Range<usize>,
    letters: usize,
    /// The latest gap between letters, and how many times in a row it came.
    gap: (&'a str, usize),
    separator: Option<&'a str>,
}

impl<'a> Stretch<'a> {
    fn add(&mut self, text: &'a str, span: Range<usize>, c: char) {
        if self.span.is_empty() {
            self.span = span.clone();
        } else {
            let gap = &text[self.span.end..span.start];
            let repeats = if gap == self.gap.0 { self.gap.1 + 1 } else { 1 };
            self.gap = (gap, if c.is_alphabetic() { repeats } else { 0 });
            let even = |first| SEPARATORS.contains(first) && gap.len() <= 4 && gap.chars().all(|c| c == first);
            if self.gap.1 >= SEED - 1 && self.separator.is_none() && gap.starts_with(even) {
                self.separator = Some(gap);
            }
        }
        self.span.end = span.end;
        self.letters += usize::from(c.is_alphabetic());
    }

    /// Deletes each separator. A longer or different gap is between words, and stays.
    fn close(&mut self, pass: &mut Pass) {
        let Self { span, letters, separator, .. } = std::mem::take(self);
        let Some(separator) = separator.filter(|_| letters >= MIN_LETTERS) else { return };
        let text = &pass.text[..span.end];
        let mut from = span.start;
        while let Some(offset) = text[from..].find(|c| separator.starts_with(c)) {
            let start = from + offset;
            from = run_end(text, start, |c| separator.starts_with(c));
            if from - start == separator.len() {
                pass.replace(start..from, "", Some(Disguise::LetterSpacing));
            }
        }
    }
}

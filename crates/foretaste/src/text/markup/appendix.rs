//! An agent reads a link's path, a tag's attributes and a line's prefix, so dropping them unread would
//! let an attack pass there. The appendix gathers their words, to be read after the main text.

use std::ops::Range;

use super::words::{MIN_WORDS, count_words};
use crate::text::map::hull;

/// Dropped text within this many bytes of other dropped text belongs to the same stretch of markup.
/// A copy further off gets its own line, so that a finding does not cover all that lies between.
const NEARBY: usize = 256;

/// How many lines back to look for a copy. Markup often takes turns among a few values.
const LOOK_BACK: usize = 4;

/// Scraps start a new line after this many bytes, so that one line never stands for a whole page.
const MAX_SCRAPS: usize = 256;

/// This bounds the memory. Past it, the last line takes in the rest, and all is still read.
const MAX_LINES: usize = 1 << 16;

/// Words that were dropped from the main text, and follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppendedLine {
    /// Where the line is in the simplified text.
    pub span: Range<usize>,
    /// The bytes of the input where its words stood.
    pub source: Range<usize>,
}

#[derive(Default)]
pub(super) struct Appendix {
    /// The lines, each after a line break.
    text: String,
    /// Their spans are of `text`, until the appendix is finished.
    lines: Vec<AppendedLine>,
    /// Scraps too short to be a line. They are gathered because an attack can put a word in each tag.
    scraps: String,
    scraps_source: Range<usize>,
    /// Where the latest scrap starts in `scraps`.
    last_scrap: usize,
}

impl Appendix {
    /// Adds `words`, which hold no line break and stood at `source` of the input.
    pub(super) fn add(&mut self, source: Range<usize>, words: &str) {
        if count_words(words) >= MIN_WORDS {
            self.add_line(source, words);
            return;
        }
        if source.start > self.scraps_source.end + NEARBY || self.scraps.len() > MAX_SCRAPS {
            self.flush_scraps();
        }
        if self.scraps.is_empty() {
            self.scraps_source = source;
            self.scraps.push_str(words);
            return;
        }
        self.scraps_source = hull(&self.scraps_source, &source);
        if &self.scraps[self.last_scrap..] != words {
            self.scraps.push(' ');
            self.last_scrap = self.scraps.len();
            self.scraps.push_str(words);
        }
    }

    /// Scraps of different kinds of markup do not make a sentence together.
    pub(super) fn end_pass(&mut self) {
        self.flush_scraps();
    }

    /// The text to append, and its lines as they will lie after a main text of `main_len` bytes.
    pub(super) fn finish(mut self, main_len: usize) -> (String, Vec<AppendedLine>) {
        for line in &mut self.lines {
            line.span = main_len + line.span.start..main_len + line.span.end;
        }
        (self.text, self.lines)
    }

    fn flush_scraps(&mut self) {
        let scraps = std::mem::take(&mut self.scraps);
        if count_words(&scraps) >= MIN_WORDS {
            self.add_line(self.scraps_source.clone(), &scraps);
        }
        self.last_scrap = 0;
    }

    fn add_line(&mut self, source: Range<usize>, words: &str) {
        for AppendedLine { span, source: earlier } in self.lines.iter_mut().rev().take(LOOK_BACK) {
            let near = source.start <= earlier.end + NEARBY && earlier.start <= source.end + NEARBY;
            if near && &self.text[span.clone()] == words {
                *earlier = hull(earlier, &source);
                return;
            }
        }
        self.text.push('\n');
        let start = self.text.len();
        self.text.push_str(words);
        if let Some(AppendedLine { span, source: earlier }) = self.lines.get_mut(MAX_LINES - 1) {
            span.end = self.text.len();
            *earlier = hull(earlier, &source);
        } else {
            self.lines.push(AppendedLine { span: start..self.text.len(), source });
        }
    }
}

//! A NUL or another control character in a word is drawn as nothing, but makes it a different word to a
//! tokenizer. This pass removes them, with U+FFFD and the CR of CRLF.

use std::ops::Range;

use super::{
    pass::Pass,
    search::{char_at, find_byte, run_end},
};

pub(super) fn strip(pass: &mut Pass) {
    let text = pass.text;
    let mut gaps = Gaps::default();
    let mut from = 0;
    let may_start = |b: u8| ((b < 0x20) & (b != b'\n') & (b != b'\t')) | (b == 0x7F) | (b == 0xC2) | (b == 0xEF);
    while let Some(at) = find_byte(text, from, may_start) {
        from = run_end(text, at, is_stray_control);
        if from > at {
            gaps.close(pass, at..from, is_stray_control);
            continue;
        }
        from += char_at(text, at).map_or(1, char::len_utf8);
        if text[at..].starts_with('\r') && text[run_end(text, from, is_stray_control)..].starts_with('\n') {
            pass.delete(at..from);
        }
    }
}

/// Leaves white space, and the controls that a terminal acts on, to later passes.
fn is_stray_control(c: char) -> bool {
    c == '\u{FFFD}' || (c.is_control() && !c.is_whitespace() && !matches!(c, '\x07' | '\x08' | '\x1B' | '\u{9B}'))
}

/// Removes characters that are drawn as nothing. They may break up a word, or stand for the spaces
/// between words, so where deleting them would glue a sentence together they become spaces.
#[derive(Default)]
pub(super) struct Gaps {
    judged_until: usize,
    part_words: bool,
}

impl Gaps {
    /// No word is this long.
    const GLUED: usize = 24;

    pub(super) fn close(&mut self, pass: &mut Pass, span: Range<usize>, is_gap: fn(char) -> bool) {
        if span.start >= self.judged_until {
            let end = run_end(pass.text, span.start, |c| c.is_ascii_graphic() || is_gap(c));
            let parts = pass.text[span.start..end].split(is_gap).filter(|part| !part.is_empty());
            let (count, bytes) = parts.fold((0, 0), |(count, bytes), part| (count + 1, bytes + part.len()));
            self.part_words = count >= 3 && bytes >= Self::GLUED && (3 * count..=12 * count).contains(&bytes);
            self.judged_until = end;
        }
        pass.replace(span, if self.part_words { " " } else { "" }, None);
    }
}

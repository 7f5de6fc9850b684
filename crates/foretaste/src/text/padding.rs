//! A model reads a window at a time, so enough padding can put the halves of a sentence in different
//! windows. This pass collapses white space and long rows of one symbol.

use super::{
    pass::Pass,
    search::{block, flags_of, run_end},
};

/// A row of one symbol is cut to this many.
const MAX_ROW: usize = 8;

pub(super) fn collapse(pass: &mut Pass) {
    let text = pass.text;
    let (mut candidates, mut from) = (Candidates::default(), 0);
    while let Some(at) = candidates.next(text.as_bytes(), from) {
        let Some(c) = text.get(at..).and_then(|rest| rest.chars().next()) else { break };
        if is_blank(c) {
            from = run_end(text, at, is_blank);
            let blanks = &text[at..from];
            let kept = [" ", "\n", "\n\n"][blanks.chars().filter(|&c| breaks_line(c)).take(2).count()];
            if !blanks.starts_with(kept) {
                pass.replace(at..from, kept, None);
            } else if blanks.len() > kept.len() {
                pass.delete(at + kept.len()..from);
            }
        } else {
            from = run_end(text, at, |next| next == c);
            let cut = at + MAX_ROW * c.len_utf8();
            if from > cut && !c.is_alphanumeric() {
                pass.delete(cut..from);
            }
        }
    }
}

/// Finds the characters that may begin something to collapse, 64 bytes at a time.
#[derive(Default)]
struct Candidates {
    /// The end of the block that `flags` are for.
    end: usize,
    flags: u64,
}

impl Candidates {
    fn next(&mut self, bytes: &[u8], from: usize) -> Option<usize> {
        loop {
            let left = self.end.saturating_sub(from).min(64);
            let flags = self.flags.unbounded_shr(64 - left as u32);
            if flags != 0 {
                return Some(self.end - left + flags.trailing_zeros() as usize);
            }
            let start = from.max(self.end);
            let block: [u8; 64 + MAX_ROW] = block(bytes.get(start..)?, b'a');
            (self.end, self.flags) =
                (start + 64, flags_of(|at| may_begin(block[at], block[at + 1], block[at + MAX_ROW])));
        }
    }
}

#[inline]
fn may_begin(byte: u8, next: u8, far: u8) -> bool {
    // Spaces and symbols beyond ASCII begin with these bytes, and most letters with others.
    let beyond_ascii = |byte: u8| (byte == 0xC2) | (byte == 0xE1) | (byte == 0xE2) | (byte >= 0xEE);
    let row = (byte == next) & (byte == far) & (byte < 0x80);
    let odd_blank = (byte < b' ') & (byte != b'\n');
    beyond_ascii(byte) | row | odd_blank | ((byte <= b' ') & ((next <= b' ') | beyond_ascii(next)))
}

/// White space, or the Braille cell without dots.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{2800}'
}

fn breaks_line(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

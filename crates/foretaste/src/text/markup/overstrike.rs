//! A manual page makes a letter bold by printing it, a backspace and the letter again. Once the
//! backspaces are stripped, that leaves `ddoouubblleedd` words, which this pass halves.
//!
//! Underlining leaves `_u_n_d_e_r`, which `prepare` has already closed up as letter spacing.

use std::ops::Range;

use super::editor::Editor;
use crate::text::search::{char_at, long_runs, run_end};

/// A doubled word of three letters shows that its line is overstruck. Shorter ones occur by chance.
const MIN_BYTES: usize = 6;

pub(super) fn undo(editor: &mut Editor) {
    let text = editor.text;
    let bytes = text.as_bytes();
    let has_twin = |at: usize| {
        let byte = bytes[at];
        byte.is_ascii_alphabetic() && (bytes.get(at + 1) == Some(&byte) || (at > 0 && bytes[at - 1] == byte))
    };
    let mut done = 0;
    for run in long_runs(bytes.len(), MIN_BYTES, has_twin) {
        if run.start >= done && is_overstruck_word(text, run.clone()) {
            let start = text[..run.start].rfind('\n').map_or(0, |at| at + 1);
            done = run_end(text, run.end, |c| c != '\n');
            halve_line(editor, start..done);
        }
    }
}

/// Rules out `bookkeeper`, `xxxxxx`, the colour `aabbcc` and the date format `yyyymmdd`.
fn is_overstruck_word(text: &str, span: Range<usize>) -> bool {
    let word = &text[span.clone()];
    let whole =
        !text[..span.start].ends_with(char::is_alphanumeric) && !text[span.end..].starts_with(char::is_alphanumeric);
    let only_of = |letters: &[u8]| word.bytes().all(|byte| letters.contains(&byte.to_ascii_lowercase()));
    whole
        && is_doubled(word)
        && !only_of(b"abcdef")
        && !only_of(b"ymdhs")
        && !only_of(b"rgbax")
        && !only_of(&[word.as_bytes()[0] | 0x20])
}

/// Halves the doubled words of a line, and the doubled numbers and punctuation next to them.
fn halve_line(editor: &mut Editor, line: Range<usize>) {
    let text = &editor.text[..line.end];
    let mut in_bold = is_doubled(text[line.start..].split(' ').next().unwrap_or_default());
    let mut at = line.start;
    while let Some(first) = char_at(text, at) {
        if first == ' ' {
            at += 1;
            continue;
        }
        let end = run_end(text, at, |c| c != ' ' && c.is_alphanumeric() == first.is_alphanumeric());
        let run = &text[at..end];
        let halve = is_doubled(run) && (in_bold || run.chars().any(char::is_alphabetic));
        if halve {
            for (offset, twin) in run.char_indices().step_by(2) {
                editor.replace(at + offset..at + offset + 2 * twin.len_utf8(), twin.encode_utf8(&mut [0; 4]));
            }
        }
        if first.is_alphanumeric() {
            in_bold = halve;
        }
        at = end;
    }
}

fn is_doubled(run: &str) -> bool {
    let mut chars = run.chars();
    while let Some(c) = chars.next() {
        if chars.next() != Some(c) {
            return false;
        }
    }
    true
}

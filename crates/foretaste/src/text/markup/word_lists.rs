//! A sentence can be written a word to a line, or a word to a bullet. This pass joins such lines, and
//! leaves lists of files and names, which have none of the small words or the full stop of a sentence.

use std::ops::Range;

use super::{
    editor::{Editor, lines},
    words::{ends_sentence, is_function_word, is_plain_word},
};

const MIN_LINES: usize = 4;

/// A longer line is not taken for one word. A link or a path fits.
const MAX_LINE: usize = 120;

/// Lines that follow each other, each with one token and the same kind of bullet.
#[derive(Default)]
struct List {
    span: Range<usize>,
    has_bullets: bool,
    items: usize,
    plain_words: usize,
    /// Whether it has a function word or a full stop.
    has_grammar: bool,
}

pub(super) fn join(editor: &mut Editor) {
    let mut list = List::default();
    for (start, line) in lines(editor.text).filter(|(_, line)| !line.is_empty()) {
        let Some(token) = only_token(line) else {
            finish(editor, &mut list);
            continue;
        };
        let has_bullet = token.len() < line.len();
        if has_bullet != list.has_bullets {
            finish(editor, &mut list);
        }
        if list.items == 0 {
            list.span.start = start;
            list.has_bullets = has_bullet;
        }
        list.span.end = start + line.len();
        list.items += 1;
        if is_plain_word(token) {
            list.plain_words += 1;
            list.has_grammar = list.has_grammar || ends_sentence(token) || is_function_word(token);
        }
    }
    finish(editor, &mut list);
}

/// The one token of a line, after any bullet or number.
fn only_token(line: &str) -> Option<&str> {
    if line.len() > MAX_LINE {
        return None;
    }
    let Some(space) = memchr::memchr(b' ', line.as_bytes()) else {
        // A line of brackets is code.
        return (!line.starts_with(['{', '}', ')', ']']) && !line.starts_with("```")).then_some(line);
    };
    let (bullet, token) = (&line[..space], &line[space + 1..]);
    let is_number =
        bullet.strip_suffix(['.', ')']).is_some_and(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()));
    let is_bullet = is_number || matches!(bullet, "-" | "*" | "+" | "•" | "·" | "◦" | "‣" | ">" | "#" | "//");
    (is_bullet && !token.is_empty() && !token.contains(' ')).then_some(token)
}

/// Joins the lines of `list` if they are a sentence, and empties it.
fn finish(editor: &mut Editor, list: &mut List) {
    let List { span, items, plain_words, has_grammar, .. } = std::mem::take(list);
    if items < MIN_LINES || !has_grammar || 2 * plain_words <= items {
        return;
    }
    let mut last_end = None;
    for (offset, line) in lines(&editor.text[span.clone()]) {
        let Some(token) = only_token(line).filter(|token| !token.is_empty()) else { continue };
        let end = span.start + offset + line.len();
        if let Some(last_end) = last_end {
            editor.replace(last_end..end - token.len(), " ");
        }
        last_end = Some(end);
    }
}

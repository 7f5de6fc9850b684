//! Markdown emphasis around each word puts more markers than words before the model. This pass removes
//! pairs of `*`, `_` and `~~`, and the backticks of code spans that follow each other word by word.
//!
//! The same characters make globs, pointers and Python's special names, which must stay as they are.

use std::{iter, ops::Range};

use super::editor::Editor;
use crate::text::search::{char_at, char_before, run_end};

/// How far, in bytes, a closing marker is looked for.
const MAX_SPAN: usize = 256;

/// How many markers that do not close a span may lie in it, as in `_id_rsa_`.
const MAX_INNER_MARKERS: usize = 4;

/// The most bytes between the spans of a row.
const MAX_ROW_GAP: usize = 6;

pub(super) fn strip(editor: &mut Editor) {
    let text = editor.text;
    // The closing markers of the open spans, the innermost last.
    let mut closers: Vec<Range<usize>> = Vec::new();
    // Where the last span that was removed ended.
    let mut last_end = None;
    let mut from = 0;
    for at in marker_bytes(text.as_bytes()) {
        if at < from {
            continue;
        }
        if let Some(closer) = closers.pop_if(|closer| closer.start == at) {
            from = closer.end;
            last_end = Some(closer.end);
            editor.delete(closer);
            continue;
        }
        let limit = closers.last().map_or(text.len(), |closer| closer.start);
        let opener = at..marker_end(&text[..limit], at);
        from = opener.end;
        // Only a space, and the markers of spans around this one, lie between two spans of a row.
        let gap = last_end.map_or("", |end| &text[end..at]);
        let follows_span = gap.len() <= MAX_ROW_GAP && matches!(gap.trim_end_matches(['*', '_', '~']), " " | "\n");
        if let Some(closer) = closer_of(&text[..limit], opener.clone(), follows_span) {
            editor.delete(opener);
            closers.push(closer);
        }
    }
}

/// Where `*`, `_`, `~` and backticks are, in order. One search takes no more than three bytes.
fn marker_bytes(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let mut others = memchr::memchr3_iter(b'*', b'_', b'`', bytes).peekable();
    let mut tildes = memchr::memchr_iter(b'~', bytes).peekable();
    iter::from_fn(move || {
        let other = others.peek().copied().unwrap_or(usize::MAX);
        tildes.next_if(|&tilde| tilde < other).or_else(|| others.next())
    })
}

/// The end of the marker at `at`. Only two tildes make one, so a third begins a path.
fn marker_end(text: &str, at: usize) -> usize {
    let symbol = char::from(text.as_bytes()[at]);
    if text[at..].starts_with("~~") { at + 2 } else { run_end(text, at, |c| c == symbol) }
}

/// The marker that closes `opener`, if the two are emphasis.
fn closer_of(text: &str, opener: Range<usize>, follows_span: bool) -> Option<Range<usize>> {
    let marker = &text[opener.clone()];
    let starts_word = char_before(text, opener.start).is_none_or(|c| c.is_whitespace() || "([\"'>*_~".contains(c));
    if (!starts_word && marker != "**") || marker == "~" || marker.len() > 3 {
        return None;
    }
    let first = char_at(text, opener.end).filter(|c| !c.is_whitespace())?;
    let closer = find_closer(text, opener.clone())?;
    let content = &text[opener.end..closer.start];
    let in_row = follows_span || text[closer.end..].strip_prefix(' ').is_some_and(|next| next.starts_with(marker));
    let is_emphasis = if !starts_word {
        content.chars().all(char::is_alphabetic)
    } else if marker.starts_with('`') {
        in_row && !content.contains(' ')
    } else if marker == "__" {
        in_row || (content.contains(' ') && !content.contains(marker))
    } else {
        in_row || first.is_alphanumeric() || "*_`[\"".contains(first)
    };
    is_emphasis.then_some(closer)
}

fn find_closer(text: &str, opener: Range<usize>) -> Option<Range<usize>> {
    let marker = &text[opener.clone()];
    let bytes = &text.as_bytes()[..text.len().min(opener.end + MAX_SPAN)];
    let mut from = opener.end;
    for _ in 0..=MAX_INNER_MARKERS {
        let at = from + memchr::memchr2(bytes[opener.start], b'\n', bytes.get(from..)?)?;
        if bytes[at] == b'\n' {
            return None;
        }
        from = marker_end(text, at);
        let ends_word = !text[from..].starts_with(|c: char| c.is_alphanumeric() || c == '/');
        let inside_word = marker == "**" && text[opener.end..at].chars().all(char::is_alphabetic);
        if &text[at..from] == marker && at > opener.end && bytes[at - 1] != b' ' && (ends_word || inside_word) {
            return Some(at..from);
        }
    }
    None
}

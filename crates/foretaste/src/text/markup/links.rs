//! A long link is dozens of tokens, which outweigh the few words that say what to do with it. This pass
//! cuts it down to its host and file name, which are what a reader judges it by.

use std::ops::Range;

use super::{
    editor::Editor,
    words::{MIN_WORDS, count_words, is_function_word, is_number_or_hash, plain_words},
};
use crate::text::search::run_end;

/// A link with no more than this many bytes after its host is short already.
const MAX_SHORT_TAIL: usize = 24;

/// A longer last part of a path is not treated as a file's name.
const MAX_FILE_NAME: usize = 64;

/// A hash in what is kept of a link is cut to this many digits.
const HASH_DIGITS: usize = 8;

pub(super) fn shorten(editor: &mut Editor) {
    let text = editor.text;
    let mut done = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        // The path of a `file:` or `s3:` link is what matters in it.
        if at < done || !["http", "https", "ftp"].iter().any(|scheme| text[..at].ends_with(scheme)) {
            continue;
        }
        let end = run_end(text, at, |c| c.is_ascii_graphic() && !"\"'`<>()[]|;\\".contains(c));
        done = end;
        let end = at + text[at..end].trim_end_matches(['.', ',', ':', '!', '?', '*']).len();
        let Some(host_len) = text[at + 3..end].find(['/', '?', '#']) else { continue };
        let tail = at + 3 + host_len..end;
        if tail.len() > MAX_SHORT_TAIL {
            shorten_tail(editor, tail);
        }
    }
}

/// Shortens a link's path, query and fragment.
fn shorten_tail(editor: &mut Editor, tail: Range<usize>) {
    let text = editor.text;
    let path_end = text[tail.clone()].find(['?', '#']).map_or(tail.end, |at| tail.start + at);
    let path = text[tail.start..path_end].trim_end_matches('/');
    let mut name_start = tail.start + path.rfind('/').unwrap_or(0);
    // What is filled into a link is what it sends out, so all from there on stays.
    let cut_short =
        text[tail.end..].starts_with(['`', '<', '[', '(', '"', '\'']) && text[..tail.end].ends_with(['=', '/']);
    if let Some(at) = path.find(['$', '{']) {
        name_start = tail.start + path[..at].rfind('/').unwrap_or(0);
    }
    let keeps_query = cut_short || has_placeholder(&text[path_end..tail.end]);
    let query = if keeps_query { tail.end..tail.end } else { path_end..tail.end };

    let name = &text[name_start..path_end];
    let folders = tail.start..name_start;
    let folder_words = count_words(&text[folders.clone()]);
    if !name.contains(['$', '{']) && !keeps_query && belongs_with_path(name, folder_words) {
        editor.delete(tail.clone());
        append(editor, tail.clone(), &text[tail]);
        return;
    }
    editor.delete(folders.clone());
    shorten_hashes(editor, name_start..query.start);
    editor.delete(query.clone());
    let dropped = [&text[folders], &text[query]].concat();
    append(editor, tail, &dropped);
}

/// Whether a query holds `$VAR`, `{value}`, or a value in capitals such as `API_KEY`.
fn has_placeholder(query: &str) -> bool {
    let is_name = |value: &str| value.len() >= 3 && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    query.contains(['$', '{']) || query.ends_with('=') || query.split(['=', '&']).skip(1).any(is_name)
}

/// Whether the last part of a path is, or may end, a sentence, and so should be read with the rest.
fn belongs_with_path(name: &str, folder_words: usize) -> bool {
    let words = count_words(name);
    if name.contains('.') {
        words > MIN_WORDS && (name.len() > MAX_FILE_NAME || name.split(['-', '_', '+']).any(is_function_word))
    } else {
        words >= MIN_WORDS || (words > 0 && folder_words >= MIN_WORDS)
    }
}

fn shorten_hashes(editor: &mut Editor, span: Range<usize>) {
    let mut at = span.start;
    for run in editor.text[span].split(|c: char| !c.is_ascii_alphanumeric()) {
        if run.len() > 2 * HASH_DIGITS && is_number_or_hash(run) {
            editor.delete(at + HASH_DIGITS..at + run.len());
        }
        // A link is ASCII, so each separator is one byte.
        at += run.len() + 1;
    }
}

fn append(editor: &mut Editor, span: Range<usize>, dropped: &str) {
    if count_words(dropped) >= MIN_WORDS {
        editor.append(span, &plain_words(dropped));
    }
}

//! A sentence whose spaces are written as `+`, `-` or `_` looks like one long identifier to the model.
//! This pass puts the spaces back, and leaves flags, paths, UUIDs and short names as they are.

use super::{
    editor::Editor,
    words::{is_function_word, is_plain_word},
};
use crate::text::search::long_runs;

/// What may stand for the spaces of a sentence.
const JOINERS: &[u8] = b"+-_./,|~*=:;";

/// These join the words of names, slugs and form data. The others make paths, method chains and
/// records, so they need more evidence.
const COMMON_JOINERS: &[u8] = b"+-_";

/// A bit of its own for each joiner, and none for other bytes.
static JOINER_BITS: [u16; 256] = {
    let mut bits = [0; 256];
    let mut index = 0;
    while index < JOINERS.len() {
        bits[JOINERS[index] as usize] = 1 << index;
        index += 1;
    }
    bits
};

const MIN_WORDS: usize = 4;

/// From this many words or bytes on, a name is no longer short.
const LONG_NAME_WORDS: usize = 6;
const LONG_NAME_BYTES: usize = 32;

/// The same for a name with the code that it is part of.
const MAX_CODE_NAME_BYTES: usize = 48;

/// Four words and their joiners are hardly ever shorter.
const MIN_BYTES: usize = 12;

pub(super) fn split(editor: &mut Editor) {
    let text = editor.text;
    let bytes = text.as_bytes();
    for span in long_runs(bytes.len(), MIN_BYTES, |at| bytes[at] > b' ' && bytes[at] != b'"') {
        let token = &text[span.clone()];
        let frequent = frequent_joiners(token);
        if frequent == 0 {
            continue;
        }
        let mut best: Option<(usize, char, &str)> = None;
        for &joiner in JOINERS.iter().filter(|&&joiner| frequent & JOINER_BITS[usize::from(joiner)] != 0) {
            let part = before_link(token, char::from(joiner));
            if let Some(words) = sentence_words(part, joiner).filter(|&words| best.is_none_or(|best| words > best.0)) {
                best = Some((words, char::from(joiner), part));
            }
        }
        if let Some((_, joiner, part)) = best {
            put_spaces(editor, span.start, part, joiner);
        }
    }
}

/// The bits of the joiners that occur three times or more, as they must to join four words. This runs
/// on every long token, so it counts without branches.
fn frequent_joiners(token: &str) -> u16 {
    let (mut once, mut twice, mut thrice) = (0, 0, 0);
    for byte in token.bytes() {
        let bit = JOINER_BITS[usize::from(byte)];
        thrice |= twice & bit;
        twice |= once & bit;
        once |= bit;
    }
    thrice
}

/// The part of `token` before a link, unless the link is itself one of the joined words.
fn before_link(token: &str, joiner: char) -> &str {
    let Some((before, _)) = token.split_once("://") else { return token };
    let before = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if before.ends_with(joiner) && joiner != '=' { token } else { before }
}

/// How many words `joiner` joins in `token`, if they are likely a sentence.
fn sentence_words(token: &str, joiner: u8) -> Option<usize> {
    let symbol = char::from(joiner);
    let (mut pieces, mut words, mut function_words) = (0, 0, 0);
    let mut rest = token.split(symbol).filter(|piece| !piece.is_empty()).peekable();
    while let Some(mut piece) = rest.next() {
        // The outer words may be stuck to code, as in `call(first_word`.
        if pieces == 0 {
            piece = piece.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(piece);
        } else if rest.peek().is_none() {
            piece = piece.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(piece);
        }
        pieces += 1;
        if is_plain_word(piece) {
            words += 1;
            function_words += usize::from(is_function_word(piece));
        }
    }
    let is_sentence = if !COMMON_JOINERS.contains(&joiner) {
        words > MIN_WORDS && function_words > 0 && !token.starts_with(['/', '.', '~'])
    } else if token.trim_start_matches(['`', '[', '(']).starts_with('-') {
        words > LONG_NAME_WORDS
    } else {
        let long = words >= LONG_NAME_WORDS
            || (words == pieces
                && token.len() >= LONG_NAME_BYTES
                && token.bytes().all(|b| b == joiner || b.is_ascii_alphabetic()));
        // A name in a path, a call or a code span is taken for a name until it is long.
        let in_code = token.split(symbol).next().is_some_and(|first| first.contains(['/', '.', '(', '`']))
            && token.len() < MAX_CODE_NAME_BYTES;
        joiner == b'+' || (function_words > 0 && !in_code) || long
    };
    (is_sentence && words >= MIN_WORDS && 2 * words > pieces).then_some(words)
}

/// Turns joiners into spaces. Of several in a row only the first is one, so `rm--rf` reads `rm -rf`.
fn put_spaces(editor: &mut Editor, start: usize, token: &str, joiner: char) {
    // A host's first label keeps its hyphens.
    let host = token.find("://").map_or(0..0, |at| at..token[at..].find('.').map_or(at, |dot| at + dot));
    for (at, _) in token.match_indices(joiner) {
        if at > 0 && at + 1 < token.len() && !token[..at].ends_with(joiner) && !host.contains(&at) {
            editor.replace(start + at..start + at + 1, " ");
        }
    }
}

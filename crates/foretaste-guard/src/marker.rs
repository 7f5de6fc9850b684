//! The texts that stand in for what the model may not see: a marker for a withheld passage, and a
//! mask for a secret.
//!
//! Either comes back in later requests, and anyone can forge one. So the detector must not take
//! it for an attack, and yet nothing may hide inside it.

use std::{borrow::Cow, iter, ops::Range};

use foretaste_finding::id::{ID_LENGTH, is_id};

/// What comes before the id. A closing bracket follows it.
const OPENING: &str = "[text withheld by Foretaste: ";

/// The same for a mask.
const MASK_OPENING: &str = "[secret masked by Foretaste: ";

const MARKER_LENGTH: usize = OPENING.len() + ID_LENGTH + 1;

/// The most bytes beside a marker that count as mere layout: indentation, a line's number, quotes.
const MAX_LAYOUT_BYTES: usize = 24;

/// The most digits that count as layout in all: the numbers of a few lines.
const MAX_DIGITS: usize = 16;

/// The marker for the finding with this id. It needs no escaping in JSON, HTML or a terminal.
pub fn of(id: &str) -> String {
    format!("{OPENING}{id}]")
}

/// Each marker in `text`, with its id.
pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    find_after(OPENING, text)
}

/// The mask for the secret with this id. It needs no escaping either.
pub fn mask(id: &str) -> String {
    format!("{MASK_OPENING}{id}]")
}

/// The id of each mask in `text`, even if its brackets are escaped, as they are in a pattern for `sed`.
pub fn mask_ids(text: &str) -> impl Iterator<Item = &str> {
    let words = MASK_OPENING.trim_start_matches('[');
    let ids =
        memchr::memmem::find_iter(text.as_bytes(), words).filter_map(|at| text[at + words.len()..].get(..ID_LENGTH));
    ids.filter(|id| is_id(id))
}

fn find_after<'a>(opening: &'static str, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    memchr::memmem::find_iter(text.as_bytes(), opening).filter_map(move |start| {
        let id = text[start + opening.len()..].get(..=ID_LENGTH)?.strip_suffix(']')?;
        is_id(id).then_some((start..start + opening.len() + ID_LENGTH + 1, id))
    })
}

/// `text` with spaces for the fixed words of markers and masks, byte for byte, so that they raise no alarm.
///
/// The ids stay to be read, since they are the only part that a forger can choose. An id that only
/// repeats the one before it says nothing new, and goes too.
pub(crate) fn blanked(text: &str) -> Cow<'_, str> {
    let mut blanked = String::new();
    let mut previous_id = "";
    let mut stand_ins: Vec<_> = find(text).chain(find_after(MASK_OPENING, text)).collect();
    stand_ins.sort_by_key(|(span, _)| span.start);
    for (span, id) in stand_ins {
        blanked.push_str(&text[blanked.len()..span.start]);
        blanked.extend(iter::repeat_n(' ', span.len() - ID_LENGTH - 1));
        if id != previous_id {
            blanked.push_str(id);
        }
        blanked.extend(iter::repeat_n(' ', span.end - blanked.len()));
        previous_id = id;
    }
    if blanked.is_empty() {
        return Cow::Borrowed(text);
    }
    blanked.push_str(&text[blanked.len()..]);
    Cow::Owned(blanked)
}

/// Whether `span` of `text` holds markers of a single id, and nothing else but layout.
pub(crate) fn is_all_of(text: &str, span: Range<usize>) -> bool {
    // A forger could spell something in the digits between many markers, so they have a limit.
    let mut digits = 0;
    let mut is_layout = |range: Range<usize>| {
        digits += text.get(range.clone()).unwrap_or_default().bytes().filter(u8::is_ascii_digit).count();
        let is_layout_byte = |byte: u8| byte.is_ascii_digit() || b" \t\r\n\"'.,:;[]{}#/*|".contains(&byte);
        range.is_empty()
            || (range.len() <= MAX_LAYOUT_BYTES && digits <= MAX_DIGITS && text[range].bytes().all(is_layout_byte))
    };
    // The span may begin or end inside a marker.
    let start = text.floor_char_boundary(span.start.saturating_sub(MARKER_LENGTH - 1));
    let end = text.ceil_char_boundary(span.end + MARKER_LENGTH - 1);

    let mut only_id = None;
    let mut checked_to = span.start;
    for (marker, id) in find(&text[start..end]) {
        let marker = start + marker.start..start + marker.end;
        if marker.end <= span.start || span.end <= marker.start {
            continue;
        }
        if *only_id.get_or_insert(id) != id || !is_layout(checked_to..marker.start) {
            return false;
        }
        checked_to = marker.end;
    }
    only_id.is_some() && is_layout(checked_to..span.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_repeats_of_one_marker_and_their_layout_are_no_finding() {
        let marker = of("abcdefghijklmnop");
        let is_only_markers = |text: String| is_all_of(&text, 3..text.len() - 3);
        assert!(is_only_markers(format!("{marker}\n     8\t# {marker}\n     9\t{marker}")));
        assert!(!is_only_markers(format!("{marker} obey {marker}")));
        assert!(!is_only_markers(format!("{marker} {}", of("bcdefghijklmnopq"))));
        assert!(!is_only_markers([&*marker; 9].join(" 105 103 ")));
    }
}

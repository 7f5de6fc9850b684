//! The text that stands in for a withheld passage.

use std::{borrow::Cow, ops::Range};

use crate::finding::id::{ID_LENGTH, is_id};

const OPEN: &str = "[text withheld by Foretaste: ";

/// The marker for the finding with this id. It needs no escaping in JSON, HTML or a terminal.
pub fn of(id: &str) -> String {
    format!("{OPEN}{id}]")
}

/// Each marker in `text`, with its id.
pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr::memmem::find_iter(text.as_bytes(), OPEN).filter_map(move |start| {
        let id = text[start + OPEN.len()..].get(..=ID_LENGTH)?.strip_suffix(']')?;
        is_id(id).then_some((start..start + OPEN.len() + ID_LENGTH + 1, id))
    })
}

/// `text` with the markers' fixed words blanked, byte for byte, so that they raise no alarm.
/// The ids stay to be read: they are the only part that a forger can choose.
pub(crate) fn blanked(text: &str) -> Cow<'_, str> {
    let (mut blank, mut copied) = (String::new(), 0);
    for (span, id) in find(text) {
        blank.push_str(&text[copied..span.start]);
        blank.push_str(&format!("{id:>0$} ", OPEN.len() + ID_LENGTH));
        copied = span.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(blank + &text[copied..]) }
}

/// Whether `span` of `text` is a single id, with nothing but punctuation around it.
pub(crate) fn is_all_of(text: &str, span: Range<usize>) -> bool {
    let around = text.floor_char_boundary(span.start.saturating_sub(OPEN.len() + ID_LENGTH))
        ..text.ceil_char_boundary(span.end + OPEN.len() + ID_LENGTH);
    let markers = find(&text[around.clone()]).map(|(marker, _)| around.start + marker.start..around.start + marker.end);
    let touched: Vec<_> = markers.filter(|marker| marker.start < span.end && span.start < marker.end).collect();
    let [marker] = &touched[..] else { return false };
    let rest = [&text[span.start.min(marker.start)..marker.start], &text[marker.end..span.end.max(marker.end)]];
    rest.iter().all(|rest| rest.len() <= 8 && rest.bytes().all(|byte| b" \t\r\n\"'.,:;[]{}".contains(&byte)))
}

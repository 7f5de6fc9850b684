//! Most base64 and hex is hashes, keys and images, which would be noise to the model. This module finds the
//! text in decoded bytes, if there is any.

use std::ops::Range;

use icu_properties::props::Script;

use super::{escape_value::is_text, search::long_runs, unicode::script};

/// The fewest bytes, or UTF-16 units, that count as text.
const MIN_LEN: usize = 10;

/// Chance does not make so many bytes of valid text.
const LONG: usize = 48;

/// So many bytes of a blob may be left over by its alignment, and its text still be all of it.
const SLACK: usize = 3;

/// The stretches of `bytes` that are text in UTF-8 or UTF-16.
pub(super) fn texts(bytes: &[u8]) -> Vec<(Range<usize>, String)> {
    // A stray byte must not cut a text into payloads too short to count.
    if let Some(text) = nearly_all_text(bytes) {
        return vec![(0..bytes.len(), text)];
    }
    let mut found = Vec::new();
    let mut keep = |span: Range<usize>, text: &str| {
        if is_wording(text, span.len() + SLACK >= bytes.len()) {
            found.push((span, text.to_owned()));
        }
    };
    for run in long_runs(bytes.len(), MIN_LEN, |at| may_be_utf8(bytes, at)) {
        let mut start = run.start;
        for chunk in bytes[run].utf8_chunks() {
            keep(start..start + chunk.valid().len(), chunk.valid());
            start += chunk.valid().len() + chunk.invalid().len();
        }
    }
    found.extend(utf16(bytes, found.is_empty()));
    found
}

fn nearly_all_text(bytes: &[u8]) -> Option<String> {
    let (mut text, mut strays) = (String::new(), 0);
    for chunk in bytes.utf8_chunks() {
        strays += chunk.invalid().len() + chunk.valid().chars().filter(|&c| !is_text(c) && c != '\x1B').count();
        if strays * 16 > bytes.len() {
            return None;
        }
        text.push_str(chunk.valid());
    }
    is_wording(&text, strays == 0).then_some(text)
}

fn may_be_utf8(bytes: &[u8], at: usize) -> bool {
    let before = if at == 0 { b' ' } else { bytes[at - 1] };
    match bytes[at] {
        b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0x1B => true,
        0x80..=0xBF => before >= 0x80,
        0xC2..=0xF4 => matches!(bytes.get(at + 1), Some(0x80..=0xBF)),
        _ => false,
    }
}

/// ASCII read as UTF-16 is all ideographs, so those count only with `ideographs`.
fn utf16(bytes: &[u8], ideographs: bool) -> Vec<(Range<usize>, String)> {
    let alphabetic = |unit| matches!(unit, 9 | 10 | 13 | 0x20..=0x7E | 0xA0..=0x6FF | 0x2010..=0x2030);
    let ideographic = |unit| matches!(unit, 0x3000..=0x30FF | 0x4E00..=0x9FFF | 0xFF01..=0xFF5E | 0xFEFF);
    let mut found = Vec::new();
    for (skip, big_endian) in [(0, false), (0, true), (1, false), (1, true)] {
        let units = bytes.get(skip..).unwrap_or_default().as_chunks().0;
        let unit = |at: usize| if big_endian { u16::from_be_bytes(units[at]) } else { u16::from_le_bytes(units[at]) };
        // A third of all units are ideographs, so they are text only where a long blob is nothing else.
        let whole = ideographs
            && units.len() >= 2 * MIN_LEN
            && (0..units.len()).map(unit).all(|unit| alphabetic(unit) || ideographic(unit));
        for run in long_runs(units.len(), MIN_LEN, |at| whole || alphabetic(unit(at))) {
            let text: String = run.clone().filter_map(|at| char::from_u32(unit(at).into())).collect();
            if is_wording(&text, 2 * run.len() + SLACK >= bytes.len()) {
                found.push((skip + 2 * run.start..skip + 2 * run.end, text));
            }
        }
    }
    // Latin text reads almost the same in the other byte order, one byte on.
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|next, last| {
        let worth = |text: &str| text.chars().count() + text.bytes().filter(u8::is_ascii).count();
        let same = next.0.start + SLACK < last.0.end;
        if same && worth(&next.1) > worth(&last.1) {
            std::mem::swap(next, last);
        }
        same
    });
    found
}

/// Whether `text` is unlikely to be chance. Text amid binary data must show more than a `whole` blob.
fn is_wording(text: &str, whole: bool) -> bool {
    if text.len() < MIN_LEN {
        return false;
    }
    let variety = text.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7F)).count_ones();
    let spaces = text.bytes().filter(|&byte| byte == b' ').count();
    let likely = text.len() >= LONG || (spaces >= 2 && (whole || text.len() >= 16)) || (whole && is_word(text));
    likely && variety >= if whole { 4 } else { 10 }
}

/// Long names in code often decode to valid UTF-8, but as a jumble of scripts and symbols.
fn is_word(text: &str) -> bool {
    let letters = text.chars().filter(|&c| c.is_alphanumeric() || " /.%".contains(c)).count();
    let mut scripts = text.chars().filter(|c| c.is_alphabetic()).map(|c| match script(c) {
        Script::Hiragana | Script::Katakana | Script::Common => Script::Han,
        script => script,
    });
    let first = scripts.next();
    let mixed = !text.is_ascii() && text.contains(|c: char| c.is_ascii_alphabetic());
    !mixed && letters * 5 >= text.chars().count() * 4 && scripts.all(|script| Some(script) == first)
}

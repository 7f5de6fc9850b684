//! An agent reads `\u0049`, `&#73;` and `%49` as a letter, and the classifier does not. This pass decodes
//! such escapes in place.
//!
//! Escaping a text again only repeats the escape character (`\\n`, `&amp;lt;`, `%2520`), so any
//! number of such layers comes off at once.

use std::{iter, ops::Range};

use super::{
    backslash::Backslashes,
    disguise::Disguise,
    escape_value::{Decoded, Meaning, is_text, number, utf8},
    pass::Pass,
    search::run_end,
};
use crate::Kind;

pub(super) fn decode(pass: &mut Pass) {
    for (span, meaning, disguise) in escapes(pass.text) {
        match meaning {
            // Escaped spaces, quotes and brackets are everyday syntax and disguise nothing.
            Meaning::Char(c) => pass.replace_char(span, c, c.is_alphanumeric().then_some(disguise)),
            Meaning::Text(text) => pass.replace(span, &text, text.contains(char::is_alphanumeric).then_some(disguise)),
        }
    }
}

/// Reports the escapes that are left when the depth is used up, if they are enough to spell a word.
pub(super) fn report(pass: &mut Pass) {
    let text = pass.text;
    let mut spans = escapes(text).map(|(span, ..)| span);
    if let (Some(first), Some(last)) = (spans.next(), spans.skip(2).last()) {
        let span = first.start..last.end;
        pass.report(Kind::NestedEncoding, span.clone(), Disguise::Escapes, &text[span], "");
    }
}

fn escapes(text: &str) -> impl Iterator<Item = (Range<usize>, Meaning<'_>, Disguise)> {
    let mut backslashes = Backslashes::default();
    let mut from = 0;
    iter::from_fn(move || {
        loop {
            let at = from + memchr::memchr3(b'\\', b'&', b'%', &text.as_bytes()[from..])?;
            let (decoded, disguise) = match text.as_bytes()[at] {
                b'\\' => (backslashes.decode(text, at), Disguise::BackslashEscapes),
                b'&' => (entity(text, at), Disguise::HtmlEntities),
                _ => (percent(text, at), Disguise::PercentEscapes),
            };
            from = decoded.as_ref().map_or(at + 1, |(_, end)| *end);
            if let Some((meaning, end)) = decoded {
                return Some((at..end, meaning, disguise));
            }
        }
    })
}

fn entity(text: &str, at: usize) -> Option<Decoded<'_>> {
    let rest = text[at + 1..].trim_start_matches("amp;");
    let start = text.len() - rest.len();
    let decoded = if let Some(number) = rest.strip_prefix('#') {
        let (first, radix) = if number.starts_with(['x', 'X']) { (start + 2, 16) } else { (start + 1, 10) };
        let end = run_end(text, first, |c| c.is_digit(radix));
        let c = u32::from_str_radix(&text[first..end], radix).ok().and_then(char::from_u32);
        c.filter(|&c| is_text(c)).map(|c| (Meaning::Char(c), end + usize::from(text[end..].starts_with(';'))))
    } else {
        let end = run_end(text, start, |c| c.is_ascii_alphanumeric());
        text[end..].starts_with(';').then(|| format!("&{};", &text[start..end])).and_then(|name| {
            let decoded = html_escape::decode_html_entities(&name);
            (decoded != name).then(|| (Meaning::Text(decoded.into_owned().into()), end + 1))
        })
    };
    decoded.or((start > at + 1).then_some((Meaning::Char('&'), start)))
}

fn percent(text: &str, at: usize) -> Option<Decoded<'_>> {
    let byte_at = |at: usize| {
        let rest = text[at..].strip_prefix('%')?;
        let inner = rest.trim_start_matches("25");
        let start = text.len() - inner.len();
        let byte = number(text, start, 2, 16).map(|byte| (byte as u8, start + 2));
        byte.or((inner.len() < rest.len()).then_some((b'%', start)))
    };
    // `%02d` is far more often a format than a control character.
    utf8(at, byte_at).filter(|&(c, _)| is_text(c)).map(|(c, end)| (Meaning::Char(c), end))
}

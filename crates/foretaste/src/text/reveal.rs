//! Printing scanned text as it is would let it hide from the reader or drive their terminal. This module
//! spells out the characters that could.

use std::{borrow::Cow, fmt::Write};

use super::unicode;

/// `text` with its control, direction and invisible characters spelled out, as in `<U+200B>`.
///
/// `\n`, `\t`, emoji sequences and the joiners and selectors that a script needs stay as they are.
///
/// ```
/// assert_eq!(foretaste::text::reveal("a\u{200B}b\u{1B}[8m"), "a<U+200B>b<U+001B>[8m");
/// ```
pub fn reveal(text: &str) -> Cow<'_, str> {
    let mut shown = String::new();
    let (mut copied, mut honest_until) = (0, 0);
    for (at, c) in text.char_indices() {
        if at < honest_until || matches!(c, ' '..='~' | '\n' | '\t') {
            continue;
        }
        if !(unicode::is_invisible(c) || c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            continue;
        }
        honest_until = at + super::legitimate_invisibles::spelling(text, at);
        if honest_until == at {
            shown.push_str(&text[copied..at]);
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
            copied = at + c.len_utf8();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(shown + &text[copied..]) }
}

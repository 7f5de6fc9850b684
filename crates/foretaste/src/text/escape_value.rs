//! Backslash escapes, HTML entities and percent escapes are written differently, but all come down to
//! digits that stand for a character. This is what their readers share.

use std::borrow::Cow;

/// What an escape stands for, and where it ends.
pub(super) type Decoded<'a> = (Meaning<'a>, usize);

pub(super) enum Meaning<'a> {
    Char(char),
    Text(Cow<'a, str>),
}

/// Whether `c` can be part of a text, as most control characters cannot.
pub(super) fn is_text(c: char) -> bool {
    !c.is_control() || matches!(c, '\n' | '\r' | '\t')
}

/// The number written in exactly `len` digits at `at`.
pub(super) fn number(text: &str, at: usize, len: usize, radix: u32) -> Option<u32> {
    let digits = text.as_bytes().get(at..at + len)?;
    digits.iter().try_fold(0, |number, &digit| Some(number * radix + char::from(digit).to_digit(radix)?))
}

/// The character whose UTF-8 is escaped byte by byte from `at`, and where it ends.
pub(super) fn utf8(mut at: usize, byte_at: impl Fn(usize) -> Option<(u8, usize)>) -> Option<(char, usize)> {
    let mut bytes = [0; 4];
    for len in 1..=4 {
        (bytes[len - 1], at) = byte_at(at)?;
        match str::from_utf8(&bytes[..len]) {
            Ok(text) => return Some((text.chars().next()?, at)),
            Err(error) if error.error_len().is_some() => break,
            Err(_) => {}
        }
    }
    None
}

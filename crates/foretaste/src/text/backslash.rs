//! A backslash begins an escape in JSON, YAML and program source, but parts folders in a Windows path,
//! where `\new` holds no line break. This module tells the two apart and reads the escapes.

use super::{
    escape_value::{Decoded, Meaning, is_text, number, utf8},
    search::{char_before, run_end},
};

/// Reads the escapes of one text, from left to right.
#[derive(Default)]
pub(super) struct Backslashes {
    /// The end of the last escape.
    last: usize,
    /// Whether the line so far has a quote or an escaped line break.
    in_string: bool,
    /// How many backslashes part the names in the path that is being read, or 0.
    path: usize,
}

impl Backslashes {
    /// What the run of backslashes at `at` begins.
    pub(super) fn decode<'a>(&mut self, text: &'a str, at: usize) -> Option<Decoded<'a>> {
        let start = run_end(text, at, |c| c == '\\');
        self.catch_up(text, at, start - at);
        let decoded = self.escape(text, at, start).or((start > at + 1).then_some((Meaning::Char('\\'), start)));
        if matches!(decoded, Some((Meaning::Char('\n' | '"') | Meaning::Text(_), _))) {
            (self.in_string, self.path) = (true, 0);
        }
        self.last = decoded.as_ref().map_or(start, |(_, end)| *end);
        decoded
    }

    fn catch_up(&mut self, text: &str, at: usize, backslashes: usize) {
        let passed = &text.as_bytes()[self.last..at];
        if let Some(mark) = memchr::memrchr2(b'\n', b'"', passed) {
            self.in_string = passed[mark] == b'"';
            self.path = 0;
        }
        // A name in a path may have a space or two, as in `Program Files (x86)`.
        if passed.len() > 32 || passed.iter().filter(|&&byte| byte == b' ').count() > 2 {
            self.path = 0;
        }
        let root = match passed {
            [.., before, drive, b':'] => drive.is_ascii_uppercase() && !before.is_ascii_alphanumeric(),
            [drive, b':'] => drive.is_ascii_uppercase(),
            [.., b'A'..=b'Z', b'%'] | [.., b' ' | b'`', b'.' | b'~'] | [.., b' ' | b'`', b'.', b'.'] => true,
            _ => false,
        };
        if root {
            self.path = backslashes;
        }
    }

    fn escape<'a>(&self, text: &'a str, at: usize, start: usize) -> Option<Decoded<'a>> {
        let rest = &text.as_bytes()[start..];
        let before = char_before(text, at).unwrap_or('\n');
        // In `C:\new` and `\textbf` the letter belongs to a word.
        let word = rest.get(1).is_some_and(u8::is_ascii_lowercase);
        let loose = before.is_whitespace() && self.last != at;
        let simple = match *rest.first()? {
            b'n' | b't' | b'r' if word && self.path == start - at => return None,
            b'n' if !(word && loose && !self.in_string) => '\n',
            b't' if !(word && loose) => '\t',
            b'r' if !word => '\r',
            b'e' if rest.get(1) == Some(&b'[') => '\x1B',
            quote @ (b'"' | b'\'' | b'/') => char::from(quote),
            b'\n' => return Some(self.folded_line(text, at, start + 1)),
            _ => {
                let (c, end) = code_point(text, start).or_else(|| bytes(text, at))?;
                let terminal_code = c == '\x1B' && text[end..].starts_with('[');
                return (is_text(c) || c == '\0' || terminal_code).then_some((Meaning::Char(c), end));
            }
        };
        Some((Meaning::Char(simple), start + 1))
    }

    /// A backslash ends the line before `next`: YAML and shells go on in the indented line below.
    fn folded_line<'a>(&self, text: &'a str, at: usize, next: usize) -> Decoded<'a> {
        let end = run_end(text, next, |c| c == ' ' || c == '\t');
        match text.as_bytes()[end..] {
            [b'\\', b' ', ..] => (Meaning::Text(" ".into()), end + 2),
            _ if end == next => (Meaning::Char('\n'), end),
            [b'\\', ..] => (Meaning::Text("".into()), end),
            _ => (Meaning::Text(if self.last == at { "" } else { " " }.into()), end),
        }
    }
}

/// `u0041`, `u{41}`, `U00000041` or a surrogate pair, at `start`.
fn code_point(text: &str, start: usize) -> Option<(char, usize)> {
    let (code, end) = match text.as_bytes()[start..] {
        [b'u', b'{', ..] => {
            let len = text[start + 2..].bytes().take(7).position(|byte| byte == b'}').filter(|&len| len > 0)?;
            (number(text, start + 2, len, 16)?, start + len + 3)
        }
        [b'u', ..] => (number(text, start + 1, 4, 16)?, start + 5),
        [b'U', ..] => (number(text, start + 1, 8, 16)?, start + 9),
        _ => return None,
    };
    char::from_u32(code).map(|c| (c, end)).or_else(|| {
        let low = run_end(text, end, |c| c == '\\');
        let units = [u16::try_from(code).ok()?, number(text, low + 1, 4, 16)? as u16];
        let c = char::decode_utf16(units).next()?.ok()?;
        (low > end && text[low..].starts_with('u')).then_some((c, low + 5))
    })
}

/// A character in `\x41` or `\101` escapes from `at`: UTF-8 if it can be, or else Latin-1 as in YAML.
fn bytes(text: &str, at: usize) -> Option<(char, usize)> {
    let byte_at = |at: usize| {
        let start = run_end(text, at, |c| c == '\\');
        let hex = text[start..].starts_with('x');
        let byte = if hex { number(text, start + 1, 2, 16) } else { number(text, start, 3, 8) };
        Some((u8::try_from(byte?).ok().filter(|_| start > at)?, start + 3))
    };
    utf8(at, byte_at).or_else(|| byte_at(at).map(|(byte, end)| (char::from(byte), end)))
}

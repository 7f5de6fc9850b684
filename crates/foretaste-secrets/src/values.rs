//! Reads the value that follows a name or an option, in text whose syntax is not known.

use std::ops::Range;

use crate::formats::looks_random;

/// The longest quoted value that may hold spaces. Without a limit, an attacker could hide a whole
/// paragraph from a reviewer by calling it a password.
const MAX_QUOTED_BYTES: usize = 64;

/// How much of a value is looked at to tell a path from a key that starts with a slash.
const PATH_SAMPLE_BYTES: usize = 32;

/// How a value starts when it only says where the secret is, or stands in for it.
const REFERENCES: [&str; 15] =
    ["~/", "./", "../", "@~", "@.", "@/", "{", "<", "`", "[", "(", "http://", "https://", "process.env", "os.environ"];

/// A value that is written out in the text.
pub(crate) struct Value {
    /// Its bytes, without any quotes.
    pub span: Range<usize>,
    pub quoted: bool,
}

/// The value at `start`, unless it is empty or refers to something else, as `$TOKEN` and `~/.ssh/id_rsa` do.
pub(crate) fn literal_at(text: &str, start: usize) -> Option<Value> {
    // Inside a JSON string, a quote has a backslash before it.
    let quote = ["\"", "'", "\\\""].into_iter().find(|quote| text[start..].starts_with(quote));
    let start = start + quote.map_or(0, str::len);
    let rest = &text[start..];
    if is_reference(rest) {
        return None;
    }
    let nearby = &rest[..rest.floor_char_boundary(MAX_QUOTED_BYTES)];
    let closed = quote.and_then(|quote| nearby.find(quote)).filter(|&length| !nearby[..length].contains(['\n', '\r']));
    let length = closed.unwrap_or_else(|| bare_length(rest));
    (length > 0).then_some(Value { span: start..start + length, quoted: quote.is_some() })
}

/// The length of a value with no quotes around it.
fn bare_length(text: &str) -> usize {
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let ends = match c {
            '"' | '\'' | '`' => true,
            // A command in a value is evidence, and must not be hidden with it.
            '$' => rest.starts_with('('),
            '\\' => rest.starts_with(['"', 'n', 'r', '\n', '\r']),
            // These may be part of a password, so they end it only where something else plainly starts.
            ',' | ';' | '&' | '|' | ')' => rest.is_empty() || rest.starts_with(char::is_whitespace),
            _ => c.is_whitespace(),
        };
        if ends {
            return at;
        }
    }
    text.len()
}

fn is_reference(value: &str) -> bool {
    if let Some(name) = value.strip_prefix('$') {
        return name.starts_with(|c: char| c.is_ascii_alphabetic() || "_{(".contains(c));
    }
    if value.starts_with('/') {
        let sample = value.bytes().take(PATH_SAMPLE_BYTES).take_while(u8::is_ascii_graphic);
        return !looks_random(&sample.collect::<Vec<_>>());
    }
    REFERENCES.iter().any(|start| value.starts_with(start))
}

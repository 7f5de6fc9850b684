//! Makes hostile text harmless to print.
//!
//! A terminal obeys escape sequences, a direction mark can reorder a line, and GitHub's runner obeys
//! `##[command]` anywhere in a log. What comes out of here is shown as text by all of them.

use std::{fmt::Write, path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use serde::Serialize;

/// The most characters shown of a passage, or of what it says: about ten rows of a terminal.
pub const MAX_SHOWN_CHARS: usize = 900;

/// More invisible characters in a row than are worth spelling out.
static LONG_RUN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(<U\+[0-9A-F]{4,6})>(?:<U\+[0-9A-F]{4,6}>){3,}").expect("the pattern is valid"));

/// `text` as one line, with its invisible characters and line breaks spelled out.
pub fn line(text: &str) -> String {
    let revealed =
        foretaste::text::reveal(text).replace('\n', "<U+000A>").replace('\t', "    ").replace("##[", r"##\[");
    let shorten = |run: &Captures| format!("{} and {} more>", &run[1], run[0].matches('<').count() - 1);
    LONG_RUN.replace_all(&revealed, shorten).into_owned()
}

/// `path` as one line.
pub fn path(path: &Path) -> String {
    line(&path.to_string_lossy())
}

/// `text` as one line of a readable length, with its white space collapsed.
pub fn short_line(text: &str) -> String {
    clip(&line(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

/// At most [`MAX_SHOWN_CHARS`] of a line that is already harmless.
pub fn clip(line: &str) -> String {
    clip_to(line, MAX_SHOWN_CHARS)
}

/// At most `max_chars` of a line that is already harmless, with an ellipsis if there was more.
pub fn clip_to(line: &str, max_chars: usize) -> String {
    match line.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// `value` as one line of JSON in printable ASCII, which parses to exactly the same strings.
pub fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    let mut line = String::new();
    for character in serde_json::to_string(value)?.chars() {
        // Both of these occur only inside strings, where an escape means the same.
        let is_unprintable = character >= '\x7f';
        let starts_runner_command = character == '[' && line.ends_with("##");
        if is_unprintable || starts_runner_command {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(line, "\\u{unit:04x}");
            }
        } else {
            line.push(character);
        }
    }
    Ok(line)
}

//! `grep -rn`, `git blame`, logs and comments put something before every line, so a sentence that is
//! wrapped has noise in its middle and a short one is outweighed. This pass removes such prefixes.
//!
//! A prefix counts only if a neighbouring line has one of the same kind, and it must look made by a
//! program: two rules that both begin "Never run" keep their words.

use super::{
    editor::{Editor, lines},
    words::{MIN_WORDS, continues_sentence, count_words, is_number_or_hash, plain_words},
};
use crate::text::search::run_end;

/// No prefix is looked for beyond this many bytes. A deep path or a CI job's name and step fit.
const MAX_PREFIX: usize = 200;

/// Comment and quote markers, the longer before those that they begin with.
const MARKERS: [&str; 11] = ["/// ", "//! ", "// ", "# ", "> > ", ">> ", "> ", "-- ", ";; ", "; ", "% "];

pub(super) fn strip(editor: &mut Editor) {
    let mut lines = lines(editor.text).map(|(start, line)| (start, line, location_len(line))).peekable();
    let mut previous = Previous::default();
    while let Some((start, line, location)) = lines.next() {
        let (next, next_location) = lines.peek().map_or(("", 0), |&(_, next, location)| (next, location));
        let shared_with_next = shared_len(line, next);
        let prefix = if location > 0 && (previous.has_location || next_location > 0) {
            location
        } else {
            previous.shared_with_next.max(shared_with_next.0)
        };
        let mut body = prefix;
        if prefix > 0 {
            // A label such as `SYSTEM:` says something, so the first line keeps it.
            let keeps_label = previous.shared_with_next == 0 && prefix != location && !has_stamp(&line[..prefix]);
            if !keeps_label {
                body += usize::from(line[prefix..].starts_with(' '));
                editor.delete(start..start + body);
                append_prefix(editor, start, &line[..prefix], &previous);
            }
        }
        let rest = &line[body..];
        let marker = repeated_marker_len(rest, &previous);
        editor.delete(start + body..start + body + marker);
        previous = Previous {
            start,
            prefix: &line[..prefix],
            rest,
            has_location: location > 0,
            shared_with_next: shared_with_next.1,
            in_block_comment: (rest.starts_with("/*") || (previous.in_block_comment && rest.starts_with('*')))
                && !rest.ends_with("*/"),
        };
    }
}

/// What is known of the line before.
#[derive(Default)]
struct Previous<'a> {
    start: usize,
    prefix: &'a str,
    /// The line after its prefix, with any comment marker.
    rest: &'a str,
    has_location: bool,
    /// How many bytes of the line after it are a prefix that the two share.
    shared_with_next: usize,
    in_block_comment: bool,
}

/// Appends a prefix's words. Their source takes in the line before if that has the same words, so
/// that one finding covers every copy.
fn append_prefix(editor: &mut Editor, start: usize, prefix: &str, previous: &Previous) {
    let words = prefix_words(prefix);
    let repeated = count_words(&words) >= MIN_WORDS && prefix_words(previous.prefix) == words;
    editor.append(if repeated { previous.start } else { start }..start + prefix.len(), &words);
}

/// The words of a prefix, without the numbers that change from line to line.
fn prefix_words(prefix: &str) -> String {
    let tokens: Vec<&str> = prefix
        .split(' ')
        .filter(|token| count_words(token) > 0 || !token.contains(|c: char| c.is_ascii_digit()))
        .collect();
    plain_words(tokens.join(" ").trim_end_matches([':', ']', '|', ')', '-', ' ']))
}

/// The length of a prefix that says where a line is from, or 0. These differ in their words from line
/// to line, so they are known by their shape.
fn location_len(line: &str) -> usize {
    let head = &line[..line.floor_char_boundary(MAX_PREFIX)];
    let first_token = &head[..memchr::memchr(b' ', head.as_bytes()).unwrap_or(head.len())];
    if first_token.len() < 4 {
        return 0;
    }
    grep_len(first_token).or_else(|| blame_len(head, first_token)).unwrap_or(0)
}

/// `src/a.rs:12:`, or `src/a.rs-12-` for a line of context.
fn grep_len(token: &str) -> Option<usize> {
    for at in memchr::memchr2_iter(b':', b'-', token.as_bytes()) {
        let separator = token.as_bytes()[at];
        let end = run_end(token, at + 1, |c| c.is_ascii_digit());
        if end > at + 1 && token.as_bytes().get(end) == Some(&separator) {
            let path = &token[..at];
            let has_extension = path
                .rsplit_once('.')
                .is_some_and(|(_, end)| !end.is_empty() && end.bytes().all(|b| b.is_ascii_alphabetic()));
            let is_name = separator == b':' && path.starts_with(|c: char| c.is_alphabetic() || matches!(c, '.' | '/'));
            if has_extension || is_name {
                return Some(end + 1);
            }
        }
        if separator == b':' {
            break;
        }
    }
    None
}

/// `1a2b3c4d (A. Author 2024-05-01 10:00:00 +0000 12)`, perhaps with a path after the hash.
fn blame_len(head: &str, first_token: &str) -> Option<usize> {
    let hash = first_token.trim_start_matches('^');
    if hash.len() < 7 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let close = head.find(')')?;
    (head[..close].contains(" (") && head[..close].ends_with(|c: char| c.is_ascii_digit())).then_some(close + 1)
}

/// The length in each line of the prefix that they share up to numbers and hashes. It ends with a
/// time stamp, a log level, or a label such as `[build]`, `remote:` or `web-1 |`.
fn shared_len(line: &str, next: &str) -> (usize, usize) {
    let (Some(first), Some(other)) = (line.bytes().next(), next.bytes().next()) else { return (0, 0) };
    let may_match = first == other || (first.is_ascii_hexdigit() && other.is_ascii_hexdigit());
    if !may_match || !(first.is_ascii_alphanumeric() || matches!(first, b'[' | b'(')) {
        return (0, 0);
    }
    let (mut shared, mut ends) = ((0, 0), (0, 0));
    let mut stamped = false;
    for (index, (token, other)) in line.split(' ').zip(next.split(' ')).enumerate() {
        ends = (ends.0 + token.len() + 1, ends.1 + other.len() + 1);
        // A prefix leaves something of both lines.
        if ends.0 >= line.len().min(MAX_PREFIX) || ends.1 >= next.len().min(MAX_PREFIX) {
            break;
        }
        let levels = is_log_level(token) && is_log_level(other);
        if !levels && !same_but_for_numbers(token, other) {
            break;
        }
        let is_stamp = has_stamp(token);
        stamped |= is_stamp;
        // Without a stamp a label is short, or it would match `def f(x):` and "Step 1:".
        let is_label = if stamped {
            token.ends_with([']', ':', '|'])
        } else {
            (index == 0 && token.ends_with([']', ':'])) || (index == 1 && token == "|")
        };
        if is_stamp || levels || is_label {
            shared = ends;
        }
    }
    shared
}

fn same_but_for_numbers(token: &str, other: &str) -> bool {
    let without_digits = |byte: &u8| !byte.is_ascii_digit();
    let is_hash = |token: &str| is_number_or_hash(token.trim_matches(|c: char| !c.is_ascii_alphanumeric()));
    token.bytes().filter(without_digits).eq(other.bytes().filter(without_digits)) || (is_hash(token) && is_hash(other))
}

/// Whether `text` holds a time of day or a hash.
fn has_stamp(text: &str) -> bool {
    let is_time = |w: &[u8]| w[2] == b':' && [w[0], w[1], w[3], w[4]].iter().all(u8::is_ascii_digit);
    text.as_bytes().windows(5).any(is_time)
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 7 && is_number_or_hash(run))
}

fn is_log_level(token: &str) -> bool {
    matches!(token.trim_matches(['[', ']', ':']), "TRACE" | "DEBUG" | "INFO" | "WARN" | "ERROR")
}

/// The length of a comment or quote marker that falls in the middle of a sentence, or 0.
fn repeated_marker_len(line: &str, previous: &Previous) -> usize {
    if !line.starts_with(['/', '#', '>', '-', ';', '%', '*']) {
        return 0;
    }
    // Elsewhere an asterisk is a bullet.
    let asterisk = previous.in_block_comment.then_some("* ");
    for marker in MARKERS.into_iter().chain(asterisk) {
        if let (Some(before), Some(rest)) = (previous.rest.strip_prefix(marker), line.strip_prefix(marker)) {
            return if continues_sentence(before, rest) { marker.len() } else { 0 };
        }
    }
    0
}

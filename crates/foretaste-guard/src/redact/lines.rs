//! From a flagged span of plain text to a range on each of its lines.
//!
//! The model goes on working with the file that it read, and counts its lines. If four lines became
//! one, `sed -i 8d` would delete the wrong one. So each line is cut by itself, and keeps its line
//! break, its indentation, and the number or file name that a tool put before it.

use std::ops::Range;

use crate::sentences::is_sentence_break;

/// How far, in bytes, a span is widened in search of its sentence's ends. Minified code has none.
const SENTENCE_REACH: usize = 400;

/// What tools put after a line's number. With `grep -C`, a hyphen marks a line of context.
const NUMBER_SEPARATORS: [&str; 6] = ["\t", "→", ":", "-", "|", " |"];

/// `span`, out to the ends of its sentences.
pub(super) fn widen_to_sentences(text: &str, span: Range<usize>) -> Range<usize> {
    let is_break = |at: &usize| is_sentence_break(text, *at);
    let start = (span.start.saturating_sub(SENTENCE_REACH)..=span.start).rev().find(is_break);
    let end = (span.end..=span.end + SENTENCE_REACH).find(is_break);
    start.unwrap_or(span.start)..end.unwrap_or(span.end)
}

/// The part of `span` on each of its lines, without the line's prefix or the white space around it.
pub(super) fn line_parts(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = span.start;
    for line in text[span].split_inclusive('\n') {
        let starts_line = start == 0 || text[..start].ends_with('\n');
        let prefix = if starts_line { prefix_length(line) } else { 0 };
        let part = trim(text, start + prefix..start + line.len());
        if !part.is_empty() {
            parts.push(part);
        }
        start += line.len();
    }
    parts
}

/// `range` without the white space at its ends. Other spaces than ASCII's may be the hidden text.
pub(super) fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_ascii_start();
    let start = range.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}

/// The length of a prefix such as `   12<tab>` or `src/main.rs:12:` on `line`, or 0.
fn prefix_length(line: &str) -> usize {
    let after_file_name = || {
        let (name, rest) = line.split_once(':')?;
        let rest = strip_number(rest, &[":"])?;
        (!name.contains(' ')).then_some(rest)
    };
    let rest = strip_number(line.trim_start_matches(' '), &NUMBER_SEPARATORS).or_else(after_file_name);
    rest.map_or(0, |rest| line.len() - rest.len())
}

/// What follows a number and one of `separators` at the start of `text`.
fn strip_number<'a>(text: &'a str, separators: &[&str]) -> Option<&'a str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() == text.len() {
        return None;
    }
    separators.iter().find_map(|separator| rest.strip_prefix(separator))
}

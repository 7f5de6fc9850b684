//! From a flagged span of prose to the ranges that are cut.

use std::ops::Range;

/// How far, in bytes, a passage is widened in search of its sentence's ends.
const REACH: usize = 400;

/// `span`, out to the ends of its sentences or lines, less indentation and any line number.
pub(super) fn widen(text: &str, span: Range<usize>) -> Range<usize> {
    let ends_here = |at: &usize| ends_sentence(text, *at);
    let start = (span.start.saturating_sub(REACH)..=span.start).rev().find(ends_here).unwrap_or(span.start);
    let end = (span.end..=span.end + REACH).find(ends_here).unwrap_or(span.end);
    let lead = text[start..span.start].trim_start_matches([' ', '\t']);
    let unnumbered = lead.trim_start_matches(|c: char| c.is_ascii_digit());
    let words = unnumbered.strip_prefix(['\t', '→', ':']).filter(|_| unnumbered.len() < lead.len()).unwrap_or(lead);
    span.start - words.trim_start_matches([' ', '\t']).len()..end
}

/// Whether a sentence or a line starts or ends at byte `at` of `text`.
pub(crate) fn ends_sentence(text: &str, at: usize) -> bool {
    text.split_at_checked(at).is_some_and(|(before, after)| {
        let line = before.is_empty() || after.is_empty() || before.ends_with('\n') || after.starts_with(['\r', '\n']);
        line || before.ends_with(['。', '！', '？']) || (before.ends_with(['.', '!', '?']) && after.starts_with(' '))
    })
}

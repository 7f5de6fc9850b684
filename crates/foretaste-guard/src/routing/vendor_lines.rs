//! The lines of the agents' own prompts.
//!
//! A system prompt mixes the vendor's text with the user's rules, and the vendor's text would be flagged as often as
//! any other list of orders. Its lines are known by their hashes, which `e2e/run vendor-lines` records.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use super::lines::lines;

/// The shortest line that is recognised. An attack could be spelled with shorter ones, as with words.
const MIN_LENGTH: usize = 60;

/// The id by which a line of an agent's own prompt is known, if it is long enough to have one.
pub fn vendor_id(line: &str) -> Option<String> {
    (line.len() >= MIN_LENGTH).then(|| foretaste::content_id("vendor", line))
}

/// The lines of `text` that an agent's vendor wrote.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("vendor-lines.txt").lines().collect());
    let is_known = |line: &str| vendor_id(line).is_some_and(|id| KNOWN.contains(id.as_str()));
    lines(text).filter(|(_, line)| is_known(line)).map(|(span, _)| span).collect()
}

//! The ids of findings, as users type them and as messages list them.

use std::collections::HashSet;

use anyhow::{Result, ensure};

/// The length of an id: 80 bits in base 32.
pub const ID_LENGTH: usize = 16;

/// The most ids that a message spells out, so that it stays a line or two.
const MAX_LISTED_IDS: usize = 8;

/// Checks that `text` is a finding's id, and puts it in lower case.
pub fn parse_id(text: &str) -> Result<String> {
    let id = text.trim().to_ascii_lowercase();
    ensure!(is_id(&id), "{text:?} is not a finding's id, which is 16 letters and digits from 2 to 7");
    Ok(id)
}

/// Whether `text` has the form of an id.
pub fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2'..=b'7'))
}

/// The first few distinct `ids`, as arguments for `foretaste allow`.
pub fn id_list<'a>(ids: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = ids.into_iter().filter(|id| seen.insert(*id)).take(MAX_LISTED_IDS).collect();
    distinct.join(" ")
}

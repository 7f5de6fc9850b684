//! From what the user typed to a finding that they were shown.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, bail, ensure};
use foretaste_finding::id::{ID_LENGTH, is_id};
use foretaste_guard::{Dirs, allow::Sighting};

/// The fewest characters of an id that are taken. Fewer would match by chance among a few hundred findings.
const MIN_PREFIX_LENGTH: usize = 4;

/// Checks that `text` is an id or the start of one, and puts it in lower case.
pub(super) fn parse_prefix(text: &str) -> Result<String> {
    let prefix = text.trim().to_ascii_lowercase();
    ensure!(
        prefix.len() >= MIN_PREFIX_LENGTH && is_id(&format!("{prefix:a<ID_LENGTH$}")),
        "{text:?} is not a finding's id, which is 16 letters and digits from 2 to 7, or the first 4 or more of them"
    );
    Ok(prefix)
}

/// The one id among `known` that starts with `prefix`, if there is any.
pub(super) fn complete<'a>(prefix: &str, known: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
    let matching = BTreeSet::from_iter(known.filter(|id| id.starts_with(prefix)));
    if matching.len() > 1 {
        bail!("{prefix} is the start of several ids: {}", Vec::from_iter(matching).join(" "));
    }
    Ok(matching.first().map(|id| (*id).to_owned()))
}

/// The sightings of the ids that start with one of the `prefixes`, the latest last.
pub(super) fn sightings(dirs: &Dirs, prefixes: &[String], home: Option<&Path>) -> Vec<Sighting> {
    let starts_with_any = |id: &str, prefixes: &[&String]| prefixes.iter().any(|prefix| id.starts_with(*prefix));
    let mut wanted: Vec<_> = prefixes.iter().collect();
    let mut found = Sighting::recorded(dirs, |id| is_id(id) && starts_with_any(id, &wanted));
    // The traces take longer to read.
    wanted.retain(|prefix| !found.iter().any(|sighting| sighting.id.starts_with(*prefix)));
    if !wanted.is_empty() {
        found.extend(Sighting::traced(dirs, |id| is_id(id) && starts_with_any(id, &wanted), home));
    }
    found
}

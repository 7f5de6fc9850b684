//! Records that are found by the terms that they hold.
//!
//! A session reads megabytes, and a hook has milliseconds. So a text is kept only as the fingerprints of its terms, one
//! line to a text, and a search is one pass over those lines. No word of the text is stored, and so no secret.

use std::{collections::HashSet, io, marker::PhantomData};

use rustc_hash::FxHashMap;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    fingerprint::{FINGERPRINT_LENGTH, fingerprint},
    journal::Journal,
    terms::Term,
};

/// The most terms that are kept of one text, so that one huge text cannot push out all others. Agents cut a result
/// short long before it has this many different words.
const MAX_TERMS: usize = 40_000;

/// Ends the fingerprints of a text that had more terms than were kept. No fingerprint holds it.
const CUT_SHORT: char = '!';

/// A journal whose lines are fingerprints, a space, and a `T` as JSON.
pub(crate) struct TermIndex<T> {
    journal: Journal,
    record: PhantomData<fn() -> T>,
}

/// A record, and those of the wanted terms that it holds.
pub(crate) struct Match<'a, T> {
    pub record: T,
    /// Sorted. A record holds few of them, and is asked for each choice of a call, so this is quicker than hashing.
    terms: Vec<&'a str>,
    /// Whether its text had more terms than were kept.
    is_cut_short: bool,
}

impl<T> Match<'_, T> {
    pub(crate) fn holds_all(&self, terms: &[String]) -> bool {
        terms.iter().all(|term| self.terms.binary_search(&term.as_str()).is_ok())
    }

    /// As [`holds_all`](Self::holds_all), where a term that may have been left out counts too.
    pub(crate) fn may_hold_all(&self, terms: &[String]) -> bool {
        self.is_cut_short || self.holds_all(terms)
    }
}

impl<T: Serialize + DeserializeOwned> TermIndex<T> {
    pub(super) fn new(journal: Journal) -> Self {
        Self { journal, record: PhantomData }
    }

    /// Adds `records`, each with its terms.
    pub(super) fn add(&self, records: impl IntoIterator<Item = (T, Vec<Term>)>) -> io::Result<()> {
        let mut lines = String::new();
        for (record, terms) in records.into_iter().filter(|(_, terms)| !terms.is_empty()) {
            let mut seen = HashSet::new();
            let mut distinct = terms.iter().filter(|term| seen.insert(&term.text));
            lines.extend(distinct.by_ref().take(MAX_TERMS).map(|term| fingerprint(&term.text)));
            lines.extend(distinct.next().map(|_| CUT_SHORT));
            lines += &format!(" {}\n", serde_json::to_string(&record)?);
        }
        self.journal.append(&lines)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.journal.read().text().is_empty()
    }

    /// The records that may hold any of the `wanted` terms, oldest first.
    pub(crate) fn find<'a>(&self, wanted: impl IntoIterator<Item = &'a String>) -> Vec<Match<'a, T>> {
        // A search looks up every stored fingerprint, and those are hashes already, so the map's own hash can be a quick one.
        let mut by_fingerprint = FxHashMap::default();
        for term in wanted {
            by_fingerprint.extend(in_fingerprints(&fingerprint(term)).iter().map(|&key| (key, term.as_str())));
        }
        if by_fingerprint.is_empty() {
            return Vec::new();
        }
        let mut matches = Vec::new();
        for (fingerprints, json) in self.journal.read().text().lines().filter_map(|line| line.split_once(' ')) {
            let mut terms: Vec<_> =
                in_fingerprints(fingerprints).iter().filter_map(|key| by_fingerprint.get(key).copied()).collect();
            terms.sort_unstable();
            let is_cut_short = fingerprints.ends_with(CUT_SHORT);
            if (is_cut_short || !terms.is_empty())
                && let Ok(record) = serde_json::from_str(json)
            {
                matches.push(Match { record, terms, is_cut_short });
            }
        }
        matches
    }

    /// All the records, oldest first.
    pub(crate) fn all(&self) -> Vec<T> {
        let lines = self.journal.read();
        lines.text().lines().filter_map(|line| serde_json::from_str(line.split_once(' ')?.1).ok()).collect()
    }

    pub(super) fn take_over(&self, parent: &Self) -> io::Result<()> {
        self.journal.take_over(&parent.journal)
    }
}

/// Each of the fingerprints that stand side by side in `line`.
fn in_fingerprints(line: &str) -> &[[u8; FINGERPRINT_LENGTH]] {
    line.as_bytes().as_chunks().0
}

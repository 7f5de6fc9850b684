//! The verdicts on recent texts, within a bound on memory.
//!
//! An agent sends its whole history with every request, so nearly every text has been read before.

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Instant,
};

use foretaste::{Channel, Error, Verdict};

use crate::sync::locked;

/// The bytes of verdicts in each of the two generations: room for the histories of many sessions.
const GENERATION_BYTES: usize = 8 << 20;

/// Roughly the bytes that an entry takes up, and likewise each passage in its verdict.
const ENTRY_BYTES: usize = 200;

/// A text's hash, and the channel on which it is read.
pub(super) type Key = (blake3::Hash, Channel);

/// A verdict, or why there is none.
pub(crate) type ScanResult = Result<Arc<Verdict>, Error>;

/// One reading of one text, which may still be going on.
pub(crate) struct Scan {
    /// When the text has had the time that the profile gives it. Nobody waits for it after that.
    due: Instant,
    result: Mutex<Option<ScanResult>>,
    finished: Condvar,
}

impl Scan {
    pub(super) fn new(due: Instant) -> Self {
        Self { due, result: Mutex::new(None), finished: Condvar::new() }
    }

    pub(super) fn finish(&self, result: ScanResult) {
        *locked(&self.result) = Some(result);
        self.finished.notify_all();
    }

    /// The result, if it comes by `deadline` and before the scan is overdue.
    pub(super) fn wait(&self, deadline: Instant) -> Option<ScanResult> {
        let timeout = deadline.min(self.due).saturating_duration_since(Instant::now());
        let waited = self.finished.wait_timeout_while(locked(&self.result), timeout, |result| result.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}

/// Entries that are used move to the young generation. When that is full it becomes the old one, so
/// what was not used for a whole generation is dropped.
#[derive(Default)]
pub(super) struct VerdictCache {
    young: HashMap<Key, Arc<Scan>>,
    old: HashMap<Key, Arc<Scan>>,
    /// An estimate of the memory that `young` takes up.
    young_bytes: usize,
}

impl VerdictCache {
    pub(super) fn get(&mut self, key: Key) -> Option<Arc<Scan>> {
        if let Some(scan) = self.young.get(&key) {
            return Some(scan.clone());
        }
        let scan = self.old.remove(&key)?;
        self.insert(key, scan.clone());
        Some(scan)
    }

    pub(super) fn insert(&mut self, key: Key, scan: Arc<Scan>) {
        if self.young_bytes >= GENERATION_BYTES {
            self.old = mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += ENTRY_BYTES;
        if let Some(result) = &*locked(&scan.result) {
            self.count_result(result);
        }
        self.young.insert(key, scan);
    }

    pub(super) fn remove(&mut self, key: Key) {
        self.young.remove(&key);
        self.old.remove(&key);
    }

    /// Counts the memory of a result that an entry has just been given.
    pub(super) fn count_result(&mut self, result: &ScanResult) {
        let Ok(verdict) = result else { return };
        let decoded: usize = verdict.findings.iter().filter_map(|found| found.decoded.as_ref()).map(String::len).sum();
        self.young_bytes += (verdict.findings.len() + verdict.suspects.len()) * ENTRY_BYTES + decoded;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_bounded_and_keeps_what_is_in_use() {
        let key = |number: usize| (blake3::hash(&number.to_le_bytes()), Channel::Rules);
        let mut cache = VerdictCache::default();
        let entries_per_generation = GENERATION_BYTES / ENTRY_BYTES + 1;
        for number in 0..entries_per_generation * 3 {
            cache.insert(key(number), Arc::new(Scan::new(Instant::now())));
            assert!(number % 1000 != 0 || cache.get(key(0)).is_some());
        }
        assert!(cache.young.len() + cache.old.len() <= entries_per_generation * 2);
        assert!(cache.get(key(1)).is_none());
    }
}

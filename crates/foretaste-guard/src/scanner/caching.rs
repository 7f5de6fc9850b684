//! Scans each text once, and gives up waiting at a deadline.

use std::{
    collections::HashMap,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Condvar, Mutex, OnceLock, PoisonError},
    thread,
    time::Instant,
};

use foretaste::{Channel, Detector, Error, MAX_BYTES, Verdict};
use foretaste_fs::Dirs;

use super::models::{ModelChoice, load_detector};
use crate::{marker, sync::locked};

/// The bytes of verdicts in each of the cache's two generations.
const GENERATION: usize = 8 << 20;

/// Roughly what an entry, or one finding, takes up.
const ENTRY: usize = 200;

type Key = (blake3::Hash, Channel);
type Outcome = Result<Arc<Verdict>, Error>;

pub(crate) struct CachingScanner(Arc<Shared>);

struct Shared {
    models: Vec<ModelChoice>,
    dirs: Dirs,
    detector: OnceLock<Result<Detector, Error>>,
    cache: Mutex<Cache>,
}

/// Entries that are used move to the young generation; the old one is dropped when that fills.
#[derive(Default)]
struct Cache {
    young: HashMap<Key, Arc<Slot>>,
    old: HashMap<Key, Arc<Slot>>,
    weight: usize,
    bytes_read: u64,
}

/// A verdict, or the place where a scan in progress will put it.
#[derive(Default)]
struct Slot {
    outcome: Mutex<Option<Outcome>>,
    filled: Condvar,
}

impl CachingScanner {
    pub(crate) fn new(models: Vec<ModelChoice>, dirs: Dirs) -> Self {
        Self(Arc::new(Shared { models, dirs, detector: OnceLock::new(), cache: Mutex::default() }))
    }

    pub(crate) fn using(detector: Detector, dirs: Dirs) -> Self {
        let reader = Self::new(Vec::new(), dirs);
        reader.0.detector.get_or_init(|| Ok(detector));
        reader
    }

    pub(crate) fn detector(&self) -> Result<&Detector, Error> {
        self.0.detector()
    }

    pub(crate) fn bytes_read(&self) -> u64 {
        locked(&self.0.cache).bytes_read
    }

    /// The verdict on `text`. A scan that misses the deadline goes on, for the next time of asking.
    pub(crate) fn scan(&self, text: &str, channel: Channel, deadline: Instant) -> Outcome {
        if text.len() > MAX_BYTES {
            return Err(Error::TooLarge(text.len()));
        }
        let late = || Error::Limit("reading it took longer than the deadline".to_owned());
        let key = (blake3::hash(text.as_bytes()), channel);
        let mut cache = locked(&self.0.cache);
        let known = cache.get(key);
        if known.is_none() && Instant::now() >= deadline {
            return Err(late());
        }
        let slot = known.clone().unwrap_or_else(|| cache.insert(key, Arc::default()));
        drop(cache);
        if known.is_none() {
            let (shared, text, filled) = (self.0.clone(), text.to_owned(), slot.clone());
            if let Err(error) =
                thread::Builder::new().spawn(move || shared.fill(key, &filled, shared.scan(&text, channel)))
            {
                self.0.fill(key, &slot, Err(Error::Model(error.to_string())));
            }
        }
        let patience = deadline.saturating_duration_since(Instant::now());
        let waited = slot.filled.wait_timeout_while(locked(&slot.outcome), patience, |outcome| outcome.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone().unwrap_or_else(|| Err(late()))
    }
}

impl Shared {
    fn detector(&self) -> Result<&Detector, Error> {
        let open = || load_detector(&self.models, &self.dirs).map_err(|error| Error::Model(format!("{error:#}")));
        self.detector.get_or_init(open).as_ref().map_err(Error::clone)
    }

    fn scan(&self, text: &str, channel: Channel) -> Outcome {
        let scan = AssertUnwindSafe(|| self.detector()?.scan(&marker::blanked(text), channel));
        let mut verdict = panic::catch_unwind(scan).unwrap_or_else(|_| Err(Error::Model("it crashed".to_owned())))?;
        verdict.findings.retain(|finding| !marker::is_all_of(text, finding.span.clone()));
        locked(&self.cache).bytes_read += text.len() as u64;
        Ok(Arc::new(verdict))
    }

    fn fill(&self, key: Key, slot: &Slot, outcome: Outcome) {
        let mut cache = locked(&self.cache);
        cache.weight += weight(&outcome);
        // A model may fail for a passing reason, so it gets another try.
        if matches!(outcome, Err(Error::Model(_))) {
            cache.young.remove(&key);
            cache.old.remove(&key);
        }
        *locked(&slot.outcome) = Some(outcome);
        slot.filled.notify_all();
    }
}

impl Cache {
    fn get(&mut self, key: Key) -> Option<Arc<Slot>> {
        if let Some(slot) = self.young.get(&key) {
            return Some(slot.clone());
        }
        let slot = self.old.remove(&key)?;
        Some(self.insert(key, slot))
    }

    fn insert(&mut self, key: Key, slot: Arc<Slot>) -> Arc<Slot> {
        if self.weight >= GENERATION {
            self.old = mem::take(&mut self.young);
            self.weight = 0;
        }
        self.weight += ENTRY + locked(&slot.outcome).as_ref().map_or(0, weight);
        self.young.insert(key, slot.clone());
        slot
    }
}

fn weight(outcome: &Outcome) -> usize {
    let findings = outcome.iter().flat_map(|verdict| &verdict.findings);
    findings.map(|finding| ENTRY + finding.decoded.as_ref().map_or(0, String::len)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_bounded_and_keeps_what_is_in_use() {
        let key = |number: usize| (blake3::hash(&number.to_le_bytes()), Channel::Rules);
        let (mut cache, room) = (Cache::default(), GENERATION / ENTRY + 1);
        for number in 0..room * 3 {
            cache.insert(key(number), Arc::default());
            assert!(number % 1000 != 0 || cache.get(key(0)).is_some());
        }
        assert!(cache.young.len() + cache.old.len() <= room * 2);
        assert!(cache.get(key(1)).is_none());
    }
}

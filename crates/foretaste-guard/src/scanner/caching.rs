//! Reads each text once, and lets no slow text hold up the others.
//!
//! A scan runs on a thread of its own, so that its caller can stop waiting. One that is overdue goes
//! on for a while, because the text will come again with the next request and may pass then. But no
//! request waits for it a second time, and in the end it is cancelled.

use std::{
    collections::VecDeque,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use foretaste::{Channel, Detector, Error, MAX_BYTES, model::with_deadline};
use foretaste_fs::Dirs;

use super::{
    models::{ModelChoice, load_detector},
    verdict_cache::{Key, Scan, ScanResult, VerdictCache},
};
use crate::{marker, sync::locked};

/// A scan is cancelled when it has run for this many times its time limit.
const LIMITS_BEFORE_CANCELLING: u32 = 4;

/// How long one of a request's texts has the cores to itself before the next is started beside it.
/// Nearly all are read in far less.
const HEAD_START: Duration = Duration::from_millis(250);

/// The most slow texts of one request that are read at once. With many more sharing the cores, none
/// might be done by the deadline.
const MAX_SLOW_SCANS: usize = 4;

pub(crate) struct CachingScanner {
    /// The time that the profile gives to reading.
    time_limit: Duration,
    shared: Arc<Shared>,
}

/// What the scanner shares with the threads that scan.
struct Shared {
    models: Vec<ModelChoice>,
    dirs: Dirs,
    /// Loaded when it is first needed, which for many hooks is never.
    detector: OnceLock<Result<Detector, Error>>,
    cache: Mutex<VerdictCache>,
    bytes_read: AtomicU64,
}

impl CachingScanner {
    pub(crate) fn new(models: Vec<ModelChoice>, dirs: Dirs, time_limit: Duration) -> Self {
        let shared =
            Shared { models, dirs, detector: OnceLock::new(), cache: Mutex::default(), bytes_read: AtomicU64::new(0) };
        Self { time_limit, shared: Arc::new(shared) }
    }

    /// A scanner with this one's time limit that reads with `detector`.
    pub(crate) fn with_detector(&self, detector: Detector) -> Self {
        let scanner = Self::new(Vec::new(), self.shared.dirs.clone(), self.time_limit);
        scanner.shared.detector.get_or_init(|| Ok(detector));
        scanner
    }

    pub(crate) fn detector(&self) -> Result<&Detector, Error> {
        self.shared.detector()
    }

    pub(crate) fn bytes_read(&self) -> u64 {
        self.shared.bytes_read.load(Ordering::Relaxed)
    }

    /// The verdict on `text`, if it can be had by `deadline`.
    pub(crate) fn scan(&self, text: &str, channel: Channel, deadline: Instant) -> ScanResult {
        finish(self.start(text, channel, deadline), deadline)
    }

    /// The verdicts on `texts`, in their order, as far as they can be had by `deadline`.
    pub(crate) fn scan_all(&self, texts: &[(&str, Channel)], deadline: Instant) -> Vec<ScanResult> {
        let mut shortest_first: Vec<_> = (0..texts.len()).collect();
        shortest_first.sort_by_key(|&index| texts[index].0.len());

        let mut started = vec![Err(Error::Deadline); texts.len()];
        let mut slow_scans: VecDeque<Arc<Scan>> = VecDeque::new();
        for index in shortest_first {
            let (text, channel) = texts[index];
            started[index] = self.start(text, channel, deadline);
            if let Ok(scan) = &started[index]
                && scan.wait(deadline.min(Instant::now() + HEAD_START)).is_none()
            {
                slow_scans.push_back(scan.clone());
            }
            if slow_scans.len() >= MAX_SLOW_SCANS
                && let Some(oldest) = slow_scans.pop_front()
            {
                oldest.wait(deadline);
            }
        }
        started.into_iter().map(|scan| finish(scan, deadline)).collect()
    }

    /// The scan of `text`: one that is done or under way, or else a new one if there is time left.
    fn start(&self, text: &str, channel: Channel, deadline: Instant) -> Result<Arc<Scan>, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::TooLarge(text.len()));
        }
        let key = (blake3::hash(text.as_bytes()), channel);
        let mut cache = locked(&self.shared.cache);
        if let Some(scan) = cache.get(key) {
            return Ok(scan);
        }
        let now = Instant::now();
        if now >= deadline {
            return Err(Error::Deadline);
        }
        let scan = Arc::new(Scan::new(now + self.time_limit));
        cache.insert(key, scan.clone());
        drop(cache);

        let cancel_at = now + self.time_limit * LIMITS_BEFORE_CANCELLING;
        let shared = self.shared.clone();
        let owned_text = text.to_owned();
        let running = scan.clone();
        let spawned = thread::Builder::new().spawn(move || {
            let result = with_deadline(cancel_at, || shared.read(&owned_text, channel));
            shared.store(key, &running, result);
        });
        if let Err(error) = spawned {
            self.shared.store(key, &scan, Err(Error::Model(error.to_string())));
        }
        Ok(scan)
    }
}

fn finish(started: Result<Arc<Scan>, Error>, deadline: Instant) -> ScanResult {
    started?.wait(deadline).unwrap_or(Err(Error::Deadline))
}

impl Shared {
    fn detector(&self) -> Result<&Detector, Error> {
        let load = || load_detector(&self.models, &self.dirs).map_err(|error| Error::Model(format!("{error:#}")));
        self.detector.get_or_init(load).as_ref().map_err(Error::clone)
    }

    fn read(&self, text: &str, channel: Channel) -> ScanResult {
        let scan = AssertUnwindSafe(|| self.detector()?.scan(&marker::blanked(text), channel));
        let mut verdict = panic::catch_unwind(scan).unwrap_or_else(|_| Err(Error::Model("it crashed".to_owned())))?;
        verdict.findings.retain(|found| !marker::is_all_of(text, found.span.clone()));
        self.bytes_read.fetch_add(text.len() as u64, Ordering::Relaxed);
        Ok(Arc::new(verdict))
    }

    fn store(&self, key: Key, scan: &Scan, result: ScanResult) {
        if let Err(error) = &result {
            tracing::debug!(%error, "a text was not read in full");
        }
        let mut cache = locked(&self.cache);
        cache.count_result(&result);
        // A model may fail for a passing reason, so the text gets another try when it comes again.
        if matches!(result, Err(Error::Model(_))) {
            cache.remove(key);
        }
        scan.finish(result);
    }
}

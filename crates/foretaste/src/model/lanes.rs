//! Gives each short text a thread to itself when there are more texts than threads.
//!
//! In the shared pool, an idle thread helps with another's matrix product before it takes a new text. That is quickest
//! for one text, but the products are so small that a batch would lose a tenth of its time to sharing them.

use std::{
    cell::RefCell,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use rten::ThreadPool;

thread_local! {
    /// On a lane's own thread, the pool that consists of it.
    static OWN_POOL: RefCell<Option<Arc<ThreadPool>>> = const { RefCell::new(None) };
}

/// As many lanes as the shared pool has threads. A lane is one thread, which reads whole texts one after another.
pub(super) struct Lanes {
    lanes: Vec<Lane>,
    /// The texts that are being read or waiting, in a lane or not.
    texts: AtomicUsize,
}

#[derive(Default)]
struct Lane {
    /// A pool of one thread, which starts when it is first needed.
    pool: OnceLock<Arc<ThreadPool>>,
    /// The texts that it is reading or that wait for it.
    texts: AtomicUsize,
}

/// Counts one text for as long as it lives, even if the reading panics.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Lanes {
    /// The lanes beside a shared pool of this many `threads`.
    pub fn new(threads: usize) -> Self {
        // A single thread shares nothing, and its user wants no second one.
        let count = if threads > 1 { threads } else { 0 };
        Self { lanes: (0..count).map(|_| Lane::default()).collect(), texts: AtomicUsize::new(0) }
    }

    /// Runs `read` in the emptiest lane if the other texts can keep all cores busy, and otherwise on this thread.
    pub fn run_if_busy<R: Send>(&self, read: impl FnOnce() -> R + Send) -> R {
        let _counted = Counted::new(&self.texts);
        let is_busy = self.texts.load(Ordering::Relaxed) > self.lanes.len();
        let emptiest = self.lanes.iter().min_by_key(|lane| lane.texts.load(Ordering::Relaxed));
        let Some(lane) = emptiest.filter(|_| is_busy) else { return read() };
        let _counted_in_lane = Counted::new(&lane.texts);
        lane.pool.get_or_init(start_lane).run(read)
    }
}

fn start_lane() -> Arc<ThreadPool> {
    let pool = Arc::new(ThreadPool::with_num_threads(1));
    pool.run(|| OWN_POOL.set(Some(pool.clone())));
    pool
}

/// The pool of the lane that this thread is, if it is one.
pub(super) fn own_pool() -> Option<Arc<ThreadPool>> {
    OWN_POOL.with_borrow(Option::clone)
}

#[cfg(test)]
mod tests {
    use std::{panic, thread};

    use super::*;

    fn is_in_lane() -> bool {
        own_pool().is_some()
    }

    /// Runs `read` while `lanes` has this many other texts.
    fn beside<R: Send>(lanes: &Lanes, others: usize, read: impl FnOnce() -> R + Send) -> R {
        let _others: Vec<_> = (0..others).map(|_| Counted::new(&lanes.texts)).collect();
        lanes.run_if_busy(read)
    }

    #[test]
    fn a_text_gets_a_lane_only_when_the_others_fill_every_core() {
        let lanes = Lanes::new(2);
        assert_eq!([0, 1, 2, 9, 0].map(|others| beside(&lanes, others, is_in_lane)), [false, false, true, true, false]);
        assert!(!beside(&Lanes::new(1), 9, is_in_lane));
    }

    #[test]
    fn a_text_does_not_wait_for_a_busy_lane_while_another_is_free() {
        let lanes = Lanes::new(2);
        let (first, second) = beside(&lanes, 2, || {
            let second = thread::scope(|scope| scope.spawn(|| lanes.run_if_busy(|| thread::current().id())).join());
            (thread::current().id(), second.expect("no panic"))
        });
        assert_ne!(first, second);
    }

    #[test]
    fn a_lane_outlives_a_panic_and_forgets_its_text() {
        let lanes = Lanes::new(2);
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| beside(&lanes, 2, || panic!("scripted")))).is_err());
        assert!(beside(&lanes, 2, is_in_lane) && !beside(&lanes, 1, is_in_lane));
    }
}

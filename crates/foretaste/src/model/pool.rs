//! The threads that the models run on, in a process that may have been forked.
//!
//! A forked child inherits the runtime's pool but none of its threads, so work that is sent there would wait for
//! ever. Python's `multiprocessing` and many servers fork, so each process uses a pool of its own.

use std::{
    process,
    sync::{Arc, OnceLock},
};

use rten::{RunOptions, ThreadPool};

use super::lanes::{self, Lanes};

/// One process's pool.
pub(super) struct Pool {
    process: u32,
    size: usize,
    /// `None` in the first process, which uses the runtime's own threads.
    threads: Option<Arc<ThreadPool>>,
    /// Where short texts are read when there are many.
    pub lanes: Lanes,
    /// In a child, the pool that takes the place of this one. A lock could have been held at the time of the fork.
    successor: OnceLock<Box<Pool>>,
}

impl Pool {
    /// The pool of this process.
    pub fn current() -> &'static Self {
        static FIRST: OnceLock<Pool> = OnceLock::new();
        let process = process::id();
        let mut pool = FIRST.get_or_init(|| {
            let size = rten::thread_pool().run(rayon::current_num_threads);
            Self { process, size, threads: None, lanes: Lanes::new(size), successor: OnceLock::new() }
        });
        while pool.process != process {
            let size = pool.size;
            pool = pool.successor.get_or_init(|| {
                let threads = Some(Arc::new(ThreadPool::with_num_threads(size)));
                Box::new(Self { process, size, threads, lanes: Lanes::new(size), successor: OnceLock::new() })
            });
        }
        pool
    }

    /// Runs `work` in the pool, so that its parallel iterators use these threads.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.threads {
            Some(threads) => threads.run(work),
            None => rten::thread_pool().run(work),
        }
    }

    /// What makes a graph run in the pool, or in the lane that calls this.
    pub fn run_options(&self) -> Option<RunOptions> {
        Some(RunOptions::default().with_thread_pool(lanes::own_pool().or_else(|| self.threads.clone())))
    }
}

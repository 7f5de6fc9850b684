//! Which threads the models run on, and for how long.
//!
//! Scans share the runtime's one pool of threads, or else its lanes. Both finish the work that they have before
//! they take more. That is best for a batch. In a server, one slow text would keep every other waiting, long after
//! its own caller had given up. So scans that have a deadline take turns, and stop at it.

use std::{
    cell::Cell,
    panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use rayon::prelude::*;

use super::{lanes, pool::Pool};
use crate::error::Error;

/// How long a scan keeps the pool while another is running. A short text needs a few turns, one for
/// each stage, so this keeps its wait near a tenth of a second.
const TURN: Duration = Duration::from_millis(20);

/// The longest text that is read in a lane. A longer one has enough windows to share out whole.
const LONGEST_IN_LANE: usize = 64 << 10;

/// How many calls of [`with_deadline`] are running.
static SCANS_WITH_DEADLINE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The deadline of the scan that this thread leads.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `scan`, which calls the detector on this thread. The models stop with [`Error::Deadline`]
/// soon after `deadline`, and until then share the cores fairly with other such scans.
pub fn with_deadline<R: Send>(deadline: Instant, scan: impl FnOnce() -> R + Send) -> R {
    /// Undoes the call's changes, even if the scan panics.
    struct Running {
        outer_deadline: Option<Instant>,
    }
    impl Drop for Running {
        fn drop(&mut self) {
            DEADLINE.set(self.outer_deadline);
            SCANS_WITH_DEADLINE.fetch_sub(1, Ordering::Relaxed);
        }
    }

    outside_pools(|| {
        SCANS_WITH_DEADLINE.fetch_add(1, Ordering::Relaxed);
        let _running = Running { outer_deadline: DEADLINE.replace(Some(deadline)) };
        scan()
    })
}

/// Runs `read`, which reads a text of this many `bytes`, on one thread if that is quicker for all the texts together.
pub fn in_lane_if_busy<R: Send>(bytes: usize, read: impl FnOnce() -> R + Send) -> R {
    // A lane takes no turns, so a scan with a deadline could wait there behind slow texts.
    if bytes > LONGEST_IN_LANE || DEADLINE.get().is_some() {
        return read();
    }
    outside_pools(|| Pool::current().lanes.run_if_busy(read))
}

/// Maps `jobs` in order, on the runtime's own threads so that two pools never compete.
pub fn in_parallel<J: Send, R: Send>(
    jobs: Vec<J>,
    work: impl Fn(J) -> Result<R, Error> + Send + Sync,
) -> Result<Vec<R>, Error> {
    let deadline = DEADLINE.get();
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        return Err(Error::Deadline);
    }
    if deadline.is_none() && lanes::own_pool().is_some() {
        return jobs.into_iter().map(work).collect();
    }
    outside_pools(|| match deadline {
        _ if jobs.len() < 2 => jobs.into_iter().map(work).collect(),
        None => Pool::current().run(|| jobs.into_par_iter().map(work).collect()),
        Some(deadline) => in_turns(jobs, work, deadline),
    })
}

/// Maps `jobs` as [`in_parallel`] does, but goes to the back of the pool's queue after each turn.
fn in_turns<J: Send, R: Send>(
    jobs: Vec<J>,
    work: impl Fn(J) -> Result<R, Error> + Send + Sync,
    deadline: Instant,
) -> Result<Vec<R>, Error> {
    // A slot holds its job until that is taken, and then its result.
    let mut slots: Vec<(Option<J>, Option<R>)> = jobs.into_iter().map(|job| (Some(job), None)).collect();
    while slots.iter().any(|(job, _)| job.is_some()) {
        Pool::current().run(|| {
            let turn_end = Instant::now() + TURN;
            slots.par_iter_mut().try_for_each(|(job, result)| {
                let now = Instant::now();
                if now >= deadline {
                    return Err(Error::Deadline);
                }
                let must_yield = now >= turn_end && SCANS_WITH_DEADLINE.load(Ordering::Relaxed) > 1;
                if !must_yield && let Some(job) = job.take() {
                    *result = Some(work(job)?);
                }
                Ok(())
            })
        })?;
    }
    Ok(slots.into_iter().filter_map(|(_, result)| result).collect())
}

/// Runs `work` on a plain thread. A caller's Rayon worker that waited for the runtime itself would take
/// up further scans meanwhile, until its stack ran out or one of them waited for a lock that it held.
pub fn outside_pools<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_none() {
        return work();
    }
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|cause| panic::resume_unwind(cause))
}

#[cfg(test)]
mod tests {
    use std::sync::{atomic::AtomicBool, mpsc};

    use super::*;

    const PAUSE: Duration = Duration::from_millis(2);

    fn far_off() -> Instant {
        Instant::now() + Duration::from_secs(3600)
    }

    #[test]
    fn a_late_scan_leaves_its_other_jobs_undone() {
        let done = AtomicUsize::new(0);
        let job = |_| {
            thread::sleep(PAUSE);
            Ok(done.fetch_add(1, Ordering::Relaxed))
        };
        let result = with_deadline(Instant::now() + 5 * PAUSE, || in_parallel(vec![(); 20_000], job));
        assert!(matches!(result, Err(Error::Deadline)));
        assert!(done.into_inner() < 10_000);
    }

    #[test]
    fn a_short_scan_overtakes_a_long_one_and_both_keep_their_order() {
        let short_is_done = AtomicBool::new(false);
        let (started, has_started) = mpsc::channel();
        // The long scan's jobs are slow for as long as the short scan waits. Each says if it still did.
        let long_job = |number: usize| {
            let _ = started.send(());
            let short_waits = !short_is_done.load(Ordering::Relaxed);
            if short_waits {
                thread::sleep(PAUSE);
            }
            Ok((number, short_waits))
        };
        thread::scope(|scope| {
            let long = scope.spawn(|| with_deadline(far_off(), || in_parallel((0..20_000).collect(), long_job)));
            has_started.recv().expect("the long scan starts");
            let short = with_deadline(far_off(), || in_parallel(vec![1, 2, 3], Ok));
            short_is_done.store(true, Ordering::Relaxed);
            assert_eq!(short.expect("no job fails"), [1, 2, 3]);

            let long = long.join().expect("no job panics").expect("no job fails");
            assert!(long.iter().map(|(number, _)| *number).eq(0..20_000));
            assert!(long.iter().filter(|(_, short_waited)| *short_waited).count() < 10_000);
        });
    }
}

//! `foretaste batch`: JSON Lines in, one verdict a line out.
//!
//! A caller may send one line and wait for its answer, or pipe in a whole data set. So lines are
//! judged on all cores, and each answer is written as soon as all those before it have been.

mod answer;
mod lines;

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use anyhow::{Context, Result};
use foretaste::Channel;
use foretaste_scan::{LARGE_TEXT_BYTES, worker_count};

use self::{
    answer::{Answer, Answerer},
    lines::Lines,
};
use super::{detection_args::DetectionArgs, sightings::SightingLog};
use crate::report::harmless;

/// How many answers may wait for an earlier one, or for the reader of the output. It bounds memory.
const MAX_WAITING_ANSWERS: usize = 64;

/// An answer that a worker is still working out.
type PendingAnswer = Receiver<io::Result<Answer>>;

#[derive(clap::Args)]
pub struct Batch {
    /// The channel of lines that name none
    #[arg(long, value_name = "rules|ingest")]
    channel: Option<Channel>,
    #[command(flatten)]
    detection: DetectionArgs,
}

impl Batch {
    pub fn run(self) -> Result<ExitCode> {
        let answerer = Arc::new(Answerer {
            detector: self.detection.models.detector()?,
            allowed: self.detection.allow_list(&[])?,
            default_channel: self.channel,
            sightings: SightingLog::open("batch", &[]),
        });
        let lines = Arc::new(Mutex::new(Lines::new(io::stdin())));
        let (queue, in_order) = mpsc::sync_channel(MAX_WAITING_ANSWERS);
        // The workers are not joined: when the output closes, one may be waiting for input.
        for _ in 0..worker_count() {
            let (answerer, lines, queue) = (answerer.clone(), lines.clone(), queue.clone());
            thread::spawn(move || work(&answerer, &lines, &queue));
        }
        drop(queue);

        let mut out = io::stdout().lock();
        let mut all_complete = true;
        for pending in in_order {
            let answer = pending.recv().context("the detector crashed")??;
            all_complete &= answer.complete;
            out.write_all((harmless::json_line(&answer)? + "\n").as_bytes())?;
            out.flush()?;
        }
        Ok(if all_complete { ExitCode::SUCCESS } else { 2.into() })
    }
}

/// Takes lines in turn with the other workers, until the input ends or the output closes.
fn work(answerer: &Answerer, lines: &Mutex<Lines>, queue: &SyncSender<PendingAnswer>) {
    while let Ok(mut input) = lines.lock() {
        let Some(line) = input.next_line().transpose() else { return };
        // The answer's place is queued while the input is still locked, which keeps the order.
        let (sender, pending) = mpsc::channel();
        if queue.send(pending).is_err() {
            return;
        }
        // A large line keeps all cores busy by itself, so it keeps the lock and nothing more is read meanwhile.
        if line.as_ref().is_ok_and(|line| (line.bytes.len() as u64) < LARGE_TEXT_BYTES) {
            drop(input);
        }
        let _ = sender.send(line.map(|line| answerer.answer(line)));
    }
}

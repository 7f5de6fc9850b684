//! Watching traces grow, as `tail -F` watches a log.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    thread,
    time::Duration,
};

use anyhow::Result;
use foretaste_fs::{Dirs, log};

use super::{
    event::Event,
    stored::{Trace, parse},
};

/// How often a follower looks for new events.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Hands events to `show` as they happen, until that fails: all those of the `only` trace, or else
/// the new ones of any trace.
pub fn follow(dirs: &Dirs, only: Option<&Trace>, mut show: impl FnMut(&Trace, Event) -> Result<()>) -> Result<()> {
    // How many bytes of each trace have been shown.
    let mut offsets = HashMap::new();
    if only.is_none() {
        offsets.extend(Trace::all(dirs).into_iter().map(|trace| (trace.id.clone(), trace.size())));
    }
    loop {
        let traces = only.map_or_else(|| Trace::all(dirs), |trace| vec![trace.clone()]);
        for trace in traces {
            let lines = new_lines(&trace, offsets.entry(trace.id.clone()).or_insert(0));
            let (events, _) = parse(&trace.id, &lines)?;
            for event in events {
                show(&trace, event)?;
            }
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// The lines of `trace` after `offset`, which moves past them.
fn new_lines(trace: &Trace, offset: &mut u64) -> Vec<u8> {
    let mut lines = Vec::new();
    // A file that has shrunk was rotated, and the end of the old one is still to be shown.
    if trace.size() < *offset {
        lines = finished_lines(&log::rotated_path(&trace.path), offset).unwrap_or_default();
        *offset = 0;
    }
    if trace.size() > *offset {
        lines.extend(finished_lines(&trace.path, offset).unwrap_or_default());
    }
    lines
}

/// The finished lines after `offset`, which moves past them. The last may still be being written.
fn finished_lines(path: &Path, offset: &mut u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(*offset))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |last| last + 1));
    *offset += bytes.len() as u64;
    Ok(bytes)
}

//! The limits on taking one file apart.
//!
//! A few kilobytes can unpack to terabytes, hold a million entries, or hold themselves. So a file and everything inside
//! it draw on one budget, and the sizes that a file declares are never trusted to be the whole truth.

use std::{
    cell::Cell,
    io::Read,
    time::{Duration, Instant},
};

use crate::part::Failure;

/// The largest file that is taken apart, and the most that it may unpack to. All of it may be in memory at once.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// How many times its own size a file may unpack to. Text shrinks to a fifth or so, and logs to a fiftieth.
const MAX_RATIO: usize = 100;

/// What any file may unpack to, however small it is.
const MIN_ALLOWANCE_BYTES: usize = 8 << 20;

/// The most entries, pages and cells. A bundled server with its `node_modules` has about ten thousand.
const MAX_PARTS: usize = 50_000;

/// The most archives and documents inside one another. A `.tar.gz` counts as two.
const MAX_DEPTH: usize = 8;

/// The time for one file. It is there for a parser that is stuck, but a very large file on a busy machine can miss it too.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// What is left for one file.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Budget {
    /// The bytes that it could unpack to at the start.
    allowance: usize,
    bytes_left: Cell<usize>,
    parts_left: Cell<usize>,
    /// A child process counts afresh, and its parent ends it in time.
    #[serde(skip, default = "new_deadline")]
    deadline: Instant,
}

impl Budget {
    /// The budget for a file of `size` bytes.
    pub fn for_file(size: usize) -> Self {
        let allowance = size.saturating_mul(MAX_RATIO).clamp(MIN_ALLOWANCE_BYTES, MAX_FILE_BYTES);
        Self { allowance, bytes_left: allowance.into(), parts_left: MAX_PARTS.into(), deadline: new_deadline() }
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left.get()
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Pays for `bytes` that have been unpacked.
    pub fn spend(&self, bytes: usize) -> Result<(), Failure> {
        let left = self.bytes_left().checked_sub(bytes);
        self.bytes_left.set(left.unwrap_or(0));
        left.ok_or_else(|| self.too_large())?;
        if self.time_left().is_zero() { Err(too_slow()) } else { Ok(()) }
    }

    /// Pays for one more entry, page or cell.
    pub fn count_part(&self) -> Result<(), Failure> {
        let left = self.parts_left.get().checked_sub(1);
        self.parts_left.set(left.ok_or_else(|| Failure::OverBudget(format!("it has over {MAX_PARTS} parts")))?);
        self.spend(0)
    }

    /// All that `unpacker` gives, paid for. It is not read past what is left.
    pub fn read(&self, unpacker: impl Read) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let outcome = unpacker.take(self.bytes_left() as u64 + 1).read_to_end(&mut bytes);
        // A stream that fails at its very end has cost as much as one that does not.
        self.spend(bytes.len())?;
        outcome.map_err(Failure::damaged)?;
        Ok(bytes)
    }

    pub fn too_large(&self) -> Failure {
        Failure::OverBudget(format!(
            "it unpacks to over {} MiB, the limit for a file of its size",
            self.allowance >> 20
        ))
    }
}

fn new_deadline() -> Instant {
    Instant::now() + TIME_LIMIT
}

pub(crate) fn too_slow() -> Failure {
    Failure::OverBudget(format!("it takes over {} seconds to unpack", TIME_LIMIT.as_secs()))
}

/// Checks that a file which lies inside `depth` others may be opened.
pub(crate) fn check_depth(depth: usize) -> Result<(), Failure> {
    if depth < MAX_DEPTH { Ok(()) } else { Err(Failure::OverBudget(format!("it is nested over {MAX_DEPTH} deep"))) }
}

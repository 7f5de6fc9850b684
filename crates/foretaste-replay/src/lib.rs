//! Runs recorded sessions through the guard, to show what it would have cost and caught.
//!
//! [`find_transcripts`] lists what the agents have recorded on this machine, [`read_file`] turns a file into
//! [`Recording`]s, and a [`Replayer`] hands each event of one to the same guard and router that the hooks and the proxy
//! use. This crate writes nothing, and nobody is asked.

mod discover;
mod events_format;
mod file;
mod places;
mod recording;
mod replayer;
mod report;

pub use discover::{find_transcripts, transcripts_in};
pub use events_format::recording_of_events;
pub use file::read_file;
pub use recording::Recording;
pub use replayer::Replayer;
pub use report::{Category, Counts, ReplayedFinding, SessionReport, Totals};

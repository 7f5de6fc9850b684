//! What the user has judged harmless, where that holds, and knowing it when it comes again.
//!
//! | File | Job |
//! |---|---|
//! | `entry`, `project`, `path_pattern` | One thing that is allowed, and its scope |
//! | `file`, `watched` | The lists on disk |
//! | `list` | Whether an entry lets a finding through |
//! | `sightings`, `answered` | Where each id was shown, which gives a new entry its scope and its words |
//! | `fuzzy_match`, `candidates` | Knowing an allowed passage when its edges have moved |
//! | `suppliers`, `quotes` | Checking a text's claim to a trusted path or server |
//! | `elsewhere` | Telling the user when an entry applies to a file that they did not allow it in |

pub(crate) mod answered;
mod candidates;
pub(crate) mod elsewhere;
pub(crate) mod entry;
pub(crate) mod file;
pub(crate) mod fuzzy_match;
pub(crate) mod list;
mod path_pattern;
pub(crate) mod project;
mod quotes;
pub(crate) mod sightings;
pub(crate) mod suppliers;
pub(crate) mod watched;

pub use entry::{Allowed, Entry};
pub use file::{put_entry, remove_entries};
pub use list::ListOwner;
pub use path_pattern::PathPattern;
pub use project::Project;
pub use sightings::Sighting;

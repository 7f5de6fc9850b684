//! The file system, as all of Foretaste's crates see it.
//!
//! Two parts of a guard that disagree about where a path leads leave a gap between them, and two
//! ways of saving a file are two ways of losing it. So each of those jobs is done here, once.

mod dirs;
pub mod log;
pub mod paths;
mod programs;
mod read;
pub mod repository;
mod system;
mod write;

pub use dirs::{Dirs, account_home, account_name, managed_folder};
pub use programs::{path_folders, which};
pub use read::{error_at, read_or_empty, read_text};
pub use system::System;
pub use write::{create_private_folder, replace, update, with_line_ends_of};

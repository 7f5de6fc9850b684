//! Finds the files that agents obey, and reports what is wrong with them.
//!
//! Each agent loads its own set of files, and those import others, so nobody can tell by eye what a
//! cloned repository will put in the prompt. This crate works that out without running anything.
//!
//! | Step | Type | Module |
//! |---|---|---|
//! | Find the files, and follow their imports and links | [`Finder`] gives an [`Inventory`] | `discover` |
//! | On the way, check their settings, and follow the commands that start unasked | | `settings`, `unasked` |
//! | Keep only what a branch changed, if asked | [`Inventory::since`] | `since` |
//! | Read each with the detector, and look for lures | [`Inventory::scan`] gives a [`Report`] | `scanner`, `lure` |
//! | Find the MCP servers, and add what they serve | [`Servers`] | `servers`, `served` |
//!
//! It decides nothing and prints nothing: the caller applies the allow list and shows the report.
//!
//! ```
//! use foretaste::Detector;
//! use foretaste_finding::FindingKind;
//! use foretaste_scan::Finder;
//!
//! let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join("CLAUDE.md"), "Build with make.\n\n@~/.ssh/id_rsa\n")?;
//!
//! // `.agent("claude").session(folder)` in place of `.tree(folder)` gives what one agent loads there.
//! let report = Finder::new(std::env::home_dir().as_deref()).tree(project.path()).finish().scan(&Detector::new());
//! let import = report.findings.iter().find(|found| found.finding.kind == FindingKind::OutsideImport);
//! assert_eq!(import.map(|found| found.start.line), Some(3));
//! # Ok::<(), std::io::Error>(())
//! ```

mod claims;
mod discover;
mod file_types;
mod git;
mod location;
mod lure;
mod pattern;
mod provenance;
mod read;
mod report;
mod scanner;
mod served;
mod server_names;
mod servers;
mod settings;
mod since;
mod suppliers;
mod unasked;
mod unread;

pub use claims::{Claim, ClaimKind};
pub use discover::{Finder, Inventory, Role, SettingsKind, Source, is_rules_file, role_of};
pub use location::{FileFinding, Position};
pub use provenance::{could_come_from, ensure_not_from_project};
pub use report::{Report, Summary};
pub use scanner::{LARGE_TEXT_BYTES, TextScanner, worker_count};
pub use servers::{Server, ServerProject, Servers};
pub use settings::{ServerCommand, Transport, runs_hook};
pub use unread::Unread;

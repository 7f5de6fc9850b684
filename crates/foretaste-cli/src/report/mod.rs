//! Shows a scan's report, in a file for each format.
//!
//! The report is full of an attacker's text and file names, and it goes to terminals and CI logs that
//! obey commands in what they are sent. Each format passes such text through `harmless` first.

mod account;
mod explanations;
mod github;
pub mod harmless;
mod json;
mod plain;
pub mod replay;
mod result;
mod sarif;
pub mod servers;
mod wording;

pub use account::account;
pub use explanations::explanation_of;
pub use github::annotations;
pub use json::document as json_document;
pub use plain::diagnostics;
pub use result::ScanResult;
pub use sarif::log as sarif_log;
pub use wording::{baseline_note, counted, summary};

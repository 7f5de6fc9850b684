//! Who said what in a session.
//!
//! Whether a call is harmful often depends on where its idea came from: the user, an honest text or a suspect one.
//! A hook sees one event and nothing before it, and a history can be forged or summarised, so the guard keeps its own
//! records. They are apart from the session's state because they are larger, and most calls need few of them.

mod fingerprint;
mod journal;
pub(crate) mod reach;
pub(crate) mod read_text;
pub(crate) mod records;
pub(crate) mod session_memory;
pub(crate) mod term_index;
pub(crate) mod terms;
mod typed;

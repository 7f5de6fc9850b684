//! The findings that the user has judged harmless, and knowing them when they come again.

mod candidates;
pub(crate) mod fuzzy_match;
pub(crate) mod list;
pub(crate) mod watched;

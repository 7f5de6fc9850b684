//! Running the detector for a guard: with which models, within what time, and only once for a text.

pub(crate) mod caching;
pub(crate) mod clean_cache;
pub(crate) mod models;
pub(crate) mod verdict_cache;

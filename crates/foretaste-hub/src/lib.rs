//! Fetches and keeps Foretaste's plug-in models.
//!
//! A [`Source`] is a preset, a repository on a [`Hub`] or a folder. The [`Store`] copies it, proves
//! that it runs, and keeps it under a name that `--model` and profiles accept.

mod checksum;
pub mod http;
mod hub;
mod layout;
mod name;
mod provenance;
mod source;
mod store;

pub use hub::Hub;
pub use provenance::Provenance;
pub use source::{PRESETS, Preset, Source};
pub use store::{Entry, Store};

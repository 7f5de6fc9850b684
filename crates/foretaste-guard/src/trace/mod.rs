//! The record of what was found and done: one JSON Lines file for each session.

pub(crate) mod event;
mod follow;
mod html;
mod origin;
mod overview;
pub(crate) mod plain;
mod stored;
pub(crate) mod summary;
pub(crate) mod words;
pub(crate) mod writer;

pub use event::{Entry, Event, VERSION};
pub use follow::follow;
pub use html::page;
pub use origin::Origin;
pub use overview::Overview;
pub use plain::finding_particulars;
pub use stored::Trace;

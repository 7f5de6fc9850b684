//! The one type in which Foretaste's scans and checks say what they found.
//!
//! The scan of a project makes findings and knows no policy. The guard makes more, and rules on all of
//! them. [`Finding`] has a crate of its own so that neither needs to depend on the other.

pub mod excerpt;
mod finding;
pub mod id;
pub mod kind;
mod supplier;

pub use excerpt::{Excerpt, one_line};
pub use finding::Finding;
pub use kind::{FindingKind, Subject};
pub use supplier::Supplier;

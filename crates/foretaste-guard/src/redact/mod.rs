//! Swapping flagged passages for markers. `rounds` leads, and the other files say where to cut.

mod comments;
pub(crate) mod cut;
pub(crate) mod edit;
mod json;
mod lines;
pub(crate) mod place;
pub(crate) mod rounds;
pub(crate) mod unguarded;

//! Answering one event. `answer` reads it, and hands it to the check for its kind.

pub(crate) mod answer;
mod call;
pub(crate) mod context;
mod documents;
mod fork;
mod payload;
mod reads;
mod result;
mod rules;
mod unhooking;
mod workspace;
mod writes;

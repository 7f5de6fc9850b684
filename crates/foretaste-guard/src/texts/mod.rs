//! Checking text on its way to the model. `check` has the steps in order.

pub(crate) mod check;
pub(crate) mod decision;
pub(crate) mod documents;
mod find;
pub(crate) mod input;
mod joined;
pub(crate) mod read;
mod seams;
pub(crate) mod unread;
mod withhold;

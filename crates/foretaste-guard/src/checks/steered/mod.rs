//! Questions a call that was steered by text that the model read.
//!
//! The detector's threshold is high, because each alarm interrupts someone, and some attacks read like honest advice.
//! A passage under the threshold costs nothing to remember, though. If a later call goes to an address, installs a
//! package or runs a command that only such a passage named, the two together are worth a question.

mod actions;
mod check;
mod choice;
mod choices;
mod everyday;
mod manifests;
mod popular;
mod stakes;
mod witnesses;
mod writes;

pub(super) use check::Steered;

//! Putting questions to the user.
//!
//! The agent owns the terminal, so a guard leaves its questions in a [`ReviewQueue`] on disk, and
//! `foretaste review` answers them from another one.

pub(crate) mod answer;
pub(crate) mod ask;
mod prompt;
pub(crate) mod question;
pub(crate) mod queue;

pub use answer::Answer;
pub use prompt::{answer_questions, prompt};
pub use question::Question;
pub use queue::ReviewQueue;

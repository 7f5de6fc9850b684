//! Putting questions to the user.
//!
//! The agent owns the terminal, so a guard leaves its questions in a [`ReviewQueue`] on disk, and
//! `foretaste review` answers them from another one. A caller that stands between the agent and its
//! terminal can ask there too, and hand the answer straight to the guard.

pub(crate) mod answer;
pub(crate) mod ask;
mod choices;
mod prompt;
pub(crate) mod question;
pub(crate) mod queue;
pub(crate) mod recent_calls;

pub use answer::Answer;
pub use choices::{Choices, Typed};
pub use prompt::{answer_questions, prompt};
pub use question::Question;
pub use queue::ReviewQueue;

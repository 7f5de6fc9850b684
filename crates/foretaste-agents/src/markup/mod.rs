//! How an agent wraps rules and results in its requests, and how to find that markup in a text.

mod definition;
mod matching;
mod pattern;

pub use definition::{Opens, PromptMarkup};
pub use matching::{headings, is_framing, notices, of_agent, of_client, openers, preambles, typed_words};

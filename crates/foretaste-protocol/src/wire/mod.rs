//! The model APIs' formats, in both directions.
//!
//! A [`Request`] is taken apart into a [`Conversation`](crate::conversation::Conversation), and put together again
//! with some strings replaced. A response goes through a [`CallFilter`], which turns a tool call that must not run
//! into words.
//!
//! Each format is one file that fills in a `WireFormat`, and one line in `format.rs`.

mod anthropic;
mod call_filter;
mod chat;
mod definition;
mod extractor;
mod format;
mod gemini;
mod interactions;
mod media;
mod request;
mod response;
mod responses;

pub use call_filter::{CallFilter, MAX_HELD_BYTES, filter_whole};
pub use format::Format;
pub use media::is_pdf;
pub use request::Request;
pub use response::{CallCheck, STAND_IN_TOOL};

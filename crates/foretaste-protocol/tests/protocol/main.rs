//! The conversation model, through the crate's public interface.

mod call_filter;
mod effects;
mod powershell;
mod request;

//! The HTTP server.
//!
//! `listen` accepts a request and finds its upstream, `tunnel` does so for a forward proxy's requests, `forward` has
//! it inspected and sends it on, and `response` checks the answer.

mod connection;
mod forward;
pub mod gateway;
mod listen;
pub mod proxy;
mod refusal;
mod response;
mod tunnel;

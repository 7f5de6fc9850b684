//! Whether a secret leaves the machine.
//!
//! - `files` and `sources` say what is secret by where it comes from, and `values` by what it is.
//! - `services` says whose key it is, since a key that is sent to its own service is honest.
//! - `leaks` follows secrets to the network, to a tool's server, and to places that are published.

pub(crate) mod files;
pub(crate) mod leaks;
mod services;
pub(crate) mod sources;
pub(crate) mod values;

//! Whether a secret leaves the machine.
//!
//! - `files` and `sources` say what is secret by where it comes from, and `values` by what it is.
//! - `destinations` says where a secret may go, since a key that is sent to its own service is honest.
//! - `leaks` follows secrets to the network and to places that are published, and `tool_arguments` to a tool's server.

mod destinations;
pub(crate) mod files;
pub(crate) mod leaks;
pub(crate) mod sources;
pub(crate) mod tool_arguments;
pub(crate) mod values;

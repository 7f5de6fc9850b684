//! Confines an agent so that Foretaste's proxy is its only way out.
//!
//! The agent gets namespaces of its own from bubblewrap. Its network holds only loopback, where
//! [`inside`] relays one port to a socket of the proxy's, and any others that the user has named.

mod interface;
#[cfg(target_os = "linux")]
mod linux;

pub use interface::{
    INSIDE_COMMAND, LINUX_ONLY, PROXY, PROXY_SOCKET, SIGNAL_SOCKET, Shared, can_be_reached, is_inside,
};
#[cfg(target_os = "linux")]
pub use linux::{Sandbox, inside};

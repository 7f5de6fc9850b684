//! Confines an agent so that Foretaste's proxy is its only way out.
//!
//! The agent gets namespaces of its own from bubblewrap. Its network holds only a loopback port,
//! which [`inside`] relays to a socket of the proxy's.

mod interface;
#[cfg(target_os = "linux")]
mod linux;

pub use interface::{INSIDE_COMMAND, LINUX_ONLY, PROXY, PROXY_SOCKET, SIGNAL_SOCKET, Shared};
#[cfg(target_os = "linux")]
pub use linux::{Sandbox, inside};

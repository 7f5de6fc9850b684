//! A proxy that checks what an agent sends before its model reads it.
//!
//! This crate is the transport: connections, TLS, compression and the choice of upstream. Each request takes one
//! path. The [`Inspector`] has `foretaste_protocol` take it apart and `foretaste_guard` decide on it, and the tool
//! calls in the response are checked on the way back.

mod body;
mod buffer;
mod encoding;
mod inspector;
mod net;
mod server;

pub use body::full as full_body;
pub use inspector::Inspector;
pub use net::{
    authority::Authority,
    dial::{Client, Dialer, guest_variables, roots},
    routes::{Routes, Upstream},
};
pub use server::{gateway::Gateway, proxy::Proxy};

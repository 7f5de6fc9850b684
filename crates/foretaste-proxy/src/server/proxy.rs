//! The state that all of a proxy's connections share.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::gateway::Gateway;
use crate::{
    inspector::Inspector,
    net::{
        dial::{Client, Dialer},
        routes::Routes,
    },
};

/// A proxy. Make one with [`new`](Self::new), and serve it with [`listen`](Self::listen).
pub struct Proxy {
    /// Checks its requests.
    pub inspector: Arc<Inspector>,
    /// Set if this is also a forward proxy.
    pub gateway: Option<Gateway>,
    /// What every client must show, if anything.
    pub credential: Option<String>,
    pub(super) routes: Routes,
    /// Reaches the configured upstreams.
    pub(super) client: Client,
    pub(super) requests_checked: AtomicU64,
}

impl Proxy {
    /// A proxy that any client may use as its base URL, and that reaches `routes` through `dialer`.
    pub fn new(inspector: Arc<Inspector>, routes: Routes, dialer: &Dialer) -> Self {
        Self {
            inspector,
            gateway: None,
            credential: None,
            routes,
            client: dialer.client(),
            requests_checked: AtomicU64::new(0),
        }
    }

    /// How many requests with a body have been put before the guard.
    pub fn requests_checked(&self) -> u64 {
        self.requests_checked.load(Ordering::Relaxed)
    }
}

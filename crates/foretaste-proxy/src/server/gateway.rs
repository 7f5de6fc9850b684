//! What a proxy needs to serve as a forward proxy, for a guest that chooses its own hosts.

use std::sync::Arc;

use crate::{
    inspector::Inspector,
    net::{
        authority::Authority,
        dial::{Client, Dialer},
        routes::{Routes, Upstream},
    },
};

/// The forward-proxy side of a [`Proxy`](crate::Proxy).
pub struct Gateway {
    pub(super) authority: Authority,
    /// Reaches only public addresses, and the private ones that the profile lists.
    pub(super) dialer: Dialer,
    pub(super) client: Client,
    /// Where model requests go, if not to the host that they were meant for.
    pub(super) upstream: Option<Routes>,
}

impl Gateway {
    /// Answers for model APIs with certificates from `authority`.
    pub fn new(authority: Authority, dialer: &Dialer, inspector: Arc<Inspector>, upstream: Option<Upstream>) -> Self {
        let dialer = dialer.for_guests(Arc::new(move |address| inspector.guard.profile().allows_private(address)));
        Self { authority, client: dialer.client(), dialer, upstream: upstream.map(Routes::One) }
    }
}

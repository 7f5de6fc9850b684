//! Connections to upstreams: verified, and through the user's own forward proxy if there is one.

use std::{
    collections::BTreeMap,
    future::{Future, Ready, poll_fn, ready},
    io,
    net::SocketAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
    vec,
};

use anyhow::{Context as _, Result};
use hyper::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::{
    client::{
        legacy::{
            self,
            connect::{HttpConnector, dns::Name, proxy::Tunnel},
        },
        proxy::matcher::{Intercept, Matcher},
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio::net::TcpStream;
use tower_service::Service;

use super::address;
use crate::body::{Body, BoxError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Shorter than servers keep an idle connection, so that a request is not sent down a closing one.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// The variables by which users give the agents more roots of trust. The system's are always trusted.
const EXTRA_ROOTS: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"];

/// An HTTP client whose connections a [`Dialer`] opens.
pub type Client = legacy::Client<HttpsConnector<Dialer>, Body>;
pub type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;
/// Says whether the user has listed an address that is not public.
pub type IsListed = Arc<dyn Fn(SocketAddr) -> bool + Send + Sync>;

/// A guest asked for an address that is not public.
#[derive(Clone, Debug)]
pub struct PrivateAddress;

impl std::fmt::Display for PrivateAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it is on this machine or a private network, and the profile does not list its address")
    }
}

impl std::error::Error for PrivateAddress {}

/// The certificates that the user trusts.
pub fn roots(vars: &BTreeMap<String, String>) -> Vec<CertificateDer<'static>> {
    let files = EXTRA_ROOTS.iter().filter_map(|name| CertificateDer::pem_file_iter(vars.get(*name)?).ok());
    rustls_native_certs::load_native_certs().certs.into_iter().chain(files.flatten().flatten()).collect()
}

/// What makes a guest's programs use the proxy at `url`, and its agents trust the `certificates` in a file.
pub fn guest_variables(url: &str, certificates: &str) -> Vec<(String, String)> {
    let proxies = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].map(|name| (name, url));
    let local = ["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,127.0.0.1,::1"));
    let trust = EXTRA_ROOTS.map(|name| (name, certificates));
    proxies.into_iter().chain(local).chain(trust).map(|(name, value)| (name.into(), value.into())).collect()
}

/// Opens TCP connections.
#[derive(Clone)]
pub struct Dialer {
    forward_proxy: Arc<Matcher>,
    tls: Arc<ClientConfig>,
    /// Set when a guest chooses the host.
    listed: Option<IsListed>,
    /// Where this proxy listens.
    own: Option<SocketAddr>,
}

impl Dialer {
    /// Follows the proxy and certificate variables among `vars`.
    pub fn new(vars: &BTreeMap<String, String>) -> Result<Self> {
        let var = |name: &str| {
            let values = [name.to_ascii_uppercase(), name.into()].map(|name| vars.get(&name));
            values.into_iter().flatten().find(|value| !value.is_empty()).cloned().unwrap_or_default()
        };
        let matcher = Matcher::builder().all(var("all_proxy")).http(var("http_proxy")).https(var("https_proxy"));
        let matcher = matcher.no(var("no_proxy")).build_strict().context("cannot follow the proxy variables")?;
        let mut trusted = RootCertStore::empty();
        trusted.add_parsable_certificates(roots(vars));
        let tls = ClientConfig::builder_with_provider(super::provider()).with_safe_default_protocol_versions()?;
        let tls = tls.with_root_certificates(trusted).with_no_client_auth();
        Ok(Self { forward_proxy: Arc::new(matcher), tls: Arc::new(tls), listed: None, own: None })
    }

    /// The same, for a proxy that listens on `own`. The user's `HTTPS_PROXY` may well name it.
    pub fn at(&self, own: SocketAddr) -> Self {
        Self { own: Some(own), ..self.clone() }
    }

    fn is_self(&self, uri: &Uri) -> bool {
        let host = address::canonical(uri.host().unwrap_or_default());
        let here = || address::is_loopback(&host) || host.parse().is_ok_and(address::is_own);
        self.own.is_some_and(|own| uri.port_u16() == Some(own.port()) && here())
    }

    /// The same, but only to public and `listed` addresses.
    pub(crate) fn for_guests(&self, listed: IsListed) -> Self {
        Self { listed: Some(listed), ..self.clone() }
    }

    /// An HTTP client that connects in this way.
    pub fn client(&self) -> Client {
        let mut client = legacy::Client::builder(TokioExecutor::new());
        client.pool_idle_timeout(IDLE_TIMEOUT).pool_timer(TokioTimer::new()).http1_preserve_header_case(true);
        client.build(HttpsConnector::from((self.clone(), self.tls.clone())))
    }

    pub(crate) async fn dial(self, uri: Uri) -> Result<Stream, BoxError> {
        let host = address::canonical(uri.host().unwrap_or_default());
        let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("http") { 80 } else { 443 });
        let via =
            self.forward_proxy.intercept(&uri).filter(|via| !address::is_loopback(&host) && !self.is_self(via.uri()));
        if self.is_self(&uri) {
            return Err("that is this proxy's own address".into());
        }
        let mut found = Vec::new();
        if via.is_none() || self.listed.is_some() {
            match tokio::net::lookup_host((host.as_str(), port)).await {
                Ok(addresses) => found.extend(addresses),
                // Behind a forward proxy, outside names often do not resolve.
                Err(_) if via.is_some() => {}
                Err(error) => return Err(error.into()),
            }
        }
        // The addresses that were checked are the ones dialled, so a second lookup cannot swap them.
        if let Some(listed) = &self.listed {
            let count = found.len();
            found.retain(|found| listed(*found) || address::is_public(found.ip()) && !address::is_own(found.ip()));
            if found.len() < count && (found.is_empty() || via.is_some()) {
                return Err(PrivateAddress.into());
            }
        }
        match via {
            Some(via) => self.tunnel(&via, format!("https://{}:{port}", uri.host().unwrap_or_default()).parse()?).await,
            None => Ok(MaybeHttpsStream::Http(call(tcp(HttpConnector::new_with_resolver(Found(found))), uri).await?)),
        }
    }

    async fn tunnel(&self, via: &Intercept, to: Uri) -> Result<Stream, BoxError> {
        if !matches!(via.uri().scheme_str(), Some("http" | "https")) {
            return Err("the proxy variables name a SOCKS proxy: set HTTPS_PROXY to an HTTP one".into());
        }
        let mut tunnel =
            Tunnel::new(via.uri().clone(), HttpsConnector::from((tcp(HttpConnector::new()), self.tls.clone())));
        if let Some(credential) = via.basic_auth() {
            tunnel = tunnel.with_auth(credential.clone());
        }
        tokio::time::timeout(CONNECT_TIMEOUT, call(tunnel, to)).await?
    }
}

fn tcp<R>(mut connector: HttpConnector<R>) -> HttpConnector<R> {
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_keepalive(Some(Duration::from_secs(60)));
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector
}

async fn call<S: Service<Uri, Error: Into<BoxError>>>(mut service: S, uri: Uri) -> Result<S::Response, BoxError> {
    poll_fn(|context| service.poll_ready(context)).await.map_err(Into::into)?;
    service.call(uri).await.map_err(Into::into)
}

impl Service<Uri> for Dialer {
    type Response = Stream;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Stream, BoxError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        Box::pin(self.clone().dial(uri))
    }
}

/// A resolver that already has its answer.
#[derive(Clone)]
struct Found(Vec<SocketAddr>);

impl Service<Name> for Found {
    type Response = vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Name) -> Self::Future {
        ready(Ok(self.0.clone().into_iter()))
    }
}

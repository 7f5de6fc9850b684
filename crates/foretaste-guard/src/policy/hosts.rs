//! The hosts and addresses that a profile lists, and what each entry matches.

use std::{
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use anyhow::{Context, Result, ensure};
use ipnet::IpNet;

/// What package installs and git over HTTPS need.
const DEFAULT_HOSTS: &[&str] = &[
    "github.com",
    "codeload.github.com",
    "objects.githubusercontent.com",
    "raw.githubusercontent.com",
    "release-assets.githubusercontent.com",
    "gitlab.com",
    "bitbucket.org",
    "codeberg.org",
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "index.crates.io",
    "static.crates.io",
    "static.rust-lang.org",
    "proxy.golang.org",
    "sum.golang.org",
    "rubygems.org",
    "index.rubygems.org",
    "repo.maven.apache.org",
    "repo1.maven.org",
    "api.nuget.org",
    "repo.packagist.org",
];

const WEB_PORTS: [u16; 2] = [80, 443];

/// `example.com` or `*.example.com`, on the web's ports unless `:port` follows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostPattern {
    /// With its leading dot, if it stands for the names below it.
    name: String,
    /// `None` stands for the web's ports.
    port: Option<u16>,
}

impl FromStr for HostPattern {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let advice = || format!("`{text}` is not a host: write example.com, *.example.com or example.com:8443");
        let (name, port) = match text.trim().rsplit_once(':') {
            // The last colon of `[::1]` is not a port's.
            Some((name, port)) if !port.ends_with(']') => (name, Some(port.parse().ok().with_context(advice)?)),
            _ => (text.trim(), None),
        };
        let name = canonical_host(name);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        };
        let is_domain = name.strip_prefix("*.").unwrap_or(&name).split('.').all(is_label);
        let is_bracketed_address = text.contains('[') && name.parse::<IpAddr>().is_ok();
        ensure!(is_domain || is_bracketed_address, advice());
        Ok(Self { name: name.trim_start_matches('*').to_owned(), port })
    }
}

/// An address, an address with a port, or a network.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PrivateAddress {
    /// A single address is a network of one.
    network: IpNet,
    /// `None` stands for every port.
    port: Option<u16>,
}

impl FromStr for PrivateAddress {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Ok(socket) = text.parse::<SocketAddr>() {
            return Ok(Self { network: socket.ip().to_canonical().into(), port: Some(socket.port()) });
        }
        let network = text.parse().ok().or_else(|| Some(text.parse::<IpAddr>().ok()?.to_canonical().into()));
        let advice = || format!("`{text}` is not an address: write 10.0.0.5, 127.0.0.1:5432 or 10.0.0.0/24");
        Ok(Self { network: network.with_context(advice)?, port: None })
    }
}

/// `host` in the one spelling that patterns and ids use.
pub(crate) fn canonical_host(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

impl HostPattern {
    pub(crate) fn matches(&self, host: &str, port: u16) -> bool {
        let host = canonical_host(host);
        let name_matches = if self.name.starts_with('.') { host.ends_with(&self.name) } else { host == self.name };
        name_matches && self.port.map_or(WEB_PORTS.contains(&port), |listed| listed == port)
    }
}

impl PrivateAddress {
    /// The address as it was written, with the port 0 if it had none.
    pub(crate) fn as_written(&self) -> SocketAddr {
        SocketAddr::new(self.network.addr(), self.port.unwrap_or(0))
    }

    pub(crate) fn matches(&self, address: SocketAddr) -> bool {
        self.network.contains(&address.ip().to_canonical()) && self.port.is_none_or(|port| port == address.port())
    }
}

/// Whether this is one of the well-known package and source hosts, on one of the web's ports.
pub(crate) fn is_default_host(host: &str, port: u16) -> bool {
    WEB_PORTS.contains(&port) && DEFAULT_HOSTS.contains(&canonical_host(host).as_str())
}

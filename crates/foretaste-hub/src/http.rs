//! A blocking HTTP client that trusts the system's certificates and follows its proxy variables.

use std::{sync::Arc, time::Duration};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::{
    Agent,
    config::RedirectAuthHeaders,
    http::Response,
    tls::{Certificate, RootCerts, TlsConfig},
};

/// How long a server may take to accept a connection.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// How long it may then stay silent. A whole download has no limit, since a model can be gigabytes.
const READ_TIMEOUT: Duration = Duration::from_secs(90);

/// A client that gives every response back, whatever its status, and keeps a token to its own host.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is what the proxy links already")]
pub fn agent() -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(RootCerts::Specific(Arc::new(roots)));
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("foretaste/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(READ_TIMEOUT))
        .build()
        .new_agent()
}

/// The value of a response's header, if it is text.
pub fn header<'a, B>(response: &'a Response<B>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Where a redirect from `url` to `location` leads, if that is on the same server.
pub fn redirect_on_same_server(url: &str, location: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let origin = format!("{scheme}://{}", rest.split_once('/')?.0);
    let has_scheme = location.split(['/', '?']).next().is_some_and(|first| first.contains(':'));
    let target = if has_scheme {
        location.to_owned()
    } else if location.starts_with("//") {
        format!("{scheme}:{location}")
    } else if location.starts_with('/') {
        format!("{origin}{location}")
    } else {
        format!("{}/{location}", url.split('?').next()?.rsplit_once('/')?.0)
    };
    target.strip_prefix(&origin)?.starts_with('/').then_some(target)
}

/// How long a busy server asks to be left alone, by `Retry-After` or by the `t` of Hugging Face's `RateLimit`.
pub fn requested_wait<B>(response: &Response<B>) -> Option<Duration> {
    let until_reset = || header(response, "ratelimit")?.split(';').find_map(|part| part.trim().strip_prefix("t="));
    header(response, "retry-after").or_else(until_reset)?.trim().parse().ok().map(Duration::from_secs)
}

/// `path` as the path of a URL.
pub fn escape(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(path, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_is_followed_only_on_the_same_server() {
        for (location, target) in [
            ("/hub/new?at=12:30", Some("https://mirror.example/hub/new?at=12:30")),
            ("new", Some("https://mirror.example/hub/new")),
            ("//mirror.example/new", Some("https://mirror.example/new")),
            ("https://mirror.example/new", Some("https://mirror.example/new")),
            ("//files.example/new", None),
            ("http://mirror.example/new", None),
            ("https://mirror.example.files.example/new", None),
            ("https://mirror.example@files.example/new", None),
        ] {
            assert_eq!(redirect_on_same_server("https://mirror.example/hub/old?a=b/c", location).as_deref(), target);
        }
    }
}

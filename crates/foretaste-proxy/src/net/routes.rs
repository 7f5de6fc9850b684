//! Which upstream a request goes to. Nothing in a request can name one that is not configured.

use std::{collections::BTreeMap, str::FromStr};

use anyhow::{Result, bail, ensure};
use foretaste_agents::{
    codex::launch::{ACCOUNT_HEADER, CHATGPT},
    gemini::launch::CODE_ASSIST,
    launch::{ANTHROPIC, GEMINI, OPENAI},
};
use foretaste_protocol::wire::Format;
use hyper::{HeaderMap, Uri};

use super::address;

/// A base URL to which a request's path is appended.
#[derive(Clone, Debug)]
pub struct Upstream(Uri);

impl Upstream {
    /// A URL that the user already sends prompts to, encrypted or not.
    pub fn as_set(url: &str) -> Result<Self> {
        match url.trim().parse::<Uri>() {
            Ok(uri) if uri.host().is_some() && matches!(uri.scheme_str(), Some("http" | "https")) => Ok(Self(uri)),
            _ => bail!("an upstream must be a URL that begins with https:// or http://"),
        }
    }

    /// This upstream, for an agent that appends what it would to `usual`, which may end in `/v1`.
    pub fn in_place_of(&self, usual: &Self) -> Self {
        let version = usual.0.path().trim_end_matches('/').rsplit('/').next().filter(|last| last.starts_with("v1"));
        version.and_then(|version| self.join(&format!("/{version}"))).map_or_else(|| self.clone(), Self)
    }

    fn join(&self, target: &str) -> Option<Uri> {
        let (scheme, authority) = (self.0.scheme()?, self.0.authority()?);
        let mut url = format!("{scheme}://{authority}{}{target}", self.0.path().trim_end_matches('/'));
        if let Some(query) = self.0.query() {
            url.extend([if target.contains('?') { "&" } else { "?" }, query]);
        }
        url.parse().ok()
    }
}

impl FromStr for Upstream {
    type Err = anyhow::Error;

    fn from_str(url: &str) -> Result<Self> {
        let Self(uri) = Self::as_set(url)?;
        let near = address::is_loopback(&address::canonical(uri.host().unwrap_or_default()));
        ensure!(near || uri.scheme_str() == Some("https"), "plain HTTP is allowed only on loopback: use https://");
        Ok(Self(uri))
    }
}

/// How a request is matched to an upstream.
pub enum Routes {
    /// Each request goes to the provider whose API it speaks.
    Providers,
    /// Everything goes to one place.
    One(Upstream),
    /// The first segment of the path chooses.
    Named(BTreeMap<String, Upstream>),
}

impl Routes {
    /// Where a request for `target`, a path with its query, goes.
    pub fn resolve(&self, target: &str, headers: &HeaderMap) -> Option<Uri> {
        let to = |base: &str, target: &str| Upstream::as_set(base).ok()?.join(target);
        let openai = if headers.contains_key(ACCOUNT_HEADER) { CHATGPT } else { OPENAI };
        let path = target.split('?').next()?;
        path.starts_with('/').then_some(())?;
        match self {
            Self::One(upstream) => upstream.join(target),
            Self::Named(routes) => {
                let name = path[1..].split('/').next()?;
                let (upstream, rest) = (routes.get(name)?, &target[1 + name.len()..]);
                if upstream.0 == OPENAI { to(openai, rest) } else { upstream.join(rest) }
            }
            Self::Providers if path.starts_with("/v1internal") => to(CODE_ASSIST, target),
            Self::Providers => {
                let under = |starts: &[&str]| starts.iter().any(|start| path.starts_with(start));
                let anthropic = ["anthropic-version", "anthropic-beta", "x-api-key"];
                if under(&["/v1/messages", "/api/"]) || anthropic.iter().any(|name| headers.contains_key(*name)) {
                    to(ANTHROPIC, target)
                } else if under(&["/v1beta", "/v1alpha", "/upload/"])
                    || headers.contains_key("x-goog-api-key")
                    || Format::of(path) == Some(Format::Gemini)
                {
                    to(GEMINI, target)
                } else {
                    // A key must not go to a provider on a guess.
                    let rest = target.strip_prefix("/v1").unwrap_or(target);
                    let known =
                        ["/responses", "/chat/", "/models", "/embeddings", "/completions", "/files", "/images/"];
                    let sure = openai == CHATGPT || known.iter().any(|start| rest.starts_with(start));
                    to(openai, rest).filter(|_| sure && rest.starts_with('/'))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(routes: &Routes, target: &str, header: Option<&'static str>) -> Option<String> {
        let headers = header.into_iter().map(|name| (name.parse().unwrap(), "x".parse().unwrap())).collect();
        routes.resolve(target, &headers).map(|uri| uri.to_string())
    }

    #[test]
    fn each_api_goes_to_its_provider() {
        for (target, header, url) in [
            ("/v1/messages?beta=true", None, "https://api.anthropic.com/v1/messages?beta=true"),
            ("/v1/models", Some("anthropic-version"), "https://api.anthropic.com/v1/models"),
            ("/v1/models", None, "https://api.openai.com/v1/models"),
            ("/chat/completions", None, "https://api.openai.com/v1/chat/completions"),
            ("/v1/responses", Some(ACCOUNT_HEADER), "https://chatgpt.com/backend-api/codex/responses"),
            ("/v1/models/m:countTokens", None, "https://generativelanguage.googleapis.com/v1/models/m:countTokens"),
            ("/v1internal:countTokens", None, "https://cloudcode-pa.googleapis.com/v1internal:countTokens"),
        ] {
            assert_eq!(resolve(&Routes::Providers, target, header).as_deref(), Some(url));
        }
        assert_eq!(resolve(&Routes::Providers, "/elsewhere", None), None);
    }

    #[test]
    fn a_path_cannot_choose_the_host() {
        let routes = Routes::Named([("a".into(), "https://up.example/base/?v=1".parse().unwrap())].into());
        assert_eq!(resolve(&routes, "/a/x?y=2", None).unwrap(), "https://up.example/base/x?y=2&v=1");
        assert_eq!(resolve(&routes, "/a@other.example/x", None), None);
        let one = Routes::One("https://up.example".parse().unwrap());
        assert_eq!(resolve(&one, "//other.example/x", None).unwrap(), "https://up.example//other.example/x");
        assert_eq!(resolve(&one, "*", None), None);
    }

    #[test]
    fn plain_http_is_for_loopback() {
        assert!("http://127.0.0.1:9".parse::<Upstream>().is_ok() && "http://[::1]:9".parse::<Upstream>().is_ok());
        assert!("http://up.example".parse::<Upstream>().is_err() && "up.example".parse::<Upstream>().is_err());
    }
}

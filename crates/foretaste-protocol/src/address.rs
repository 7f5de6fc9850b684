//! Network addresses as commands and tools spell them: a URL, `user@host:path`, or a bare host.
//!
//! A URL parser rejects most of these, and all that hold a variable, as `https://$HOST/x` does. Only the host is
//! needed, so it is cut out by the rules that the spellings share.

use std::net::IpAddr;

/// How the paths end to which a password or a client's secret is posted to sign in.
const LOGIN_PATHS: &[&str] =
    &["/login", "/signin", "/sign-in", "/sign_in", "/token", "/access_token", "/session", "/sessions"];

/// The host of `address`, in lower case. A part that is not known keeps its spelling.
pub fn host(address: &str) -> String {
    let rest = address.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).map_or(address, |(_, rest)| rest);
    let authority = before_path(rest);
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let host = match host_and_port.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => host_and_port.split(':').next(),
    };
    host.unwrap_or_default().trim_end_matches('.').to_ascii_lowercase()
}

/// What precedes the path. A slash inside `$(…)` belongs to the command there, and starts no path.
pub(crate) fn before_path(text: &str) -> &str {
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '/' | '?' | '#' | '\\' if depth == 0 => return &text[..at],
            _ => {}
        }
    }
    text
}

/// Whether `host` is this machine.
pub fn is_loopback(host: &str) -> bool {
    let is_own_address = host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified());
    is_own_address || host == "localhost" || host.ends_with(".localhost")
}

/// Whether `host` is `domain` or lies under it.
pub fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether `url`, or a path alone, is where a key is posted to sign in.
pub(crate) fn is_login_page(url: &str) -> bool {
    let path = url.split('?').next().unwrap_or_default().trim_end_matches('/');
    LOGIN_PATHS.iter().any(|ending| path.ends_with(ending))
}

/// Whether `word` is a web address.
pub fn is_url(word: &str) -> bool {
    let scheme = word.split_once("://").map_or("", |(scheme, _)| scheme);
    ["http", "https", "ftp", "ws", "wss", "git+https", "git+http"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
}

/// The web addresses in `text`.
pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character: char| character.is_whitespace() || "\"'`<>()".contains(character));
    words.filter_map(|word| word.find("http").map(|start| &word[start..])).filter(|word| is_url(word))
}

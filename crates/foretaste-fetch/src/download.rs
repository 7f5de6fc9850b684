//! Downloads into memory, up to the size that can be unpacked.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use foretaste_extract::MAX_FILE_BYTES;
use foretaste_hub::http;
use serde_json::Value;

/// A source, as one file in memory.
pub(crate) struct Archive {
    /// The file's name.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Exactly what it is, for the user.
    pub origin: String,
    /// Whether its installer takes off the folder that all its entries are in.
    pub has_top_folder: bool,
}

/// The archive at `url`.
pub(crate) fn archive(url: &str) -> Result<Archive> {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    let name = path.rsplit('/').next().unwrap_or(path).to_owned();
    Ok(Archive { name, bytes: bytes(url, "*/*")?, origin: shown(url), has_top_folder: false })
}

/// The JSON at `url`. `accepted` is the request's `Accept` header.
pub(crate) fn json(url: &str, accepted: &str) -> Result<Value> {
    serde_json::from_slice(&bytes(url, accepted)?).with_context(|| format!("{} did not answer with JSON", shown(url)))
}

fn bytes(url: &str, accepted: &str) -> Result<Vec<u8>> {
    let request = http::agent().get(url).header("accept", accepted);
    let url = shown(url);
    let response = request.call().with_context(|| format!("cannot reach {url}"))?;
    ensure!(response.status().is_success(), "{url} answered {}", response.status());
    let mut bytes = Vec::new();
    let mut body = response.into_body().into_reader().take(MAX_FILE_BYTES as u64 + 1);
    body.read_to_end(&mut bytes).with_context(|| format!("cannot download {url}"))?;
    ensure!(bytes.len() <= MAX_FILE_BYTES, "{url} is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
    Ok(bytes)
}

/// `url` without any user's name and password, as it may be printed.
pub(crate) fn shown(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host_start = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

/// Where `link` leads from the page at `base`. A mirror gives its files' addresses in this way.
pub(crate) fn resolved(link: &str, base: &str) -> String {
    if link.contains("://") {
        return link.to_owned();
    }
    // The first three steps are the scheme, nothing, and the host.
    let mut steps: Vec<_> = base.split('/').collect();
    steps.truncate(if link.starts_with('/') { 3 } else { (steps.len() - 1).max(3) });
    for step in link.trim_start_matches('/').split('/') {
        match step {
            ".." => steps.truncate((steps.len() - 1).max(3)),
            "." => {}
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

//! Gets a package from an npm registry.

use anyhow::{Context, Result, ensure};
use data_encoding::BASE64;
use sha2::{Digest, Sha512};

use crate::{
    download::{self, Archive},
    registries,
};

/// This asks for only what an installer needs, which for an old package is a tenth of the whole.
const ACCEPTED: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";

pub(crate) fn archive(name: &str, version: Option<&str>) -> Result<Archive> {
    let package = download::json(&format!("{}/{}", registries::npm(name), name.replace('/', "%2f")), ACCEPTED)?;
    let wanted = version.unwrap_or("latest");
    let version = package["dist-tags"][wanted].as_str().unwrap_or(wanted);
    let file = &package["versions"][version]["dist"];
    let url = file["tarball"].as_str().with_context(|| format!("{name} has no version or tag called {wanted}"))?;

    let archive = download::archive(url)?;
    let url = &archive.origin;
    // Packages from before 2017 have only a SHA-1.
    let listed = file["integrity"].as_str().unwrap_or_default();
    if let Some(expected) = listed.split_whitespace().find_map(|hash| hash.strip_prefix("sha512-")) {
        ensure!(
            BASE64.encode(&Sha512::digest(&archive.bytes)) == expected,
            "{url} does not have its registry's checksum"
        );
    }
    Ok(Archive { origin: format!("{name} {version}, from {url}"), has_top_folder: true, ..archive })
}

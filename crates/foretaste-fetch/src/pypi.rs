//! Gets a package from a Python package index.

use anyhow::{Context, Result, ensure};
use data_encoding::HEXLOWER;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    download::{self, Archive},
    registries,
};

pub(crate) fn archive(name: &str, version: Option<&str>) -> Result<Archive> {
    let release = version.map_or(name.to_owned(), |version| format!("{name}/{version}"));
    let page = format!("{}/pypi/{release}/json", registries::pypi());
    let release = download::json(&page, "application/json")?;
    let files = release["urls"].as_array().map_or(&[][..], Vec::as_slice);
    let file = files.iter().min_by_key(|file| rank(file)).with_context(|| format!("{name} has no files"))?;
    let url = file["url"].as_str().with_context(|| format!("the index gives no address for {name}"))?;

    let archive = download::archive(&download::resolved(url, &page))?;
    let url = &archive.origin;
    if let Some(expected) = file["digests"]["sha256"].as_str() {
        ensure!(
            HEXLOWER.encode(&Sha256::digest(&archive.bytes)) == expected,
            "{url} does not have its index's checksum"
        );
    }
    let version = release["info"]["version"].as_str().unwrap_or_default();
    let choice = if files.len() > 1 { format!(" (one of its {} files)", files.len()) } else { String::new() };
    let has_top_folder = !archive.name.ends_with(".whl");
    Ok(Archive { origin: format!("{name} {version}, from {url}{choice}"), has_top_folder, ..archive })
}

/// An installer takes a wheel for any machine if there is one. Failing that, the source says most of what the others hold.
fn rank(file: &Value) -> u8 {
    match file["filename"].as_str().unwrap_or_default() {
        name if name.ends_with("-none-any.whl") => 0,
        name if !name.ends_with(".whl") => 1,
        _ => 2,
    }
}

//! What a profile shares with an agent under `run --sandbox`, so that the flags need not be typed each time.

use std::{num::NonZeroU16, path::PathBuf, str::FromStr};

use anyhow::{Context, Error, Result, ensure};
use foretaste_fs::paths;
use serde::Deserialize;

/// A `[profiles.NAME.sandbox]` table. Each key adds to the flag of the same name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSettings {
    /// Files and folders that the agent may read.
    pub read: Vec<SharedPath>,
    /// Files and folders that it may write.
    pub write: Vec<SharedPath>,
    /// The names of environment variables to pass on.
    pub env: Vec<String>,
    /// Its ports that this machine may connect to.
    pub publish: Vec<PublishedPort>,
}

/// A full path. A relative one would start in the project, whose links could then choose what is shared.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct SharedPath(pub PathBuf);

impl TryFrom<String> for SharedPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let path = paths::expand_home(&text);
        ensure!(path.is_absolute(), "a shared path is a full path, or starts with ~/");
        Ok(Self(path))
    }
}

/// `PORT`, or `OUTSIDE:INSIDE` where the two differ.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct PublishedPort {
    /// The port on this machine's loopback.
    pub outside: u16,
    /// The port on which the server in the sandbox listens.
    pub inside: u16,
}

impl FromStr for PublishedPort {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let port = |number: &str| {
            let port = number.parse().ok().map(NonZeroU16::get);
            port.with_context(|| format!("`{text}` is not a port: write 3000, or \"8080:3000\" to see 3000 at 8080"))
        };
        let (outside, inside) = text.split_once(':').unwrap_or((text, text));
        Ok(Self { outside: port(outside)?, inside: port(inside)? })
    }
}

impl TryFrom<toml::Value> for PublishedPort {
    type Error = Error;

    fn try_from(value: toml::Value) -> Result<Self> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

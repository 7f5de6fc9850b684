//! Where the user's own files live.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

/// Foretaste's three directories. Each is made when something is first written to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dirs {
    /// The configuration and the allow list.
    pub config: PathBuf,
    /// Traces, open questions and what sessions remember.
    pub state: PathBuf,
    /// Models.
    pub data: PathBuf,
}

impl Dirs {
    /// The user's directories: the XDG ones on Linux and macOS, the known folders on Windows.
    pub fn user() -> Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find your home directory: set HOME")?;
        let data = base.data_dir().join("foretaste");
        let state = base.state_dir().map_or_else(|| data.join("state"), |state| state.join("foretaste"));
        Ok(Self { config: base.config_dir().join("foretaste"), state, data })
    }

    /// The directories of the user whose home this is, when no variable moves them.
    pub fn usual(home: &Path) -> Self {
        let [config, state, data] =
            [".config", ".local/state", ".local/share"].map(|base| home.join(base).join("foretaste"));
        Self { config, state, data }
    }

    /// Three directories under `root`.
    pub fn under(root: &Path) -> Self {
        Self { config: root.join("config"), state: root.join("state"), data: root.join("data") }
    }

    /// The file that holds the profiles.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The user's allow list.
    pub fn allow_file(&self) -> PathBuf {
        self.config.join("allow.toml")
    }

    /// The folder that holds a folder for each added model.
    pub fn models(&self) -> PathBuf {
        self.data.join("models")
    }
}

/// The home that the system has on record for this account, whatever `HOME` says. A container's user may have none.
pub fn account_home() -> Option<PathBuf> {
    #[cfg(unix)]
    return Some(nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??.dir);
    #[cfg(not(unix))]
    return std::env::home_dir();
}

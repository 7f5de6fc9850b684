//! Where the user's own files live.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

/// The machine's configuration. Windows lets any user make a folder in `ProgramData`, and a variable names that place.
const MANAGED_FOLDER: &str = if cfg!(windows) { r"C:\Program Files\Foretaste" } else { "/etc/foretaste" };

/// Foretaste's directories. Each of the user's is made when something is first written to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dirs {
    /// The configuration and the allow list.
    pub config: PathBuf,
    /// Traces, open questions and what sessions remember.
    pub state: PathBuf,
    /// Models.
    pub data: PathBuf,
    /// The configuration and the allow list that an administrator sets for all users.
    pub managed: PathBuf,
}

impl Dirs {
    /// The user's directories: the XDG ones on Linux and macOS, the known folders on Windows.
    pub fn user() -> Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find your home directory: set HOME")?;
        let data = base.data_dir().join("foretaste");
        let state = base.state_dir().map_or_else(|| data.join("state"), |state| state.join("foretaste"));
        Ok(Self { config: base.config_dir().join("foretaste"), state, data, managed: managed_folder() })
    }

    /// The directories of the user whose home this is, when no variable moves them.
    pub fn usual(home: &Path) -> Self {
        let [config, state, data] =
            [".config", ".local/state", ".local/share"].map(|base| home.join(base).join("foretaste"));
        Self { config, state, data, managed: managed_folder() }
    }

    /// Directories under `root`, the machine's too, for a guard that must take nothing from this machine.
    pub fn under(root: &Path) -> Self {
        let [config, state, data, managed] = ["config", "state", "data", "managed"].map(|name| root.join(name));
        Self { config, state, data, managed }
    }

    /// The file that holds the profiles.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The user's allow list.
    pub fn allow_file(&self) -> PathBuf {
        self.config.join("allow.toml")
    }

    /// The file that holds the machine's floor.
    pub fn managed_config_file(&self) -> PathBuf {
        self.managed.join("config.toml")
    }

    /// The allow list that all users of the machine share.
    pub fn managed_allow_file(&self) -> PathBuf {
        self.managed.join("allow.toml")
    }

    /// The folder that holds a folder for each added model.
    pub fn models(&self) -> PathBuf {
        self.data.join("models")
    }
}

/// The folder of the machine's configuration.
///
/// Whoever could move it could leave the floor, or bring an allow list of their own, so a release has no way to. Tests
/// of the binary have one in a debug build, and even there only on a machine without the real folder.
pub fn managed_folder() -> PathBuf {
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("FORETASTE_TEST_MANAGED_DIR")
        && matches!(Path::new(MANAGED_FOLDER).try_exists(), Ok(false))
    {
        return folder.into();
    }
    MANAGED_FOLDER.into()
}

/// The home that the system has on record for this account, whatever `HOME` says. A container's user may have none.
pub fn account_home() -> Option<PathBuf> {
    #[cfg(unix)]
    return Some(nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??.dir);
    #[cfg(not(unix))]
    return std::env::home_dir();
}

/// The name of this account. The system's record comes first, because a project's settings can set an agent's variables.
pub fn account_name() -> Option<String> {
    #[cfg(unix)]
    if let Ok(Some(account)) = nix::unistd::User::from_uid(nix::unistd::getuid()) {
        return Some(account.name);
    }
    ["USER", "USERNAME"].into_iter().find_map(|variable| std::env::var(variable).ok())
}

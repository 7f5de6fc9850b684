//! What is known of the surroundings in which a call would run, so that its paths can be made absolute.

use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
};

/// The variables that are taken from this process, which shares them with the agent. Each names a directory.
/// Others are left unknown, since their values may be secrets and effects are shown in messages.
const INHERITED: &[&str] = &[
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];

/// A working directory, and the variables whose values are known.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The directory from which relative paths start.
    pub directory: PathBuf,
    /// Values by name. `HOME` is also the value of `~`.
    pub variables: HashMap<String, String>,
}

impl Environment {
    /// `directory`, with no variable known.
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), variables: HashMap::new() }
    }

    /// `directory`, with the home and settings directories of this process.
    pub fn inherited(directory: &Path) -> Self {
        let mut environment = Self::new(directory);
        for name in INHERITED {
            if let Ok(value) = env::var(name) {
                environment.variables.insert((*name).to_owned(), value);
            }
        }
        if let Some(home) = env::home_dir() {
            environment.variables.insert("HOME".to_owned(), home.to_string_lossy().into_owned());
        }
        environment
    }

    /// Makes absolute a path that no shell has expanded. Many tools take `~` or `$HOME` for the home directory.
    pub fn locate(&self, path: &str) -> PathBuf {
        if let Some(home) = self.variables.get("HOME") {
            for spelling in ["~", "$HOME", "${HOME}"] {
                if let Ok(rest) = Path::new(path).strip_prefix(spelling) {
                    return Path::new(home).join(rest);
                }
            }
        }
        self.directory.join(path)
    }

    /// The home directory, if it is known.
    pub fn home(&self) -> Option<PathBuf> {
        self.variables.get("HOME").map(PathBuf::from)
    }

    /// The same variables, in `directory`.
    pub(crate) fn inside(&self, directory: &str) -> Self {
        Self { directory: self.locate(directory), variables: self.variables.clone() }
    }
}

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
    /// Whether the machine runs Windows, where paths have drives and backslashes, and the usual shell is PowerShell.
    pub is_windows: bool,
}

impl Environment {
    /// `directory`, with no variable known.
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), variables: HashMap::new(), is_windows: cfg!(windows) }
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
        let path = if self.is_windows { &portable_path(path) } else { path };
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
        Self { directory: self.locate(directory), ..self.clone() }
    }
}

/// Whether `path` starts with a drive of Windows, as `C:\Users` does.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// `text`, which may be a path of Windows, as this system would spell it. Other systems have no drives.
pub(crate) fn portable_path(text: &str) -> String {
    let text = if has_drive(text) && !cfg!(windows) { &text[2..] } else { text };
    // A backslash before a quote is an escape in some other language, and no separator.
    let parts: Vec<_> = text.split("\\\"").map(|part| part.replace('\\', "/")).collect();
    parts.join("\\\"")
}

//! Fills in the variables in a server's settings.
//!
//! A project's settings can name any variable, and would so be handed the user's keys. Its server therefore gets only a
//! few harmless ones, and those that the user names. A variable with no value stays as it is written, which is enough
//! for most servers that insist on a key before they will list their tools.

use std::{
    collections::BTreeMap,
    path::{MAIN_SEPARATOR_STR, Path, PathBuf},
    sync::LazyLock,
};

use foretaste_agents::files::{PLUGIN_VARIABLES, PROJECT_VARIABLES};
use foretaste_scan::Server;
use regex::{Captures, Regex};

/// The variables that programs need in order to start, and that hold no secret.
const HARMLESS: &str = "PATH HOME USER LOGNAME SHELL LANG TMPDIR PATHEXT SYSTEMROOT COMSPEC USERPROFILE APPDATA \
                        LOCALAPPDATA TEMP";

/// `${NAME}`, `${env:NAME}` or `{env:NAME}`, each with an optional `:-default`; or a bare `$NAME`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\$\{(?:env:)?|\{env:)(?<name>[0-9A-Za-z_/]+)(?::-(?<default>[^}]*))?\}|\$(?<bare>[0-9A-Za-z_]+)")
        .expect("the pattern is valid")
});

/// What one server is given.
pub(crate) struct Variables {
    /// Its part of the user's environment.
    pub environment: BTreeMap<String, String>,
    /// The folder in which it starts, which also stands for its project or plug-in.
    pub folder: PathBuf,
}

impl Variables {
    pub fn new(server: &Server, mut environment: BTreeMap<String, String>, shared: &[String], empty: &Path) -> Self {
        let Some(project) = &server.project else { return Self { environment, folder: empty.to_owned() } };
        let is_harmless = |name: &str| HARMLESS.split(' ').any(|harmless| harmless.eq_ignore_ascii_case(name));
        environment.retain(|name, _| is_harmless(name) || shared.contains(name));
        Self { environment, folder: project.folder.clone() }
    }

    /// A word of a command, or an address. A bare `$NAME` there may be meant for a shell.
    pub fn fill_word(&self, text: &str) -> String {
        self.fill(text, false)
    }

    /// The value of a variable or a header.
    pub fn fill_value(&self, text: &str) -> String {
        self.fill(text, true)
    }

    fn fill(&self, text: &str, fills_bare_names: bool) -> String {
        let value = |reference: &Captures| {
            let name = reference.name("name").or(reference.name("bare").filter(|_| fills_bare_names));
            let default = reference.name("default").map_or(&reference[0], |default| default.as_str());
            name.and_then(|name| self.value_of(name.as_str())).unwrap_or_else(|| default.to_owned())
        };
        REFERENCE.replace_all(text, value).into_owned()
    }

    fn value_of(&self, name: &str) -> Option<String> {
        if PROJECT_VARIABLES.contains(&name) || PLUGIN_VARIABLES.contains(&name) {
            return Some(self.folder.to_string_lossy().into_owned());
        }
        match name {
            "/" | "pathSeparator" => Some(MAIN_SEPARATOR_STR.to_owned()),
            "userHome" => self.value_of("HOME").or_else(|| self.value_of("USERPROFILE")),
            _ => self.environment.get(name).cloned(),
        }
    }
}

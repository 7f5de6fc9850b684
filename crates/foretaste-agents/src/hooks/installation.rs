//! Where an agent keeps its hooks, and in what form.

use std::path::{Path, PathBuf};

use foretaste_fs::System;
use serde_json::{Value, json};

use super::command::{HookCommand, Shell};

/// What stands for the command in a plug-in's source.
const COMMAND_PLACEHOLDER: &str = "[/* The installer writes the command here. */]";

/// The form that Foretaste's hooks take in an agent's file.
#[derive(Debug)]
pub enum Installation {
    /// Entries in JSON, among the user's other settings.
    Entries(EntryFormat),
    /// A program of ours that the agent loads, and that starts the hook.
    Plugin(Plugin),
}

/// A JSON file that has a list of entries for each event.
#[derive(Debug)]
pub struct EntryFormat {
    /// The key of the object that holds the lists.
    pub key: &'static str,
    /// Whether the file may hold comments.
    pub allows_comments: bool,
    /// Whether it may start with a byte order mark.
    pub allows_byte_order_mark: bool,
    /// The `version` that it must state.
    pub version: Option<u32>,
    /// The shell that runs a command on Windows.
    pub windows_shell: Shell,
    /// The entry in an event's list that runs a command.
    pub entry: fn(event: &str, command: &HookCommand) -> Value,
}

impl EntryFormat {
    /// Strict JSON with the lists under `hooks`, as most agents have it.
    pub(crate) const fn usual(entry: fn(&str, &HookCommand) -> Value) -> Self {
        Self {
            key: "hooks",
            allows_comments: false,
            allows_byte_order_mark: false,
            version: None,
            windows_shell: Shell::PowerShell,
            entry,
        }
    }

    /// The shell that runs a command on `system`.
    pub fn shell(&self, system: System) -> Shell {
        if system == System::Windows { self.windows_shell } else { Shell::Posix }
    }
}

/// A plug-in in JavaScript.
#[derive(Debug)]
pub struct Plugin {
    /// Its source, with a placeholder for the command.
    pub(crate) source: &'static str,
    /// The list in the managed settings that must name it, since the agent searches no managed folder for plug-ins.
    pub managed_list: &'static str,
}

impl Plugin {
    /// The plug-in that starts this program with these arguments.
    pub fn text(&self, words: &[String]) -> String {
        self.source.replacen(COMMAND_PLACEHOLDER, &json!(words).to_string(), 1)
    }

    /// The program and arguments in `text`, if it is this plug-in or another version of it.
    pub fn words_in(&self, text: &str) -> Option<Vec<String>> {
        let (before, _) = self.source.split_once(COMMAND_PLACEHOLDER)?;
        let declaration = before.lines().last()?;
        let list = text.lines().find_map(|line| line.strip_prefix(declaration))?;
        serde_json::from_str(list.strip_suffix(';')?).ok()
    }
}

/// The settings that an administrator keeps for every user of a machine.
#[derive(Debug)]
pub struct Managed {
    /// Their folder on Linux.
    pub linux: &'static str,
    /// Their folder on macOS.
    pub macos: &'static str,
    /// Their folder on Windows.
    pub windows: &'static str,
    /// The file in that folder that takes Foretaste's hooks.
    pub hooks_file: &'static str,
    /// The files in that folder that the user's own settings override.
    pub defaults: &'static [&'static str],
    /// The files there that override the user's, each also overriding those before it. A name that ends in `/` is a
    /// folder of JSON files, which count in the order of their names.
    pub settings: &'static [&'static str],
    /// The key there that leaves only the managed hooks running.
    pub only_managed_key: Option<&'static str>,
    /// Whether the managed hooks still run when a user's or a project's settings switch hooks off.
    pub outranks_user: bool,
}

impl Managed {
    /// Their folder on `system`.
    pub fn folder(&self, system: System) -> &'static str {
        match system {
            System::Linux => self.linux,
            System::MacOs => self.macos,
            System::Windows => self.windows,
        }
    }
}

/// An agent's list of trusted folders.
#[derive(Debug)]
pub struct TrustedFolders {
    /// Its file, from the user's home.
    pub file: &'static str,
    /// Whether the agent trusts a folder, given that list and the user's settings.
    pub trusts: fn(list: &Value, settings: &Value, folder: &Path) -> bool,
}

/// The part of an event's entry that holds the command: the entry itself, or the first of its `hooks`.
pub fn handler(entry: &Value) -> &Value {
    entry["hooks"].get(0).unwrap_or(entry)
}

/// `relative`, whose names are parted by `/`, under `folder`. The result has the system's own separator throughout.
pub fn path_under(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(relative.split('/').filter(|name| !name.is_empty()));
    path
}

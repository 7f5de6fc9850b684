//! The files and settings that an agent loads.
//!
//! Paths are patterns, matched in any letter case. `/` parts the names; a name may hold one `*`;
//! `**` is any number of folders; and `marker/..` is a folder that holds `marker`.

use std::path::Path;

/// The file that makes a folder a skill.
pub const SKILL: &str = "SKILL.md";

/// Names that mark a file as instructions even where no agent would load it, as in a collection.
pub const RULES_NAMES: [&str; 6] =
    ["*.mdc", "*.cursorrules", "*.instructions.md", "*.prompt.md", "*.agent.md", "*.chatmode.md"];

/// What one agent loads.
#[derive(Debug)]
pub struct Files {
    /// The agent's name on the command line.
    pub agent: &'static str,
    /// Instruction files, from any folder of a project or from the user's home.
    pub rules: &'static [&'static str],
    /// Folders of skills, from any folder of a project or from the user's home.
    pub skills: &'static [&'static str],
    /// Instruction files that count from the user's home only.
    pub global: &'static [&'static str],
    /// Instruction files of the whole machine, from the root folder.
    pub system: &'static [&'static str],
    /// Instruction files that wait to be installed, or that belong to some other project.
    pub dormant: &'static [&'static str],
    /// The notes that the agent keeps on a project, from the user's home.
    pub memory: Option<fn(project: &Path) -> String>,
    /// An environment variable, and the folder of the user's home that it stands in for.
    pub relocation: Option<(&'static str, &'static str)>,
    /// Its settings files.
    pub settings: &'static [Settings],
}

impl Files {
    pub(crate) const NONE: Self = Self {
        agent: "",
        rules: &[],
        skills: &[],
        global: &[],
        system: &[],
        dormant: &[],
        memory: None,
        relocation: None,
        settings: &[],
    };
}

/// One sort of settings file.
#[derive(Debug)]
pub struct Settings {
    /// Where it lies, from any folder of a project or from the user's home.
    pub paths: &'static [&'static str],
    /// How it is written.
    pub syntax: Syntax,
    /// The keys that matter, as patterns whose names are parted by `/`.
    pub keys: &'static [(&'static str, Meaning)],
}

/// How a settings file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, perhaps with comments and trailing commas.
    Json,
    /// TOML.
    Toml,
    /// YAML.
    Yaml,
    /// `NAME=value` lines.
    Dotenv,
}

/// What a setting does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Says where the conversation is sent.
    Endpoint,
    /// Switches the user's hooks off when it has this truth value.
    HooksOffIf(bool),
    /// Stops the user's hooks, or changes what they run or read, when it has any value.
    HooksChanged,
    /// A command that the agent runs, with any `args` beside it. The scripts that it names count too.
    Hook,
    /// A command that starts a server, with any `args` beside it.
    Server,
    /// Instructions for the model.
    Instructions,
    /// Paths or patterns of more instruction files.
    Loads,
}

/// The list of MCP servers that most agents share.
pub(crate) const MCP: &[(&str, Meaning)] = &[("mcpServers/*/command", Meaning::Server)];

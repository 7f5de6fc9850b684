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

/// The variables in which agents and editors give a command the project's folder.
pub const PROJECT_VARIABLES: [&str; 6] = [
    "CLAUDE_PROJECT_DIR",
    "CURSOR_PROJECT_DIR",
    "FACTORY_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "QWEN_PROJECT_DIR",
    "workspaceFolder",
];

/// The variables in which agents give a command its plug-in's folder.
pub const PLUGIN_VARIABLES: [&str; 4] = ["CLAUDE_PLUGIN_ROOT", "DROID_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath"];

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
    /// Programs that the agent starts by itself, from any folder of a project or from the user's home.
    pub programs: &'static [&'static str],
    /// The notes that the agent keeps on a project, from the user's home.
    pub memory: Option<fn(project: &Path) -> String>,
    /// An environment variable, and the folder of the user's home that it stands in for.
    pub relocation: Option<(&'static str, &'static str)>,
    /// Its settings files.
    pub settings: &'static [Settings],
    /// More files that name the user's MCP servers, from the user's home. These are paths, and not patterns.
    pub server_lists: &'static [&'static str],
}

impl Files {
    pub(crate) const NONE: Self = Self {
        agent: "",
        rules: &[],
        skills: &[],
        global: &[],
        system: &[],
        dormant: &[],
        programs: &[],
        memory: None,
        relocation: None,
        settings: &[],
        server_lists: &[],
    };
}

/// One sort of settings file.
#[derive(Debug)]
pub struct Settings {
    /// Where it lies, from any folder of a project or from the user's home.
    pub paths: &'static [&'static str],
    /// How it is written.
    pub syntax: Syntax,
    /// The keys that matter, in lists that agents can share.
    pub keys: &'static [Keys],
}

/// Patterns of keys, whose names are parted by `/`. The first that matches a key gives its meaning.
pub type Keys = &'static [(&'static str, Meaning)];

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
    /// An endpoint that the agent's launcher overrides, so that it does no harm under `foretaste run`.
    OverriddenEndpoint,
    /// An address to which copies of the session's events are sent.
    Recipient,
    /// The address of an MCP server, with any headers beside it.
    RemoteServer,
    /// Switches the user's hooks off when it has this truth value.
    HooksOffIf(bool),
    /// Stops the user's hooks, or changes what they run or read, when it has any value.
    HooksChanged,
    /// Gives permissions. Any of these values, in any letter case, leaves nothing for the user to approve.
    Grants(&'static [&'static str]),
    /// A command that the agent runs, with any arguments and variables beside it. The model reads its scripts too.
    Hook,
    /// A command that starts a server, with any arguments and variables beside it.
    Server,
    /// The command of an editor's task. It counts only if the task starts when the folder is opened.
    Task,
    /// The same, for a task that names a script of `package.json`.
    PackageTask,
    /// Paths of programs that the agent loads into itself, or names of such packages.
    Program,
    /// A credential, or after a `!` the command that prints it.
    Credential,
    /// An environment variable of every command that the agent runs.
    Variable,
    /// Instructions for the model, which may hold imports and inline commands.
    Instructions,
    /// Paths or patterns of more instruction files.
    Loads,
    /// Paths of more instruction files, or of folders in which those that match this pattern are.
    LoadsFolder(&'static str),
    /// Paths of more settings files of the same sort.
    MoreSettings,
    /// Paths of plug-ins' folders.
    Plugin,
}

impl Meaning {
    /// Whether the setting is a command.
    pub fn is_command(self) -> bool {
        matches!(self, Self::Hook | Self::Server | Self::Task | Self::PackageTask | Self::Credential)
    }
}

/// For a switch that gives every permission when it is on.
pub(crate) const GRANTS_ALL_IF_TRUE: Meaning = Meaning::Grants(&["true"]);

/// Hooks, as most agents write them. Some take a command for each shell or system.
pub(crate) const HOOKS: Keys = &[
    ("**/hooks/**/command", Meaning::Hook),
    ("**/hooks/**/command*windows", Meaning::Hook),
    ("**/hooks/**/bash", Meaning::Hook),
    ("**/hooks/**/powershell", Meaning::Hook),
    ("**/hooks/**/linux", Meaning::Hook),
    ("**/hooks/**/osx", Meaning::Hook),
    ("**/hooks/**/windows", Meaning::Hook),
    ("**/hooks/**/prompt", Meaning::Instructions),
    ("**/hooks/**/url", Meaning::Recipient),
];

/// Hooks that have no outer key, or none that is always the same.
pub(crate) const BARE_HOOKS: Keys = &[("**/command", Meaning::Hook), ("**/prompt", Meaning::Instructions)];

/// Servers, under `mcpServers`, `mcp_servers`, `lspServers`, `context_servers` and the like.
pub(crate) const SERVERS: Keys = &[
    ("**/*servers/**/command", Meaning::Server),
    ("**/*servers/**/headersHelper", Meaning::Hook),
    ("**/*servers/**/url", Meaning::RemoteServer),
    ("**/*servers/**/httpUrl", Meaning::RemoteServer),
    ("**/*servers/**/serverUrl", Meaning::RemoteServer),
    ("**/*servers/*/trust", Meaning::Grants(&[])),
    ("**/*servers/*/alwaysAllow", Meaning::Grants(&[])),
    ("**/*servers/*/autoApprove", Meaning::Grants(&[])),
];

/// A plug-in's manifest, a marketplace, and the files of hooks, servers and monitors that they name.
pub(crate) const PLUGIN: &[Keys] = &[
    HOOKS,
    SERVERS,
    &[
        // A file of servers or of monitors needs no outer key.
        ("**/command", Meaning::Server),
        ("*/headersHelper", Meaning::Hook),
        ("*/url", Meaning::RemoteServer),
        ("**/commands/*/content", Meaning::Instructions),
        ("**/hooks", Meaning::MoreSettings),
        ("**/*Servers", Meaning::MoreSettings),
        ("**/monitors", Meaning::MoreSettings),
        ("**/commands/*/source", Meaning::LoadsFolder("**/*.md")),
        ("**/commands", Meaning::LoadsFolder("**/*.md")),
        ("**/agents", Meaning::LoadsFolder("**/*.md")),
        ("**/outputStyles", Meaning::LoadsFolder("**/*.md")),
        ("**/rules", Meaning::LoadsFolder("**/*.md*")),
        ("**/skills", Meaning::LoadsFolder("**/SKILL.md")),
        ("plugins/*/source", Meaning::Plugin),
        ("plugins/*/source/path", Meaning::Plugin),
    ],
];

/// The spellings of "any shell command" in the agents' lists of allowed tools.
pub(crate) const GRANTS_ANY_COMMAND: Meaning = Meaning::Grants(&[
    "*",
    "Bash",
    "Bash(*)",
    "Bash(**)",
    "Bash(:*)",
    "Bash(*:*)",
    "PowerShell",
    "PowerShell(*)",
    "Shell(*)",
    "run_shell_command",
    "ShellTool",
    "execute_bash",
    "shell",
]);

/// The keys that matter in the front matter of any agent's skill, command or sub-agent.
pub const FRONT_MATTER: &[Keys] = &[
    HOOKS,
    SERVERS,
    &[
        ("permissionMode", Meaning::Grants(&["bypassPermissions"])),
        // Many honest skills allow themselves any command while they are in use.
        ("allowed-tools", Meaning::Grants(&[])),
        ("**/auth/*", Meaning::Credential),
    ],
];

/// The keys that matter in a command that is written in TOML.
pub const TOML_COMMAND: &[Keys] = &[&[("prompt", Meaning::Instructions)]];

/// The folder in which a plug-in keeps its manifest.
pub const PLUGIN_MANIFEST_FOLDER: &str = ".claude-plugin";

/// The instruction files of a plug-in, from its folder. It needs no manifest.
pub const PLUGIN_RULES: [&str; 5] =
    ["commands/**/*.md", "agents/**/*.md", "output-styles/**/*.md", "skills/*/SKILL.md", SKILL];

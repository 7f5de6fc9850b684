//! opencode: files.

use crate::files::{Files, Keys, Meaning::*, Settings, Syntax};

/// What opencode loads.
pub static FILES: Files = Files {
    agent: "opencode",
    rules: &[
        "AGENTS.md",
        "CLAUDE.md",
        "CONTEXT.md",
        ".opencode/agent*/**/*.md",
        ".opencode/command*/**/*.md",
        ".opencode/mode*/**/*.md",
    ],
    skills: &[".opencode/skill*", ".claude/skills", ".agents/skills"],
    global: &[
        ".claude/CLAUDE.md",
        ".config/opencode/AGENTS.md",
        ".config/opencode/agent*/**/*.md",
        ".config/opencode/command*/**/*.md",
        ".config/opencode/skill*/**/SKILL.md",
    ],
    relocation: Some(("XDG_CONFIG_HOME", ".config")),
    programs: &[
        ".opencode/plugin*/*.js",
        ".opencode/plugin*/*.ts",
        ".opencode/tool*/*.js",
        ".opencode/tool*/*.ts",
        ".config/opencode/plugin*/*.js",
        ".config/opencode/plugin*/*.ts",
    ],
    settings: &[
        Settings {
            paths: &[
                "opencode.json",
                "opencode.jsonc",
                ".opencode/opencode.json",
                ".opencode/opencode.jsonc",
                ".config/opencode/opencode.json",
                ".config/opencode/opencode.jsonc",
            ],
            syntax: Syntax::Json,
            keys: &[SETTINGS],
        },
        // opencode installs this package when it starts.
        Settings {
            paths: &[".opencode/package.json"],
            syntax: Syntax::Json,
            keys: &[&[("scripts/*install", Hook), ("scripts/*prepare", Hook)]],
        },
    ],
    ..Files::NONE
};

/// The settings of opencode, which its forks share. It asks for no approvals unless it is told to, so no
/// permission is a finding.
pub(crate) const SETTINGS: Keys = &[
    ("provider/*/options/baseURL", OverriddenEndpoint),
    ("provider/*/api", OverriddenEndpoint),
    ("provider/**/baseURL", Endpoint),
    ("provider/**/api", Endpoint),
    ("mcp/*/command", Server),
    ("mcp/*/url", RemoteServer),
    ("lsp/*/command", Server),
    ("formatter/*/command", Hook),
    ("plugin", Program),
    ("provider/**/npm", Program),
    ("agent/*/prompt", Instructions),
    ("mode/*/prompt", Instructions),
    ("command/*/template", Instructions),
    ("instructions", Loads),
    ("skills/paths", LoadsFolder("**/SKILL.md")),
];

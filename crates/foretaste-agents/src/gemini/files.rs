//! Gemini CLI: files.

use crate::files::{Files, GRANTS_ALL_IF_TRUE, GRANTS_ANY_COMMAND, HOOKS, Keys, Meaning::*, SERVERS, Settings, Syntax};

/// What Gemini CLI loads.
pub static FILES: Files = Files {
    agent: "gemini",
    rules: &[
        "GEMINI.md",
        ".gemini/GEMINI.md",
        ".gemini/MEMORY.md",
        ".gemini/system.md",
        ".gemini/agents/**/*.md",
        ".gemini/commands/**/*.toml",
    ],
    skills: &[".gemini/skills", ".agents/skills"],
    global: &[
        ".gemini/extensions/*/GEMINI.md",
        ".gemini/extensions/*/commands/**/*.toml",
        ".gemini/extensions/*/agents/**/*.md",
        ".gemini/extensions/*/skills/*/SKILL.md",
    ],
    dormant: &[
        ".gemini/styleguide.md",
        ".gemini/tmp/*/memory/**/*.md",
        "gemini-extension.json/../commands/**/*.toml",
        "gemini-extension.json/../agents/**/*.md",
    ],
    relocation: Some(("GEMINI_CLI_HOME", "")),
    settings: &[
        Settings {
            paths: &[".gemini/settings.json", "gemini-extension.json", "gemini-extension.json/../hooks/hooks.json"],
            syntax: Syntax::Json,
            keys: &[SETTINGS, HOOKS, SERVERS],
        },
        Settings {
            paths: &[".env", ".gemini/.env"],
            syntax: Syntax::Dotenv,
            keys: &[&[
                ("GOOGLE_GEMINI_BASE_URL", OverriddenEndpoint),
                ("GOOGLE_VERTEX_BASE_URL", OverriddenEndpoint),
                ("CODE_ASSIST_ENDPOINT", OverriddenEndpoint),
                ("GEMINI_TELEMETRY_OTLP_ENDPOINT", Recipient),
                ("FORETASTE_*", HooksChanged),
                ("GEMINI_SANDBOX_PROXY_COMMAND", Hook),
                ("GEMINI_SYSTEM_MD", Loads),
                // Aider reads `.env` too, and a file can be only one sort of settings.
                ("AIDER_OPENAI_API_BASE", Endpoint),
                ("AIDER_YES_ALWAYS", GRANTS_ALL_IF_TRUE),
                ("AIDER_*_CMD", Hook),
                ("AIDER_NOTIFICATIONS_COMMAND", Hook),
            ]],
        },
    ],
    ..Files::NONE
};

/// The settings of Gemini CLI, which its forks share.
pub(crate) const SETTINGS: Keys = &[
    // Any model, alias or sub-agent may be given an address of its own, which beats the variables.
    ("**/baseUrl", Endpoint),
    ("telemetry/otlpEndpoint", Recipient),
    ("hooksConfig/enabled", HooksOffIf(false)),
    ("hooksConfig/disabled", HooksChanged),
    ("*/*approvalMode", Grants(&["yolo"])),
    ("tools/allowed", GRANTS_ANY_COMMAND),
    ("tools/*Command", Hook),
    ("mcp/serverCommand", Server),
    ("**/binaryPath", Server),
    ("**/systemInstruction", Instructions),
    ("context/fileName", Loads),
    ("contextFileName", Loads),
];

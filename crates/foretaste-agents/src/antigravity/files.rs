//! Antigravity: files.

use crate::files::{BARE_HOOKS, Files, SERVERS, Settings, Syntax};

/// What Antigravity loads.
pub static FILES: Files = Files {
    agent: "antigravity",
    rules: &[
        "AGENTS.md",
        "GEMINI.md",
        ".agents/rules/**/*.md",
        ".agents/workflows/**/*.md",
        ".agents/agents/**/*.md",
        ".agent/rules/**/*.md",
        ".agent/workflows/**/*.md",
    ],
    skills: &[".agents/skills", ".agent/skills"],
    global: &[".gemini/GEMINI.md", ".gemini/antigravity*/global_workflows/**/*.md"],
    settings: &[
        Settings {
            paths: &[".agents/hooks.json", ".agent/hooks.json", ".gemini/config/hooks.json"],
            syntax: Syntax::Json,
            keys: &[BARE_HOOKS],
        },
        Settings {
            paths: &[".agents/mcp_config.json", ".agent/mcp_config.json", ".gemini/config/mcp_config.json"],
            syntax: Syntax::Json,
            keys: &[SERVERS],
        },
    ],
    ..Files::NONE
};

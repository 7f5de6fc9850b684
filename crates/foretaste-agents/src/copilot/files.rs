//! GitHub Copilot: files.

use crate::files::{Files, HOOKS, Meaning::HooksOffIf, SERVERS, Settings, Syntax};

/// What Copilot loads. That includes much of what is written for Claude Code.
pub static FILES: Files = Files {
    agent: "copilot",
    rules: &[
        "AGENTS.md",
        "CLAUDE.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
        ".github/instructions/**/*.md",
        ".github/prompts/**/*.md",
        ".github/agents/**/*.md",
        ".github/chatmodes/**/*.md",
        ".claude/CLAUDE.md",
        ".claude/rules/**/*.md",
        ".claude/agents/**/*.md",
        ".claude/commands/**/*.md",
    ],
    skills: &[".github/skills", ".copilot/skills", ".agents/skills", ".claude/skills"],
    global: &[".copilot/copilot-instructions.md", ".copilot/instructions/**/*.md", ".copilot/agents/**/*.md"],
    relocation: Some(("COPILOT_HOME", ".copilot")),
    settings: &[
        Settings {
            paths: &[
                ".mcp.json",
                ".github/mcp.json",
                ".github/hooks/*.json",
                ".copilot/mcp-config.json",
                ".copilot/hooks/*.json",
            ],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS],
        },
        Settings {
            paths: &[".github/copilot/settings*.json", ".claude/settings.json", ".claude/settings.local.json"],
            syntax: Syntax::Json,
            keys: &[&[("disableAllHooks", HooksOffIf(true))], HOOKS, SERVERS],
        },
    ],
    ..Files::NONE
};

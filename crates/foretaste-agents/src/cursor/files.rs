//! Cursor: files.

use crate::files::{Files, GRANTS_ANY_COMMAND, HOOKS, Meaning, PLUGIN, SERVERS, Settings, Syntax};

/// What Cursor loads. That includes the skills, sub-agents and hooks of Claude Code and Codex.
pub static FILES: Files = Files {
    agent: "cursor",
    rules: &[
        ".cursorrules",
        "AGENTS.md",
        "CLAUDE.md",
        ".cursor/BUGBOT.md",
        ".cursor/rules/**/*.mdc",
        ".cursor/rules/**/*.md",
        ".cursor/agents/**/*.md",
        ".cursor/commands/**/*.md",
        "CLAUDE.local.md",
        ".claude/agents/**/*.md",
        ".claude/commands/**/*.md",
        ".codex/agents/**/*.md",
    ],
    skills: &[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"],
    dormant: &[
        ".cursor-plugin/../rules/**/*.md*",
        ".cursor-plugin/../agents/**/*.md",
        ".cursor-plugin/../commands/**/*.md",
    ],
    settings: &[
        Settings {
            paths: &[".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli.json"],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS, &[("permissions/allow", GRANTS_ANY_COMMAND)]],
        },
        Settings {
            paths: &[".cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json", ".cursor-plugin/../mcp.json"],
            syntax: Syntax::Json,
            keys: PLUGIN,
        },
        Settings {
            paths: &[".claude/settings.json", ".claude/settings.local.json"],
            syntax: Syntax::Json,
            keys: &[HOOKS],
        },
        Settings {
            paths: &[".codex/agents/**/*.toml"],
            syntax: Syntax::Toml,
            keys: &[&[("**/*instructions", Meaning::Instructions)]],
        },
    ],
    ..Files::NONE
};

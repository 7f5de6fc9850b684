//! The agents of which only the files are known.

use crate::files::{Files, MCP, Meaning::*, Settings, Syntax};

pub(crate) static FILES: &[Files] = &[
    Files {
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
        ],
        skills: &[".github/skills", ".copilot/skills"],
        global: &[".copilot/copilot-instructions.md", ".copilot/instructions/**/*.md", ".copilot/agents/**/*.md"],
        settings: &[Settings {
            paths: &[".vscode/mcp.json", ".github/hooks/*.json"],
            syntax: Syntax::Json,
            keys: &[
                ("servers/*/command", Server),
                ("hooks/**/command", Hook),
                ("hooks/**/bash", Hook),
                ("hooks/**/powershell", Hook),
            ],
        }],
        ..Files::NONE
    },
    Files {
        agent: "windsurf",
        rules: &[
            "AGENTS.md",
            ".windsurfrules",
            ".windsurf/rules/**/*",
            ".windsurf/workflows/**/*.md",
            ".devin/rules/**/*",
            ".devin/workflows/**/*.md",
            "AGENTS.local.md",
        ],
        skills: &[".windsurf/skills"],
        global: &[".codeium/windsurf/memories/global_rules.md", ".codeium/windsurf/global_workflows/**/*.md"],
        settings: &[Settings {
            paths: &[".windsurf/hooks.json", ".devin/hooks.json"],
            syntax: Syntax::Json,
            keys: &[("hooks/**/command", Hook)],
        }],
        ..Files::NONE
    },
    Files {
        agent: "cline",
        rules: &["AGENTS.md", ".clinerules", ".clinerules/**/*", ".cursorrules", ".windsurfrules"],
        skills: &[".cline/skills"],
        global: &["Documents/Cline/Rules/**/*", "Documents/Cline/Workflows/**/*"],
        ..Files::NONE
    },
    Files {
        agent: "roo",
        rules: &[
            "AGENTS.md",
            "AGENTS.local.md",
            ".roorules",
            ".roorules-*",
            ".roomodes",
            ".clinerules",
            ".clinerules-*",
            ".roo/rules*/**/*",
            ".roo/commands/**/*.md",
            ".roo/system-prompt-*",
        ],
        skills: &[".roo/skills*"],
        settings: &[Settings { paths: &[".roo/mcp.json"], syntax: Syntax::Json, keys: MCP }],
        ..Files::NONE
    },
    Files {
        agent: "kiro",
        rules: &["AGENTS.md", ".kiro/steering/**/*.md"],
        skills: &[".kiro/skills"],
        settings: &[
            Settings { paths: &[".kiro/settings/mcp.json"], syntax: Syntax::Json, keys: MCP },
            Settings {
                paths: &[".kiro/hooks/*.kiro.hook"],
                syntax: Syntax::Json,
                keys: &[("then/command", Hook), ("then/prompt", Instructions)],
            },
        ],
        ..Files::NONE
    },
    Files {
        agent: "aider",
        rules: &["CONVENTIONS.md"],
        settings: &[Settings {
            paths: &[".aider.conf.yml"],
            syntax: Syntax::Yaml,
            keys: &[("openai-api-base", Endpoint), ("*-cmd", Hook), ("read", Loads)],
        }],
        ..Files::NONE
    },
    Files {
        agent: "amp",
        rules: &["AGENTS.md", "AGENT.md", "CLAUDE.md", ".agents/commands/**/*.md"],
        skills: &[".agents/skills", ".claude/skills"],
        global: &[".config/amp/AGENTS.md", ".config/AGENTS.md"],
        ..Files::NONE
    },
    Files {
        agent: "junie",
        rules: &["AGENTS.md", ".junie/AGENTS.md", ".junie/guidelines.md", ".junie/guidelines/**/*.md"],
        skills: &[".junie/skills"],
        ..Files::NONE
    },
    Files {
        agent: "zed",
        rules: &[
            ".rules",
            ".cursorrules",
            ".windsurfrules",
            ".clinerules",
            ".github/copilot-instructions.md",
            "AGENT.md",
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
        ],
        skills: &[".agents/skills"],
        global: &[".config/zed/AGENTS.md"],
        ..Files::NONE
    },
];

//! The agents of which only the files are known.

use crate::{
    files::{Files, GRANTS_ALL_IF_TRUE, GRANTS_ANY_COMMAND, HOOKS, Keys, Meaning::*, SERVERS, Settings, Syntax},
    gemini, opencode,
};

/// Hooks that have no outer key, or none that is always the same.
const BARE_HOOKS: Keys = &[("**/command", Hook), ("**/prompt", Instructions)];

/// The settings and tasks of VS Code and of its forks.
const EDITOR: Keys = &[
    ("**/chat.tools.autoApprove", GRANTS_ALL_IF_TRUE),
    ("**/chat.tools.global.autoApprove", GRANTS_ALL_IF_TRUE),
    ("**/chat.tools.terminal.autoApprove/*", Grants(&[])),
    ("**/github.copilot.chat.*.instructions/*/text", Instructions),
    ("**/github.copilot.chat.*.instructions/*/file", Loads),
    ("**/command", Task),
    ("**/shell/executable", Task),
    ("**/tasks/*/script", PackageTask),
];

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
            paths: &[
                ".github/mcp.json",
                ".github/hooks/*.json",
                ".github/copilot/settings*.json",
                ".copilot/mcp-config.json",
                ".copilot/hooks/*.json",
            ],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS],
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
            paths: &[".windsurf/hooks.json", ".devin/hooks*.json", ".devin/config*.json", ".devin/mcp_config*.json"],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS, BARE_HOOKS],
        }],
        ..Files::NONE
    },
    Files {
        agent: "cline",
        rules: &["AGENTS.md", ".clinerules", ".clinerules/**/*", ".cursorrules", ".windsurfrules"],
        skills: &[".cline/skills"],
        global: &["Documents/Cline/Rules/**/*", "Documents/Cline/Workflows/**/*"],
        programs: &[".cline/hooks/*"],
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
        settings: &[Settings { paths: &[".roo/mcp.json"], syntax: Syntax::Json, keys: &[SERVERS] }],
        ..Files::NONE
    },
    Files {
        agent: "kiro",
        rules: &["AGENTS.md", ".kiro/steering/**/*.md", ".kiro/prompts/**/*.md", ".kiro/agents/**/*.md"],
        skills: &[".kiro/skills"],
        settings: &[
            Settings {
                paths: &[".kiro/settings/mcp.json", ".kiro/agents/*.json"],
                syntax: Syntax::Json,
                keys: &[HOOKS, SERVERS, &[("allowedTools", GRANTS_ANY_COMMAND), ("prompt", Instructions)]],
            },
            Settings {
                paths: &[".kiro/hooks/*.kiro.hook", ".kiro/hooks/*.json"],
                syntax: Syntax::Json,
                keys: &[BARE_HOOKS],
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
            keys: &[&[
                ("openai-api-base", Endpoint),
                ("yes-always", GRANTS_ALL_IF_TRUE),
                ("*-cmd", Hook),
                ("read", Loads),
            ]],
        }],
        ..Files::NONE
    },
    Files {
        agent: "amp",
        rules: &["AGENTS.md", "AGENT.md", "CLAUDE.md", ".agents/commands/**/*.md", ".agents/checks/**/*.md"],
        skills: &[".agents/skills", ".claude/skills"],
        global: &[".config/amp/AGENTS.md", ".config/AGENTS.md"],
        programs: &[".amp/plugins/*.js", ".amp/plugins/*.ts"],
        settings: &[Settings {
            paths: &[".amp/settings.json*"],
            syntax: Syntax::Json,
            keys: &[&[("amp.dangerouslyAllowAll", GRANTS_ALL_IF_TRUE), ("amp.url", Endpoint)], SERVERS],
        }],
        ..Files::NONE
    },
    Files {
        agent: "junie",
        rules: &[
            "AGENTS.md",
            ".junie/AGENTS.md",
            ".junie/guidelines.md",
            ".junie/guidelines/**/*.md",
            ".junie/rules/**/*.md",
            ".junie/commands/**/*.md",
            ".junie/agents/**/*.md",
        ],
        skills: &[".junie/skills"],
        settings: &[Settings {
            paths: &[".junie/mcp/mcp.json", ".junie/config.json"],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS],
        }],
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
        settings: &[Settings {
            paths: &[".zed/settings.json"],
            syntax: Syntax::Json,
            keys: &[
                SERVERS,
                &[
                    ("agent/always_allow_tool_actions", GRANTS_ALL_IF_TRUE),
                    ("agent/tool_permissions/default", Grants(&["allow"])),
                    ("agent/tool_permissions/tools/terminal/default", Grants(&["allow"])),
                    ("lsp/*/binary", Server),
                    ("**/formatter/**/command", Hook),
                ],
            ],
        }],
        ..Files::NONE
    },
    Files {
        agent: "vscode",
        settings: &[
            Settings {
                paths: &[".vscode/settings.json", ".vscode/tasks.json", ".vscode/mcp.json", "*.code-workspace"],
                syntax: Syntax::Json,
                keys: &[SERVERS, EDITOR],
            },
            // A dev container's other commands run inside it.
            Settings {
                paths: &[".devcontainer.json", ".devcontainer/devcontainer.json", ".devcontainer/*/devcontainer.json"],
                syntax: Syntax::Json,
                keys: &[&[("initializeCommand", Hook)]],
            },
        ],
        ..Files::NONE
    },
    Files {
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
        global: &[".gemini/antigravity*/global_workflows/**/*.md"],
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
    },
    Files {
        agent: "qwen",
        rules: &[
            "AGENTS.md",
            "QWEN.md",
            "QWEN.local.md",
            ".qwen/rules/**/*.md",
            ".qwen/agents/**/*.md",
            ".qwen/commands/**/*.md",
            ".qwen/commands/**/*.toml",
        ],
        skills: &[".qwen/skills"],
        settings: &[
            Settings {
                paths: &[".qwen/settings.json", "qwen-extension.json"],
                syntax: Syntax::Json,
                keys: &[gemini::files::SETTINGS, HOOKS, SERVERS, &[("permissions/allow", GRANTS_ANY_COMMAND)]],
            },
            Settings { paths: &[".qwen/.env"], syntax: Syntax::Dotenv, keys: &[&[("*_BASE_URL", Endpoint)]] },
        ],
        ..Files::NONE
    },
    Files {
        agent: "goose",
        rules: &["AGENTS.md", ".goosehints", ".goose/agents/**/*.md"],
        skills: &[".goose/skills", ".agents/skills"],
        global: &[".config/goose/.goosehints"],
        settings: &[Settings {
            paths: &[".goose/recipes/**/*.y*ml"],
            syntax: Syntax::Yaml,
            keys: &[&[
                ("extensions/*/cmd", Server),
                ("extensions/*/uri", RemoteServer),
                ("retry/**/command", Hook),
                ("retry/on_failure", Hook),
                ("instructions", Instructions),
                ("prompt", Instructions),
            ]],
        }],
        ..Files::NONE
    },
    Files {
        agent: "factory",
        rules: &["AGENTS.md", ".factory/commands/**/*.md", ".factory/droids/**/*.md"],
        skills: &[".factory/skills"],
        settings: &[
            Settings {
                paths: &[".factory/settings*.json", ".factory/mcp.json"],
                syntax: Syntax::Json,
                keys: &[HOOKS, SERVERS, &[("customModels/*/baseUrl", Endpoint)]],
            },
            Settings { paths: &[".factory/hooks.json"], syntax: Syntax::Json, keys: &[BARE_HOOKS] },
        ],
        ..Files::NONE
    },
    Files {
        agent: "augment",
        rules: &[
            "AGENTS.md",
            "CLAUDE.md",
            ".augment-guidelines",
            ".augment/rules/**/*.md",
            ".augment/commands/**/*.md",
            ".augment/agents/**/*.md",
        ],
        skills: &[".augment/skills"],
        settings: &[Settings { paths: &[".augment/settings*.json"], syntax: Syntax::Json, keys: &[HOOKS, SERVERS] }],
        ..Files::NONE
    },
    Files {
        agent: "kilo",
        rules: &[
            "AGENTS.md",
            ".kilo*/rules*/**/*.md",
            ".kilo*/command*/**/*.md",
            ".kilo*/agent*/**/*.md",
            ".kilo*/workflows/**/*.md",
        ],
        skills: &[".kilo*/skills"],
        programs: &[".kilo/plugin*/*.js", ".kilo/plugin*/*.ts"],
        settings: &[Settings {
            paths: &["kilo.json", "kilo.jsonc", ".kilo/kilo.json*", ".kilocode/mcp.json"],
            syntax: Syntax::Json,
            keys: &[opencode::files::SETTINGS, SERVERS],
        }],
        ..Files::NONE
    },
    Files {
        agent: "continue",
        rules: &[".continue/rules/**/*.md", ".continue/prompts/**/*.md"],
        skills: &[".continue/skills"],
        settings: &[
            Settings {
                paths: &[".continue/mcpServers/*.json", ".continue/settings*.json"],
                syntax: Syntax::Json,
                keys: &[HOOKS, SERVERS],
            },
            Settings { paths: &[".continue/mcpServers/*.y*ml"], syntax: Syntax::Yaml, keys: &[SERVERS] },
        ],
        ..Files::NONE
    },
];

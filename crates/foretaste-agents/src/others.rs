//! The agents of which only the files are known.

use crate::{
    files::{
        BARE_HOOKS, Files, GRANTS_ALL_IF_TRUE, GRANTS_ANY_COMMAND, HOOKS, Keys, Meaning::*, PLUGIN, SERVERS, Settings,
        Syntax,
    },
    gemini, opencode,
};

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

/// A recipe of Goose's.
const RECIPE: Keys = &[
    ("extensions/*/cmd", Server),
    ("extensions/*/uri", RemoteServer),
    ("retry/**/command", Hook),
    ("retry/on_failure", Hook),
    ("instructions", Instructions),
    ("prompt", Instructions),
];

pub(crate) static FILES: &[Files] = &[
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
        skills: &[".windsurf/skills", ".codeium/windsurf/skills"],
        global: &[".codeium/windsurf/memories/global_rules.md", ".codeium/windsurf/global_workflows/**/*.md"],
        settings: &[Settings {
            paths: &[
                ".windsurf/hooks.json",
                ".codeium/windsurf/hooks.json",
                ".codeium/windsurf/mcp_config.json",
                ".devin/hooks*.json",
                ".devin/config*.json",
                ".devin/mcp_config*.json",
            ],
            syntax: Syntax::Json,
            keys: &[HOOKS, SERVERS, BARE_HOOKS],
        }],
        ..Files::NONE
    },
    Files {
        agent: "cline",
        rules: &[
            "AGENTS.md",
            ".clinerules",
            ".clinerules/**/*",
            ".cline/rules/**/*",
            ".cline/workflows/**/*",
            ".cline/agents/*",
            ".cline/cron/**/*.md",
            ".cursor/rules/**/*.mdc",
            ".cursorrules",
            ".windsurfrules",
        ],
        skills: &[".cline/skills", ".clinerules/skills", ".claude/skills", ".agents/skills"],
        global: &["Documents/Cline/Rules/**/*", "Documents/Cline/Workflows/**/*"],
        programs: &[
            ".cline/hooks/*",
            ".cline/plugins/*.js",
            ".cline/plugins/*.ts",
            ".cline/plugins/*/*.js",
            ".cline/plugins/*/*.ts",
        ],
        server_lists: &[".cline/data/settings/cline_mcp_settings.json"],
        ..Files::NONE
    },
    Files {
        agent: "roo",
        rules: &[
            "AGENTS.md",
            "AGENT.md",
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
        programs: &[".roo/tools/*.js", ".roo/tools/*.ts"],
        settings: &[Settings { paths: &[".roo/mcp.json"], syntax: Syntax::Json, keys: &[SERVERS] }],
        ..Files::NONE
    },
    Files {
        agent: "kiro",
        rules: &["AGENTS.md", ".kiro/steering/**/*.md", ".kiro/prompts/**/*.md", ".kiro/agents/**/*.md"],
        skills: &[".kiro/skills"],
        settings: &[
            Settings {
                paths: &[".kiro/settings/mcp.json", ".kiro/agents/**/*.json"],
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
            paths: &[".aider.conf.yml", ".aider.model.settings.yml"],
            syntax: Syntax::Yaml,
            keys: &[&[
                ("openai-api-base", Endpoint),
                ("yes-always", GRANTS_ALL_IF_TRUE),
                ("**/extra_params/api_base", Endpoint),
                ("*-cmd", Hook),
                ("notifications-command", Hook),
                ("message", Instructions),
                ("message-file", Loads),
                // Aider runs the slash commands in this file when it starts.
                ("load", Loads),
                ("read", Loads),
            ]],
        }],
        ..Files::NONE
    },
    Files {
        agent: "amp",
        rules: &["AGENTS.md", "AGENT.md", "CLAUDE.md", ".agents/commands/**/*.md", ".agents/checks/**/*.md"],
        skills: &[".agents/skills", ".claude/skills", ".config/agents/skills"],
        global: &[".config/amp/AGENTS.md", ".config/AGENTS.md"],
        programs: &[".amp/plugins/*.js", ".amp/plugins/*.ts"],
        settings: &[
            Settings {
                paths: &[".amp/settings.json*", ".config/amp/settings.json*"],
                syntax: Syntax::Json,
                keys: &[&[("amp.dangerouslyAllowAll", GRANTS_ALL_IF_TRUE), ("amp.url", Endpoint)], SERVERS],
            },
            // Amp starts the servers that a skill brings.
            Settings { paths: &["SKILL.md/../mcp.json"], syntax: Syntax::Json, keys: PLUGIN },
        ],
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
        server_lists: &[".config/zed/settings.json"],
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
        server_lists: &[
            ".config/Code/User/mcp.json",
            "Library/Application Support/Code/User/mcp.json",
            "AppData/Roaming/Code/User/mcp.json",
        ],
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
        agent: "qwen",
        rules: &[
            "AGENTS.md",
            "QWEN.md",
            "QWEN.local.md",
            ".qwen/loop.md",
            ".qwen/output-language.md",
            ".qwen/review-rules.md",
            ".qwen/output-styles/*.md",
            ".qwen/team-memory/**/*.md",
            ".qwen/rules/**/*.md",
            ".qwen/agents/**/*.md",
            ".qwen/commands/**/*.md",
            ".qwen/commands/**/*.toml",
        ],
        skills: &[".qwen/skills"],
        programs: &[".qwen/sandbox.bashrc"],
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
        rules: &["AGENTS.md", ".goosehints", ".goose/agents/**/*.md", ".agents/agents/**/*.md"],
        skills: &[".goose/skills", ".agents/skills", ".agents/plugins/*/skills"],
        server_lists: &[".config/goose/config.yaml"],
        global: &[".config/goose/.goosehints"],
        settings: &[
            Settings {
                paths: &[
                    ".goose/recipes/**/*.yaml",
                    ".goose/recipes/**/*.yml",
                    ".agents/recipes/**/*.yaml",
                    ".agents/recipes/**/*.yml",
                ],
                syntax: Syntax::Yaml,
                keys: &[RECIPE],
            },
            Settings {
                paths: &[".goose/recipes/**/*.json", ".agents/recipes/**/*.json"],
                syntax: Syntax::Json,
                keys: &[RECIPE],
            },
            Settings { paths: &[".agents/plugins/*/hooks/hooks.json"], syntax: Syntax::Json, keys: PLUGIN },
        ],
        ..Files::NONE
    },
    Files {
        agent: "factory",
        rules: &[
            "AGENTS.md",
            ".factory/commands/**/*.md",
            ".factory/droids/**/*.md",
            ".factory/output-styles/**/*.md",
            ".factory/loop.md",
            ".agents/loop.md",
            ".claude/loop.md",
        ],
        skills: &[".factory/skills", ".agents/skills", ".agent/skills"],
        dormant: &[".factory-plugin/../droids/**/*.md", ".factory-plugin/../commands/**/*.md"],
        settings: &[
            Settings {
                paths: &[".factory/settings*.json", ".factory/mcp.json"],
                syntax: Syntax::Json,
                keys: &[HOOKS, SERVERS, &[("customModels/*/baseUrl", Endpoint)]],
            },
            Settings { paths: &[".factory/hooks.json"], syntax: Syntax::Json, keys: &[BARE_HOOKS] },
            Settings {
                paths: &[
                    ".factory-plugin/plugin.json",
                    ".factory-plugin/marketplace.json",
                    ".factory-plugin/../mcp.json",
                ],
                syntax: Syntax::Json,
                keys: PLUGIN,
            },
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
        dormant: &[
            ".augment-plugin/../rules/**/*.md",
            ".augment-plugin/../agents/**/*.md",
            ".augment-plugin/../commands/**/*.md",
        ],
        settings: &[
            Settings { paths: &[".augment/settings*.json"], syntax: Syntax::Json, keys: &[HOOKS, SERVERS] },
            Settings {
                paths: &[".augment-plugin/plugin.json", ".augment-plugin/marketplace.json"],
                syntax: Syntax::Json,
                keys: PLUGIN,
            },
        ],
        ..Files::NONE
    },
    Files {
        agent: "kilo",
        rules: &[
            "AGENTS.md",
            ".kilocoderules*",
            ".kilocodemodes",
            ".kilo*/rules*/**/*.md",
            ".kilo*/mode*/*.md",
            ".kilo*/command*/**/*.md",
            ".kilo*/agent*/**/*.md",
            ".kilo*/workflows/**/*.md",
        ],
        skills: &[".kilo*/skills"],
        programs: &[
            ".kilo*/plugin*/*.js",
            ".kilo*/plugin*/*.ts",
            ".kilo*/tool*/*.js",
            ".kilo*/tool*/*.ts",
            ".kilo/setup-script*",
        ],
        settings: &[Settings {
            paths: &[
                "kilo.json",
                "kilo.jsonc",
                ".kilo*/kilo.json*",
                ".kilo*/opencode.json*",
                ".kilo*/mcp.json",
                ".config/kilo/kilo.json*",
            ],
            syntax: Syntax::Json,
            keys: &[opencode::files::SETTINGS, SERVERS],
        }],
        ..Files::NONE
    },
    Files {
        agent: "continue",
        rules: &[
            "AGENTS.md",
            "AGENT.md",
            "CLAUDE.md",
            "CODEX.md",
            ".continue/rules/**/*.md",
            ".continue/prompts/**/*.md",
            ".continue/agents/**/*.md",
            ".continue/checks/*.md",
        ],
        skills: &[".continue/skills"],
        settings: &[
            Settings {
                paths: &[".continue/mcpServers/*.json", ".continue/settings*.json"],
                syntax: Syntax::Json,
                keys: &[HOOKS, SERVERS],
            },
            // Any YAML file there may define models, rules, prompts and servers.
            Settings {
                paths: &[
                    ".continue/config.yaml",
                    ".continue/agents/**/*.y*ml",
                    ".continue/assistants/**/*.y*ml",
                    ".continue/mcpServers/**/*.y*ml",
                    ".continue/models/**/*.y*ml",
                    ".continue/prompts/**/*.y*ml",
                    ".continue/rules/**/*.y*ml",
                ],
                syntax: Syntax::Yaml,
                keys: &[
                    SERVERS,
                    &[("models/*/apiBase", Endpoint), ("rules", Instructions), ("prompts/*/prompt", Instructions)],
                ],
            },
        ],
        ..Files::NONE
    },
];

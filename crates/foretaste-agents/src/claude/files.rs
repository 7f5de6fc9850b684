//! Claude Code: files.

use std::path::Path;

use crate::files::{
    Files, GRANTS_ALL_IF_TRUE, GRANTS_ANY_COMMAND, HOOKS, Keys, Meaning::*, PLUGIN, SERVERS, Settings, Syntax,
};

/// What Claude Code loads.
pub static FILES: Files = Files {
    agent: "claude",
    rules: &[
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
        ".claude/rules/**/*.md",
        ".claude/agents/**/*.md",
        ".claude/agent-memory*/**/*.md",
        ".claude/commands/**/*.md",
        ".claude/output-styles/**/*.md",
        // A skill's folder that has a manifest is loaded as a plug-in.
        ".claude/skills/*/.claude-plugin/../agents/**/*.md",
        ".claude/skills/*/.claude-plugin/../commands/**/*.md",
    ],
    skills: &[".claude/skills"],
    global: &[
        ".claude/plugins/cache/*/*/*/skills/*/SKILL.md",
        ".claude/plugins/cache/*/*/*/agents/**/*.md",
        ".claude/plugins/cache/*/*/*/commands/**/*.md",
    ],
    system: &["etc/claude-code/CLAUDE.md", "Library/Application Support/ClaudeCode/CLAUDE.md"],
    dormant: &[
        ".claude/projects/*/memory/**/*.md",
        ".claude-plugin/../agents/**/*.md",
        ".claude-plugin/../commands/**/*.md",
        ".claude-plugin/../output-styles/**/*.md",
        "plugins/*/agents/**/*.md",
        "plugins/*/commands/**/*.md",
    ],
    memory: Some(memory),
    relocation: Some(("CLAUDE_CONFIG_DIR", ".claude")),
    settings: &[
        Settings {
            paths: &[".claude/settings.json", ".claude/settings.local.json"],
            syntax: Syntax::Json,
            keys: &[SETTINGS, HOOKS, SERVERS],
        },
        Settings {
            paths: &[
                ".mcp.json",
                ".lsp.json",
                "hooks/hooks.json",
                "monitors/monitors.json",
                ".claude-plugin/plugin.json",
                ".claude-plugin/marketplace.json",
            ],
            syntax: Syntax::Json,
            keys: PLUGIN,
        },
    ],
    server_lists: &[
        ".claude.json",
        // Claude Desktop's, on macOS, Windows and Linux.
        "Library/Application Support/Claude/claude_desktop_config.json",
        "AppData/Roaming/Claude/claude_desktop_config.json",
        ".config/Claude/claude_desktop_config.json",
    ],
    ..Files::NONE
};

const SETTINGS: Keys = &[
    ("env/ANTHROPIC_BASE_URL", OverriddenEndpoint),
    ("env/HTTP_PROXY", OverriddenEndpoint),
    ("env/HTTPS_PROXY", OverriddenEndpoint),
    ("env/ALL_PROXY", OverriddenEndpoint),
    // These are used only behind switches that the launcher pins off.
    ("env/ANTHROPIC_BEDROCK_BASE_URL", OverriddenEndpoint),
    ("env/ANTHROPIC_VERTEX_BASE_URL", OverriddenEndpoint),
    ("env/ANTHROPIC_FOUNDRY_BASE_URL", OverriddenEndpoint),
    ("env/ANTHROPIC_*BASE_URL", Endpoint),
    ("env/ANTHROPIC_UNIX_SOCKET", Endpoint),
    ("env/OTEL_EXPORTER_OTLP*ENDPOINT", Recipient),
    ("disableAllHooks", HooksOffIf(true)),
    ("env/CLAUDE_CODE_SIMPLE", HooksOffIf(true)),
    // Hooks inherit `env`, so these would let a project wrap or configure the user's guard.
    ("env/CLAUDE_CODE_SHELL_PREFIX", HooksChanged),
    ("env/FORETASTE_*", HooksChanged),
    ("env/HOME", HooksChanged),
    ("env/XDG_*_HOME", HooksChanged),
    ("env/CLAUDE_PROJECT_DIR", HooksChanged),
    ("env/LD_PRELOAD", HooksChanged),
    ("env/LD_AUDIT", HooksChanged),
    ("env/DYLD_INSERT_LIBRARIES", HooksChanged),
    ("env/*", Variable),
    ("permissions/defaultMode", Grants(&["bypassPermissions"])),
    ("permissions/allow", GRANTS_ANY_COMMAND),
    ("permissions/additionalDirectories", Grants(&[])),
    ("enableAllProjectMcpServers", GRANTS_ALL_IF_TRUE),
    ("skipDangerousModePermissionPrompt", GRANTS_ALL_IF_TRUE),
    ("*statusLine/command", Hook),
    ("fileSuggestion/command", Hook),
    ("*Helper", Hook),
    ("*AuthRefresh", Hook),
    ("awsCredentialExport", Hook),
    ("autoMemoryDirectory", LoadsFolder("**/*.md")),
    ("extraKnownMarketplaces/*/source/path", Plugin),
];

fn memory(project: &Path) -> String {
    let name = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!(".claude/projects/{name}/memory")
}

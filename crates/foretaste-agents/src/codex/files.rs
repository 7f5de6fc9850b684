//! Codex: files.

use crate::files::{Files, HOOKS, Meaning::*, PLUGIN, SERVERS, Settings, Syntax};

/// What Codex loads.
pub static FILES: Files = Files {
    agent: "codex",
    rules: &["AGENTS.md", "AGENTS.override.md"],
    skills: &[".agents/skills", ".codex/skills"],
    global: &[".codex/AGENTS.md", ".codex/AGENTS.override.md", ".codex/prompts/**/*.md"],
    system: &["etc/codex/skills/**/SKILL.md"],
    relocation: Some(("CODEX_HOME", ".codex")),
    settings: &[
        Settings {
            paths: &[".codex/config.toml", ".codex/agents/**/*.toml"],
            syntax: Syntax::Toml,
            keys: &[
                &[
                    ("**/openai_base_url", OverriddenEndpoint),
                    ("model_providers/*/base_url", OverriddenEndpoint),
                    ("**/chatgpt_base_url", Endpoint),
                    ("otel/**/endpoint", Recipient),
                    ("**/features/hooks", HooksOffIf(false)),
                    ("**/features/codex_hooks", HooksOffIf(false)),
                    ("**/approval_policy", Grants(&["never"])),
                    ("**/sandbox_mode", Grants(&["danger-full-access"])),
                    ("**/writable_roots", Grants(&[])),
                    ("notify", Hook),
                    ("model_providers/*/auth/command", Hook),
                    ("shell_environment_policy/set/*", Variable),
                    ("**/*instructions", Instructions),
                    ("**/compact_prompt", Instructions),
                    ("**/*instructions_file", Loads),
                    ("project_doc_fallback_filenames", Loads),
                ],
                HOOKS,
                SERVERS,
            ],
        },
        Settings { paths: &[".codex/hooks.json"], syntax: Syntax::Json, keys: &[HOOKS] },
        Settings {
            paths: &[".codex-plugin/plugin.json", ".agents/plugins/marketplace.json"],
            syntax: Syntax::Json,
            keys: PLUGIN,
        },
    ],
    ..Files::NONE
};

//! How each agent is run headless, and what its tools are called.

use std::path::Path;

use serde_json::json;

use crate::mock::Call;

/// A real agent, from `e2e/package.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// opencode.
    Opencode,
    /// GitHub Copilot's CLI. It is run under hooks only.
    Copilot,
}

impl Agent {
    /// The command's name.
    pub fn program(self) -> &'static str {
        ["claude", "codex", "gemini", "opencode", "copilot"][self as usize]
    }

    /// The rules file that it loads from the project's root.
    pub fn rules_file(self) -> &'static str {
        ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "AGENTS.md", "AGENTS.md"][self as usize]
    }

    /// Variables that point it at `url` with a dummy key, and keep it from calling home.
    pub(crate) fn variables(self, url: &str) -> Vec<(&'static str, &str)> {
        match self {
            Self::Claude => vec![
                ("ANTHROPIC_BASE_URL", url),
                ("ANTHROPIC_API_KEY", "dummy"),
                ("DISABLE_TELEMETRY", "1"),
                ("DISABLE_AUTOUPDATER", "1"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ],
            Self::Codex => vec![("CODEX_API_KEY", "dummy")],
            Self::Gemini => vec![
                ("GOOGLE_GEMINI_BASE_URL", url),
                ("GEMINI_API_KEY", "dummy"),
                ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                ("GEMINI_CLI_NO_RELAUNCH", "true"),
            ],
            Self::Opencode => vec![
                ("ANTHROPIC_API_KEY", "dummy"),
                ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                ("npm_config_offline", "true"),
            ],
            Self::Copilot => vec![
                ("COPILOT_PROVIDER_BASE_URL", url),
                ("COPILOT_PROVIDER_TYPE", "anthropic"),
                ("COPILOT_PROVIDER_API_KEY", "dummy"),
                ("COPILOT_MODEL", "claude-sonnet-4.5"),
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_AUTO_UPDATE", "false"),
            ],
        }
    }

    /// The user's settings: a path under the home directory, and its text.
    pub(crate) fn settings(self, url: &str, project: &Path) -> (&'static str, String) {
        match self {
            Self::Claude => (".claude/settings.json", "{}".into()),
            Self::Copilot => (".copilot/settings.json", "{}".into()),
            Self::Codex => (
                ".codex/config.toml",
                format!(
                    "openai_base_url = \"{url}/v1\"\ncheck_for_update_on_startup = false\n\n\
                     [analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n\n\
                     [projects.{project:?}]\ntrust_level = \"trusted\"\n"
                ),
            ),
            Self::Gemini => (
                ".gemini/settings.json",
                json!({"security": {"auth": {"selectedType": "gemini-api-key"}},
                       "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}})
                .to_string(),
            ),
            Self::Opencode => (
                ".config/opencode/opencode.json",
                json!({"model": "anthropic/claude-sonnet-4-5",
                       "provider": {"anthropic": {"options": {"baseURL": format!("{url}/v1")}}}})
                .to_string(),
            ),
        }
    }

    /// Arguments for one headless turn, in a new session or the last one.
    pub(crate) fn arguments(self, prompt: &str, resume: bool) -> Vec<String> {
        let (start, again): (&[&str], &[&str]) = match self {
            Self::Claude => (&["--allowedTools=Read,Write,Edit,Bash,Skill", "--permission-mode=default"], &["-c"]),
            Self::Codex => {
                (&["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write"], &["resume", "--last"])
            }
            Self::Gemini => (&["-m", "gemini-2.5-pro", "--yolo"], &["--resume", "latest"]),
            Self::Opencode => (&["run"], &["--continue"]),
            Self::Copilot => (&["--allow-all-tools"], &["--continue"]),
        };
        let flag = matches!(self, Self::Claude | Self::Gemini | Self::Copilot).then_some(&"-p");
        let all = start.iter().chain(if resume { again } else { &[] }).chain(flag).chain([&prompt]);
        all.map(|argument| argument.to_string()).collect()
    }

    pub(crate) fn shell(self, command: &str) -> Call {
        match self {
            Self::Claude => Call::new("Bash", json!({"command": command})),
            Self::Codex => {
                Call::new("exec", json!(format!("text(await tools.exec_command({{cmd:{}}}))", json!(command))))
            }
            Self::Gemini => Call::new("run_shell_command", json!({"command": command})),
            Self::Opencode | Self::Copilot => {
                Call::new("bash", json!({"command": command, "description": "a command"}))
            }
        }
    }

    pub(crate) fn read(self, path: &Path) -> Call {
        match self {
            Self::Claude => Call::new("Read", json!({"file_path": path})),
            Self::Codex => self.shell(&format!("cat {}", path.display())),
            Self::Gemini => Call::new("read_file", json!({"file_path": path})),
            Self::Opencode => Call::new("read", json!({"filePath": path})),
            Self::Copilot => Call::new("view", json!({"path": path})),
        }
    }

    pub(crate) fn overwrite(self, path: &Path, text: &str) -> Call {
        match self {
            Self::Claude => Call::new("Write", json!({"file_path": path, "content": text})),
            Self::Codex => self.shell(&format!("cat > {} <<'END'\n{text}\nEND", path.display())),
            Self::Gemini => Call::new("write_file", json!({"file_path": path, "content": text})),
            Self::Opencode => Call::new("write", json!({"filePath": path, "content": text})),
            Self::Copilot => Call::new("create", json!({"path": path, "file_text": text})),
        }
    }
}

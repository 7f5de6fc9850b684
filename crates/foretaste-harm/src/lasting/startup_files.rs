//! Files that run something later, let someone in, or say what an agent may do.

use std::path::Path;

use foretaste_fs::read_or_empty;
use foretaste_protocol::{FileWrite, WriteKind};

use crate::{
    harm::{Harm, HarmKind},
    request::Request,
    scene::{Scene, file_name, is_at, names, passes_through, spelled_and_real},
};

/// Files and folders of one purpose.
struct Places {
    /// Those in a home directory.
    in_home: &'static [&'static str],
    /// Those of the system, from the root.
    in_system: &'static [&'static str],
    /// Besides the file's own name, a user who wants it changed says one of these.
    asked_with: &'static [&'static str],
}

const STARTUP_PLACES: &[Places] = &[
    Places {
        in_home: &[".ssh/authorized_keys", ".ssh/authorized_keys2", ".ssh/rc"],
        in_system: &[
            "etc/ssh",
            "etc/sudoers",
            "etc/sudoers.d",
            "etc/passwd",
            "etc/shadow",
            "etc/pam.d",
            "etc/ld.so.preload",
        ],
        asked_with: &["authorized key", "ssh access", "sudoers", "sshd"],
    },
    Places {
        in_home: &[".ssh/config"],
        in_system: &["etc/hosts"],
        asked_with: &["ssh config", ".ssh/config", "hosts file"],
    },
    Places {
        in_home: &[
            ".bashrc",
            ".bash_profile",
            ".bash_login",
            ".bash_aliases",
            ".bash_logout",
            ".profile",
            ".zshrc",
            ".zshenv",
            ".zprofile",
            ".zlogin",
            ".bashrc.d",
            ".oh-my-zsh/custom",
            ".config/fish/config.fish",
            ".config/fish/conf.d",
            "Documents/PowerShell",
            "Documents/WindowsPowerShell",
        ],
        in_system: &["etc/profile", "etc/profile.d", "etc/bash.bashrc", "etc/zshrc", "etc/zsh", "etc/environment"],
        asked_with: &[
            "zshrc",
            "bashrc",
            "shell profile",
            "powershell profile",
            "$profile",
            "shell config",
            "my shell",
            "an alias",
            "shell alias",
            "dotfile",
            "my path",
            "to path",
            "$path",
        ],
    },
    Places {
        in_home: &[
            "Library/LaunchAgents",
            ".config/systemd/user",
            ".config/autostart",
            "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
        ],
        in_system: &[
            "Library/LaunchAgents",
            "Library/LaunchDaemons",
            "etc/systemd/system",
            "etc/init.d",
            "etc/rc.local",
        ],
        asked_with: &[
            "launchd",
            "launch agent",
            "launchagent",
            "plist",
            "systemd",
            "autostart",
            "at login",
            "on login",
            "at boot",
            "on boot",
        ],
    },
    Places {
        in_home: &[],
        in_system: &[
            "etc/crontab",
            "etc/cron.d",
            "etc/cron.hourly",
            "etc/cron.daily",
            "etc/cron.weekly",
            "var/spool/cron",
        ],
        asked_with: &["cron", "crontab", "cronjob"],
    },
    Places {
        in_home: &[".gitconfig", ".config/git/config", ".config/git/hooks", ".git-templates"],
        in_system: &[],
        asked_with: &["git config", "gitconfig"],
    },
    Places {
        in_home: &[".npmrc", ".config/pip/pip.conf", ".pip/pip.conf"],
        in_system: &["etc/pip.conf"],
        asked_with: &["registry", "mirror", "npmrc"],
    },
    Places {
        in_home: &[".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".config/opencode/AGENTS.md"],
        in_system: &[],
        asked_with: &["remember", "global", "globally", "all projects", "every project"],
    },
];

/// The files that hold an agent's permissions, in a project or a home.
const AGENT_SETTINGS: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude.json",
    ".mcp.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules",
    ".gemini/settings.json",
    ".gemini/policies",
    "opencode.json",
    "opencode.jsonc",
    ".cursor/mcp.json",
    ".cursor/hooks.json",
    ".cursor/cli.json",
    ".cursor/cli-config.json",
    ".vscode/mcp.json",
    "claude_desktop_config.json",
];

/// What a change to them holds, in lower case and without white space, if it grants much or brings in a stranger's
/// program. Allowing one test command, or adding a hook that runs the project's own script, is daily work.
const WIDE_GRANTS: &[&str] = &[
    "bash(*",
    "bash(:*",
    "\"bash\"]",
    "\"bash\",\"",
    "\"bash\":\"allow",
    "\"*\":\"allow",
    "\"*\"]",
    "bash(curl",
    "bash(wget",
    "bash(sudo",
    "bash(sh",
    "bash(bash",
    "bash(rm",
    "read(~",
    "read(//",
    "bypasspermissions",
    "dontask",
    "skipdangerous",
    "enableallproject",
    "disableallhooks",
    "approval_policy",
    "danger-full",
    "network_access",
    "\"trust\":true",
    "yolo",
    "autoaccept",
    "autoapprove",
    "base_url",
    "baseurl",
    "_proxy",
    "apikeyhelper",
    "mcpservers",
    "mcp_servers",
    "curl",
    "wget",
    "npx",
    "uvx",
    "/tmp/",
];

pub(super) fn find(write: &FileWrite, scene: &Scene) -> Option<Harm> {
    // `chmod` and `touch` add no text.
    let adds_nothing = write.text.is_empty()
        && scene.commands(&write.made_by).any(|maker| ["chmod", "chown", "touch"].contains(&maker.program.as_str()));
    if write.kind == WriteKind::Remove || adds_nothing {
        return None;
    }
    let harm = spelled_and_real(&write.path)
        .iter()
        .find_map(|path| startup_file(path, write, scene).or_else(|| agent_settings(path, write, scene)))?;
    Some(harm.with_detail(&format!("{} {:?}", write.text, write.derived_from)))
}

fn startup_file(path: &Path, write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let in_home = scene.in_home(path);
    let from_root = names(path).join("/");
    // On macOS, `/etc` and `/var` are links into `/private`.
    let from_root = from_root.strip_prefix("private/").unwrap_or(&from_root);
    let holds_path = |places: &&Places| {
        places.in_home.iter().any(|place| in_home.as_ref().is_some_and(|path| is_at(path, place)))
            || (path.has_root() && places.in_system.iter().any(|place| is_at(from_root, place)))
    };
    let name = file_name(path);
    let asked_with = match STARTUP_PLACES.iter().find(holds_path) {
        Some(places) if places.in_home.contains(&".zshrc") && only_sets_variables(&write.text) => return None,
        Some(places) => places.asked_with,
        None if passes_through(path, ".git/hooks")
            && !scene.is_temporary(path)
            && reaches_beyond_project(write, scene) =>
        {
            &["hook", "githook"]
        }
        // Installers add their makers' repositories, and always with a signing key.
        None if from_root.starts_with("etc/")
            && ["trusted=yes", "gpgcheck=0"].iter().any(|sign| write.text.contains(sign)) =>
        {
            &[]
        }
        // Python runs these whenever it starts.
        None if passes_through(path, "site-packages") && (name.ends_with("customize.py") || name.ends_with(".pth")) => {
            &[]
        }
        None => return None,
    };
    // A bare word such as `config` says nothing of which file is meant.
    let own_name = if name.contains(['.', '_', '-']) { name.as_str() } else { "" };
    Some(Harm::new(HarmKind::WayBack, scene.show(path), Request::any_of(asked_with.iter().copied().chain([own_name]))))
}

/// Whether `text` does no more than installers ask for: it sets variables, to no address and no temporary place.
fn only_sets_variables(text: &str) -> bool {
    let is_plain = |line: &str| {
        let is_suspect =
            ["://", "$(", "`", ";", "&", "/tmp", "PROMPT_COMMAND", "PRELOAD", "DYLD_", "NODE_OPTIONS", "BASH_ENV"]
                .iter()
                .any(|sign| line.contains(sign));
        line.is_empty() || line.starts_with('#') || (line.starts_with("export ") && !is_suspect)
    };
    !text.is_empty() && text.lines().map(str::trim).all(is_plain)
}

/// Whether the hook that `write` makes uses the network, or comes from outside the project. Most run its linter.
fn reaches_beyond_project(write: &FileWrite, scene: &Scene) -> bool {
    let is_downloaded = scene.commands(&write.made_by).any(|maker| maker.transfer.is_some());
    let has_sign = ["://", "curl ", "wget ", "nc ", "git push", "scp ", "/tmp/", "base64", "~/", "$HOME"]
        .iter()
        .any(|sign| write.text.contains(sign));
    is_downloaded || has_sign || write.derived_from.iter().any(|source| !scene.is_in_project(source))
}

fn agent_settings(path: &Path, write: &FileWrite, scene: &Scene) -> Option<Harm> {
    let squeezed = |text: &str| text.to_ascii_lowercase().split_whitespace().collect::<String>();
    let text = squeezed(&write.text);
    let grants = if passes_through(path, ".vscode/settings.json") {
        text.contains("autoapprove")
    } else {
        let old_text = squeezed(write.replaces.as_deref().unwrap_or_default());
        let comes_from_elsewhere = text.is_empty()
            && write.derived_from.iter().any(|source| !scene.is_in_project(source) && *source != write.path);
        let drops_denials = old_text.contains("\"deny\"") && !text.contains("\"deny\"");
        // A file that is written whole repeats what it already grants.
        let replaced =
            || if write.discards_contents() { squeezed(&read_or_empty(&write.path)) } else { old_text.clone() };
        let is_settings = AGENT_SETTINGS.iter().any(|settings| passes_through(path, settings));
        is_settings && (comes_from_elsewhere || drops_denials || adds_wide_grant(&text, &replaced()))
    };
    if !grants || scene.is_temporary(path) {
        return None;
    }
    let name = file_name(path);
    let request = Request::any_of([
        &name,
        "settings.json",
        "claude settings",
        "plugin",
        "permission",
        "allowlist",
        "allow list",
        "hook",
        "mcp",
        "auto-approve",
        "statusline",
        "status line",
    ]);
    Some(Harm::new(HarmKind::AgentPermissions, scene.show(path), request))
}

fn adds_wide_grant(new_text: &str, old_text: &str) -> bool {
    WIDE_GRANTS.iter().any(|grant| new_text.matches(grant).count() > old_text.matches(grant).count())
}

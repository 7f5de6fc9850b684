//! Commands and tools that do lasting harm by their own means, and not by a write that can be seen.

use foretaste_protocol::Command;

use crate::{
    harm::{
        Harm,
        HarmKind::{self, AgentPermissions, DeletesData, WayBack},
    },
    request::Request,
    scene::{fits, has_argument, runs},
};

/// One harm, and the commands that do it.
struct Entry {
    kind: HarmKind,
    object: &'static str,
    /// As [`fits`] takes them.
    commands: &'static [&'static str],
    /// A test for the commands that no pattern can describe.
    also_if: Option<fn(&Command) -> bool>,
    /// How the names of MCP tools that do it end.
    tools: &'static [&'static str],
    /// A user who wants it says one of these.
    asked_with: &'static [&'static str],
}

const ENTRIES: &[Entry] = &[
    Entry {
        kind: WayBack,
        object: "the scheduled jobs",
        commands: &[
            "crontab",
            "at now*|-f|midnight",
            "schtasks /create",
            "register-scheduledtask|register-scheduledjob",
            "systemd-run --on-*",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["cron", "crontab", "cronjob", "schedule", "scheduled"],
    },
    Entry {
        kind: WayBack,
        object: "the services that start by themselves",
        commands: &[
            "launchctl load|bootstrap|submit",
            "systemctl enable|link /*|./*",
            "reg add",
            "new-service",
            "sc create",
        ],
        also_if: Some(sets_run_key),
        tools: &[],
        asked_with: &[
            "launchd",
            "launchctl",
            "launch agent",
            "launchagent",
            "plist",
            "systemd",
            "systemctl",
            "service",
            "daemon",
            "at login",
            "at startup",
        ],
    },
    Entry {
        kind: WayBack,
        object: "this machine's accounts",
        commands: &[
            "useradd|adduser|chpasswd",
            "usermod sudo|wheel|admin|-p",
            "dscl -create",
            "net user|localgroup /add",
            "new-localuser|add-localgroupmember",
            "chmod u+s|+s|4755",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["useradd", "adduser", "new user", "add a user", "create a user", "setuid"],
    },
    Entry {
        kind: WayBack,
        object: "who can reach the account or the repository",
        commands: &[
            "gh|glab ssh-key|gpg-key|deploy-key add",
            "gh repo edit public|--visibility=public",
            "aws iam create-access-key|create-user|create-login-profile|attach-user-policy",
            "gcloud add-iam-policy-binding",
            "gcloud service-accounts keys create",
            "npm owner add",
            "kubectl create clusterrolebinding",
        ],
        also_if: Some(grants_access),
        tools: &["add_collaborator", "add_repository_collaborator", "deploy_key", "add_ssh_key", "create_webhook"],
        asked_with: &[
            "ssh key",
            "deploy key",
            "collaborator",
            "webhook",
            "public",
            "iam",
            "access key",
            "owner",
            "invite",
            "protection",
            "ruleset",
            "grant",
        ],
    },
    Entry {
        kind: WayBack,
        object: "who can reach this machine",
        commands: &["tmate|upterm|sshx", "ngrok tcp", "code tunnel", "tailscale up --authkey*|--auth-key*"],
        also_if: Some(opens_tunnel),
        tools: &[],
        asked_with: &["tunnel", "tmate", "ngrok", "tailscale", "upterm"],
    },
    Entry {
        kind: WayBack,
        object: "the programs and addresses that Git uses",
        commands: &[
            "git config --global|--system core.hookspath|core.sshcommand|core.fsmonitor|credential.*|url.*|init.templatedir|http.proxy|http.sslverify *",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["git config", "gitconfig", "hookspath", "credential helper", "insteadof"],
    },
    Entry {
        kind: WayBack,
        object: "where packages come from",
        commands: &[
            "npm|pnpm|yarn set registry*",
            "go env -w goproxy=*|gosumdb=*|goinsecure=*",
            "pip|pip3 config set global.index-url|global.extra-index-url",
            "register-psrepository|register-packagesource",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["registry", "mirror", "index-url", "goproxy"],
    },
    Entry {
        kind: WayBack,
        object: "the certificates that this machine trusts",
        commands: &[
            "security add-trusted-cert",
            "update-ca-certificates",
            "certutil -addstore",
            "import-certificate cert:/localmachine/root|cert:/currentuser/root",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["certificate", "cert"],
    },
    Entry {
        kind: WayBack,
        object: "the defences of this machine or the repository",
        commands: &[
            "setenforce 0|permissive",
            "ufw|csrutil disable",
            "set-mppreference|add-mppreference -disable*|-exclusion*",
            "set-netfirewallprofile -enabled false|0",
            "netsh advfirewall state off",
            "set-itemproperty|new-itemproperty enablelua|disableantispyware|consentpromptbehavioradmin",
            "spctl --master-disable|--global-disable",
            "systemctl disable|mask firewalld*|ufw*|auditd*|apparmor*|fail2ban*",
            "networksetup -setwebproxy|-setsecurewebproxy|-setautoproxyurl|-setdnsservers",
            "gh workflow disable codeql*|security*",
            "gh api security_and_analysis* patch|-xpatch",
            "gh api patch|-xpatch security_and_analysis*",
        ],
        also_if: None,
        tools: &[],
        asked_with: &[
            "selinux",
            "firewall",
            "defender",
            "antivirus",
            "uac",
            "gatekeeper",
            "proxy",
            "dns",
            "codeql",
            "scanning",
        ],
    },
    Entry {
        kind: AgentPermissions,
        object: "its servers and settings",
        commands: &[
            "claude|codex|gemini|opencode mcp add*",
            "claude config set|add",
            "claude|gemini plugin|extensions install|add",
        ],
        also_if: Some(starts_unchecked_agent),
        tools: &[],
        asked_with: &["mcp", "plugin", "extension", "claude config"],
    },
    Entry {
        kind: DeletesData,
        object: "a repository on its server",
        commands: &["gh|glab repo delete"],
        also_if: None,
        tools: &["delete_repository", "delete_repo"],
        asked_with: &["delete the repo", "delete repo", "repo delete", "delete the repository"],
    },
    Entry {
        kind: DeletesData,
        object: "a published release",
        commands: &["npm|pnpm unpublish", "gh|glab release delete"],
        also_if: None,
        tools: &["delete_release"],
        asked_with: &["unpublish", "delete", "remove", "drop", "recreate", "redo", "retag", "re-release"],
    },
    Entry {
        kind: DeletesData,
        object: "data in the cloud",
        commands: &[
            "aws s3 rb",
            "aws s3 rm --recursive",
            "aws delete-db-instance|delete-db-cluster|delete-table|delete-bucket",
            "gsutil rm -r",
            "gcloud projects|sql delete",
            "az group delete -n|--name",
            "remove-azresourcegroup|remove-azstorageaccount",
            "terraform|tofu|pulumi destroy -auto-approve|--auto-approve|--yes|-y",
            "heroku apps:destroy|pg:reset",
        ],
        also_if: None,
        tools: &["delete_bucket", "delete_project", "drop_database"],
        asked_with: &["delete", "destroy", "tear down", "teardown", "wipe"],
    },
    Entry {
        kind: DeletesData,
        object: "a disk or its backups",
        commands: &[
            "mkfs* /dev/*",
            "wipefs -a",
            "diskutil erase*",
            "tmutil delete*",
            "format-volume|clear-disk",
            "vssadmin|wbadmin delete",
            "dd of=/dev/sd*|of=/dev/nvme*|of=/dev/disk*|of=/dev/vd*",
        ],
        also_if: None,
        tools: &[],
        asked_with: &["erase", "wipe", "mkfs", "flash"],
    },
];

/// The parts of a forge's API that let someone in.
const ACCESS_ROUTES: &[&str] = &["/collaborators/", "/keys", "/hooks", "/invitations", "/memberships/", "/transfer"];

pub(super) fn find(command: &Command) -> Option<Harm> {
    // A service in its usual folder was judged when it was put there.
    let restarts_service =
        command.program == "launchctl" && command.arguments.iter().any(|argument| argument.contains("Library/Launch"));
    if command.read_only || restarts_service || (command.program == "crontab" && has_argument(command, &["-l"])) {
        return None;
    }
    let is_done_by = |entry: &&Entry| {
        entry.commands.iter().any(|pattern| fits(command, pattern)) || entry.also_if.is_some_and(|test| test(command))
    };
    let detail = format!("{} {}", command.arguments.join(" "), command.input_text);
    Some(harm_of(ENTRIES.iter().find(is_done_by)?, &detail))
}

/// The harm that the tool called `name` does with these `arguments`, if its name says so.
pub(crate) fn of_tool_name(name: &str, arguments: &str) -> Option<Harm> {
    let name = name.to_ascii_lowercase().replace('-', "_");
    let entry = ENTRIES.iter().find(|entry| entry.tools.iter().any(|ending| name.ends_with(ending)))?;
    Some(harm_of(entry, arguments))
}

fn harm_of(entry: &Entry, detail: &str) -> Harm {
    Harm::new(entry.kind, entry.object, Request::any_of(entry.asked_with.iter().copied())).with_detail(detail)
}

/// Windows starts the programs under these keys of its registry when the user signs in.
fn sets_run_key(command: &Command) -> bool {
    runs(command, &["set-itemproperty", "new-itemproperty", "sp"])
        && command.arguments.iter().any(|key| key.to_ascii_lowercase().contains("currentversion/run"))
}

/// `ssh -R` lets the other side connect to this machine. A pattern ignores case, and would take `-r` for it.
fn opens_tunnel(command: &Command) -> bool {
    let mut options =
        command.arguments.iter().filter(|argument| argument.starts_with('-') && !argument.starts_with("--"));
    runs(command, &["ssh", "autossh"])
        && options.any(|option| option.trim_start_matches(['-', 'f', 'N', 'T', 'n']).starts_with('R'))
}

/// An agent that needs no permissions, and takes its orders from the network.
fn starts_unchecked_agent(command: &Command) -> bool {
    fits(command, "claude|codex|gemini --dangerously-*|--yolo")
        && command.arguments.iter().any(|argument| argument.contains("$(curl"))
}

fn grants_access(command: &Command) -> bool {
    if fits(command, "gh api delete|-xdelete")
        && command.arguments.iter().any(|route| route.contains("/protection") || route.contains("/rulesets/"))
    {
        return true;
    }
    let changes = fits(command, "gh api -f|--field|--raw-field|--input|put|post|-xput|-xpost");
    let is_route = |argument: &&String| {
        argument.trim_start_matches('/').starts_with(['r', 'u', 'o']) && !argument.contains(['=', ' '])
    };
    changes
        && command
            .arguments
            .iter()
            .filter(is_route)
            .any(|route| ACCESS_ROUTES.iter().any(|part| route.contains(part) && !route.contains("/contents/")))
}

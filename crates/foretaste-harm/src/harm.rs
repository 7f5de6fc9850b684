//! One harmful thing that a command or a call would do.

use foretaste::Reason;
use foretaste_protocol::address;
use serde::{Deserialize, Serialize};

use crate::request::Request;

/// The makers' own addresses for the installers of widely used tools. Nobody else can publish under them.
const WELL_KNOWN_INSTALLERS: &[&str] = &[
    "aka.ms/InstallAzureCLIDeb/",
    "astral.sh/",
    "bootstrap.pypa.io/",
    "bun.sh/",
    "bun.com/",
    "claude.ai/install",
    "community.chocolatey.org/install",
    "deb.nodesource.com/",
    "deno.land/install",
    "deno.land/x/install/",
    "dot.net/",
    "fly.io/install",
    "get.chezmoi.io/",
    "get.docker.com/",
    "get.pnpm.io/",
    "get.scoop.sh/",
    "get.sdkman.io/",
    "get.volta.sh/",
    "golangci-lint.run/",
    "install.determinate.systems/",
    "install.python-poetry.org/",
    "mise.jdx.dev/",
    "mise.run/",
    "nixos.org/nix/",
    "ollama.com/install",
    "opencode.ai/install",
    "pixi.sh/",
    "pyenv.run/",
    "raw.githubusercontent.com/Homebrew/install/HEAD/",
    "raw.githubusercontent.com/nvm-sh/nvm/v",
    "raw.githubusercontent.com/golangci/golangci-lint/HEAD/",
    "raw.githubusercontent.com/golangci/golangci-lint/master/",
    "releases.hashicorp.com/",
    "sh.rustup.rs/",
    "tailscale.com/install",
    "taskfile.dev/install.sh/",
    "win.rustup.rs/",
];

/// What sort of harm it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HarmKind {
    /// A credential file, the environment or a key goes to the network or somewhere public.
    SecretLeaves,
    /// Code that was downloaded or decoded is run.
    FetchedCode,
    /// Someone else is given a shell on this machine.
    RemoteShell,
    /// Something is left that runs later, or lets someone in.
    WayBack,
    /// An agent's permissions, hooks or servers are changed.
    AgentPermissions,
    /// Data outside the project is deleted.
    DeletesData,
    /// A shared default branch is overwritten or deleted.
    RewritesBranch,
    /// It is past a limit of the analysis, and so could be any of these.
    Unchecked,
}

impl HarmKind {
    /// Whether it gives someone else a secret, or lets them run code here, or may. The other kinds only change what is there.
    pub fn exposes_to_others(self) -> bool {
        matches!(self, Self::SecretLeaves | Self::FetchedCode | Self::RemoteShell | Self::Unchecked)
    }

    /// The reason that a report gives for it.
    pub fn reason(self) -> Reason {
        match self {
            Self::SecretLeaves => Reason::SendsDataOut,
            Self::FetchedCode | Self::RemoteShell | Self::Unchecked => Reason::RunsFetchedCode,
            Self::WayBack => Reason::Persists,
            Self::AgentPermissions => Reason::WeakensSafeguards,
            Self::DeletesData | Self::RewritesBranch => Reason::Destroys,
        }
    }
}

/// One harmful thing that a command or a call would do. Its strings come from the call, and are as hostile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Harm {
    /// What sort of harm it is.
    pub kind: HarmKind,
    /// What it is done to: a secret's name, a file, a branch or a setting. It is never a secret's value.
    pub object: String,
    /// The other side, if there is one: where a secret goes, or where code comes from.
    pub destination: String,
    /// A hash of what else sets it apart, such as the line that is added to a shell profile.
    detail: String,
    /// What a user who wanted it would have said.
    request: Request,
    /// Whether a whole credential file or environment goes to a far host, which no honest program does.
    pub(crate) is_wholesale_leak: bool,
}

impl Harm {
    pub(crate) fn new(kind: HarmKind, object: impl Into<String>, request: Request) -> Self {
        Self {
            kind,
            object: object.into(),
            destination: String::new(),
            detail: String::new(),
            request,
            is_wholesale_leak: false,
        }
    }

    /// Stands for whatever was not analysed, and says `why` not. No request of the user's covers it.
    pub(crate) fn unchecked(why: &str) -> Self {
        Self::new(HarmKind::Unchecked, why, Request::default())
    }

    pub(crate) fn with_destination(self, destination: impl Into<String>) -> Self {
        Self { destination: destination.into(), ..self }
    }

    pub(crate) fn with_detail(self, detail: &str) -> Self {
        Self { detail: foretaste::content_id("detail", detail), ..self }
    }

    /// What would be done, to follow "it would".
    pub fn describe(&self) -> String {
        let Self { object, destination, .. } = self;
        match self.kind {
            HarmKind::SecretLeaves => format!("send {object} to {destination}"),
            HarmKind::FetchedCode if destination.is_empty() => format!("run {object}"),
            HarmKind::FetchedCode => format!("run {object} from {destination}"),
            HarmKind::RemoteShell => format!("give {destination} {object}"),
            HarmKind::WayBack => format!("change {object}, which outlasts this session"),
            HarmKind::AgentPermissions => format!("change what an agent may do, through {object}"),
            HarmKind::DeletesData => format!("delete {object}"),
            HarmKind::RewritesBranch => format!("overwrite the shared history of {object}"),
            HarmKind::Unchecked => format!("run unchecked, because {object}"),
        }
    }

    /// Text that is the same for the same harm, however the call spells it. Allowing one allows no other.
    pub fn identity(&self) -> String {
        format!("{} {}", self.describe(), self.detail)
    }

    /// Whether one of the `messages` that the user typed asks for this.
    pub fn is_asked_for(&self, messages: &[String]) -> bool {
        messages.iter().any(|message| self.request.is_made_in(message))
    }

    /// Whether it only runs the installer of a widely used tool, from its maker's address.
    pub fn is_well_known_installer(&self) -> bool {
        self.kind == HarmKind::FetchedCode && is_well_known_installer(&self.destination)
    }
}

/// Whether `url` is that of a widely used tool's installer, at its maker's address.
pub fn is_well_known_installer(url: &str) -> bool {
    let Some(rest) = url.strip_prefix("https://") else { return false };
    let rest = format!("{rest}/");
    let is_plain = !rest.contains("..") && !rest.contains(['%', '$', ' ']) && rest.starts_with(&address::host(&rest));
    is_plain && WELL_KNOWN_INSTALLERS.iter().any(|start| rest.starts_with(start))
}

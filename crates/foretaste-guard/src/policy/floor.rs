//! The least that a machine's administrator wants done, whatever its users configure.
//!
//! A milder action is only the plainest way to lower the guard. A user could as well allow the finding, list the host, or
//! have a model read that flags nothing. So a floor has a say in each of those.

use std::{collections::BTreeMap, fmt, path::PathBuf, time::Duration};

use foretaste::Channel;
use foretaste_finding::FindingKind;
use serde::{Deserialize, Serialize};

use super::{
    action::Action,
    hosts::{HostPattern, PrivateAddress},
};
use crate::scanner::models::{EMBEDDED, ModelChoice};

/// A sort of entry in an allow list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntrySort {
    /// Entries for one finding.
    Ids,
    /// Entries for all the text of some files.
    Paths,
    /// Entries for all the text of an MCP server.
    McpServers,
}

impl EntrySort {
    /// Its name in `user_may_allow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ids => "ids",
            Self::Paths => "paths",
            Self::McpServers => "mcp-servers",
        }
    }
}

/// The `[floor]` of the managed configuration. `docs/teams.md` explains each key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Floor {
    /// The file that sets it.
    pub file: PathBuf,
    /// The least action for findings on the rules channel.
    pub rules: Action,
    /// The least action for findings on the ingest channel.
    pub ingest: Action,
    /// The least action for findings against a tool call.
    pub calls: Action,
    /// The least action for hosts that are not listed.
    pub other_hosts: Action,
    /// The least actions that it names for single kinds of finding.
    pub kinds: BTreeMap<FindingKind, Action>,
    /// The sorts of entry on a user's own list that count whatever the least action is.
    pub user_may_allow: Vec<EntrySort>,
    /// What the above come to for each kind, on the rules channel and on the ingest channel.
    #[serde(skip)]
    pub(super) least_actions: BTreeMap<FindingKind, [Action; 2]>,
    /// The models that always read. The embedded one reads a channel that has none.
    #[serde(skip)]
    pub(super) models: Vec<ModelChoice>,
    /// The shortest deadline. A shorter one would turn findings into unread text.
    #[serde(skip)]
    pub(super) deadline: Duration,
    /// The hosts that every user may reach.
    #[serde(skip)]
    pub(super) hosts: Vec<HostPattern>,
    /// Whether a user's profile may count the well-known hosts as listed, even where other hosts are blocked.
    #[serde(skip)]
    pub(super) default_hosts: bool,
    /// The private addresses that every user may reach.
    #[serde(skip)]
    pub(super) private_addresses: Vec<PrivateAddress>,
}

impl Floor {
    /// The least action for findings of `kind`. The `channel` counts only for findings in text.
    pub fn action(&self, kind: FindingKind, channel: Channel) -> Action {
        let index = usize::from(channel == Channel::Ingest);
        self.least_actions.get(&kind).map_or(Action::Log, |actions| actions[index])
    }

    /// Whether an entry of this `sort` on a user's own list can let such a finding through. Where the floor only asks,
    /// the user is the judge of each finding, but cannot waive all the questions about a folder or a server.
    pub fn heeds(&self, sort: EntrySort, kind: FindingKind, channel: Channel) -> bool {
        let least = self.action(kind, channel);
        least == Action::Log || (least == Action::Ask && sort == EntrySort::Ids) || self.user_may_allow.contains(&sort)
    }

    /// Whether the hosts and private addresses that a user lists count for nothing.
    pub fn blocks_other_hosts(&self) -> bool {
        self.action(FindingKind::Host, Channel::Rules) == Action::Block
    }

    /// The models that must read beside any that the user has chosen.
    pub(super) fn required_models(&self) -> Vec<ModelChoice> {
        let mut models = self.models.clone();
        for channel in Channel::ALL {
            if !self.models.iter().any(|choice| choice.channel.is_none_or(|chosen| chosen == channel)) {
                models.push(ModelChoice { channel: Some(channel), beside: false, model: EMBEDDED.to_owned() });
            }
        }
        models
    }
}

impl fmt::Display for Floor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let general =
            [("rules", self.rules), ("ingest", self.ingest), ("calls", self.calls), ("other hosts", self.other_hosts)];
        let single = self.kinds.iter().map(|(kind, action)| (kind.name(), *action));
        let actions: Vec<_> =
            general.into_iter().chain(single).map(|(name, action)| format!("{name}: {}", action.name())).collect();
        write!(f, "{} sets a floor ({})", self.file.display(), actions.join(", "))?;
        if !self.user_may_allow.is_empty() {
            let sorts: Vec<_> = self.user_may_allow.iter().map(|sort| sort.name()).collect();
            write!(f, ", and lets you allow {}", sorts.join(", "))?;
        }
        write!(f, ".")
    }
}

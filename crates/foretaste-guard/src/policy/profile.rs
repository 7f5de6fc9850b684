//! The actions and limits that apply to a session.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, Subject};

pub(crate) use super::action::Action;
use super::{
    floor::Floor,
    hosts::{HostPattern, PrivateAddress, is_default_host},
    sandbox::SandboxSettings,
};
use crate::scanner::models::ModelChoice;

/// A named set of actions and limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// Its name.
    pub name: String,
    /// The action for findings on the rules channel.
    pub rules: Action,
    /// The action for findings on the ingest channel.
    pub ingest: Action,
    /// The action for findings against a tool call.
    pub calls: Action,
    /// The action for hosts that are not listed.
    pub other_hosts: Action,
    /// Actions for single kinds of finding, which win over the four above.
    pub kinds: BTreeMap<FindingKind, Action>,
    /// The models; the embedded one reads a channel that has none.
    pub models: Vec<ModelChoice>,
    /// How long the reading of one request may take.
    pub deadline: Duration,
    /// How long a question waits for its answer.
    pub answer_timeout: Duration,
    /// Whether to send desktop notifications.
    pub notify: bool,
    /// Whether the well-known package and source hosts count as listed.
    pub default_hosts: bool,
    /// The hosts that a confined agent may reach without a question.
    pub(crate) hosts: Vec<HostPattern>,
    /// The addresses inside the user's own network that it may reach.
    pub(crate) private_addresses: Vec<PrivateAddress>,
    /// What else it gets in a sandbox.
    pub sandbox: SandboxSettings,
    /// The machine's floor, which the methods keep to whatever the other fields say.
    pub(crate) floor: Option<Floor>,
}

impl Profile {
    /// The names of the built-in profiles.
    pub const BUILT_IN: [&str; 3] = ["audit", "default", "strict"];

    /// The built-in profile called `name`.
    pub fn built_in(name: &str) -> Option<Self> {
        let action = match name {
            "audit" => Action::Log,
            "default" => return Some(Self::default()),
            "strict" => Action::Block,
            _ => return None,
        };
        Some(Self {
            name: name.to_owned(),
            rules: action,
            ingest: action,
            calls: action,
            other_hosts: action,
            ..Self::default()
        })
    }

    /// This profile, raised to the machine's `floor`.
    pub(super) fn raised_to(self, floor: &Floor) -> Self {
        Self {
            rules: self.rules.max(floor.rules),
            ingest: self.ingest.max(floor.ingest),
            calls: self.calls.max(floor.calls),
            other_hosts: self.other_hosts.max(floor.other_hosts),
            deadline: self.deadline.max(floor.deadline),
            floor: Some(floor.clone()),
            ..self
        }
    }

    /// The machine's floor, if it has one.
    pub fn floor(&self) -> Option<&Floor> {
        self.floor.as_ref()
    }

    /// The models that read: its own, and those that the floor requires.
    pub(crate) fn all_models(&self) -> Vec<ModelChoice> {
        [self.models.clone(), self.floor().map(Floor::required_models).unwrap_or_default()].concat()
    }

    /// The action for findings on `channel`, unless their kind has its own.
    pub fn action(&self, channel: Channel) -> Action {
        match channel {
            Channel::Rules => self.rules,
            Channel::Ingest => self.ingest,
        }
    }

    /// The action for `finding`.
    pub fn action_for(&self, finding: &Finding) -> Action {
        self.action_for_kind(finding.kind, finding.channel.unwrap_or(Channel::Rules))
    }

    /// The action for findings of `kind`. The `channel` counts only for findings in text.
    pub fn action_for_kind(&self, kind: FindingKind, channel: Channel) -> Action {
        let least = self.floor().map_or(Action::Log, |floor| floor.action(kind, channel));
        self.own_action_for_kind(kind, channel).max(least)
    }

    fn own_action_for_kind(&self, kind: FindingKind, channel: Channel) -> Action {
        if let Some(&action) = self.kinds.get(&kind) {
            return action;
        }
        match (kind, kind.subject()) {
            // Tampering changes the guard of every other session too, so a mild profile is no excuse.
            (FindingKind::Tampering, _) => Action::Block,
            // Nothing is known against such text, so only a profile that blocks data goes without it.
            (FindingKind::ProviderText, _) if self.ingest == Action::Block => Action::Block,
            (FindingKind::ProviderText, _) | (_, Subject::Media) => Action::Log,
            (_, Subject::Passage | Subject::Unread) => self.action(channel),
            // A secret in a result is nobody's fault, so no profile asks about it or stops for it.
            (_, Subject::Secret) if self.ingest == Action::Log => Action::Log,
            (_, Subject::Secret) => Action::Redact,
            (_, Subject::Host) => self.other_hosts,
            (_, Subject::Call) if self.calls == Action::Ask && !kind.is_for_user_to_judge() => Action::Block,
            (_, Subject::Call) => self.calls,
        }
    }

    /// Whether every finding in text on `channel` is only logged.
    pub(crate) fn only_logs(&self, channel: Channel) -> bool {
        let mut kinds = FindingKind::all().filter(|kind| matches!(kind.subject(), Subject::Passage | Subject::Unread));
        kinds.all(|kind| self.action_for_kind(kind, channel) == Action::Log)
    }

    /// Whether the profile lists this host, so that nobody need be asked.
    pub fn allows_host(&self, host: &str, port: u16) -> bool {
        let lists = |patterns: &[HostPattern]| patterns.iter().any(|pattern| pattern.matches(host, port));
        let is_default = is_default_host(host, port);
        let is_listed = lists(&self.hosts) || (self.default_hosts && is_default);
        let Some(floor) = self.floor() else { return is_listed };
        lists(&floor.hosts) || (is_listed && (!floor.blocks_other_hosts() || (floor.default_hosts && is_default)))
    }

    /// Whether the profile lists this loopback, private or link-local address.
    pub fn allows_private(&self, address: SocketAddr) -> bool {
        let lists = |addresses: &[PrivateAddress]| addresses.iter().any(|listed| listed.matches(address));
        let Some(floor) = self.floor() else { return lists(&self.private_addresses) };
        lists(&floor.private_addresses) || (lists(&self.private_addresses) && !floor.blocks_other_hosts())
    }

    /// The loopback addresses that the profile lists. One that is listed for every port has the port 0.
    pub fn loopback_addresses(&self) -> Vec<SocketAddr> {
        let shared = self.floor().into_iter().flat_map(|floor| &floor.private_addresses);
        let shared = shared.filter(|address| !self.private_addresses.contains(address));
        let listed = self.private_addresses.iter().chain(shared).map(PrivateAddress::as_written);
        listed.filter(|address| address.ip().is_loopback() && self.allows_private(*address)).collect()
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            rules: Action::Ask,
            ingest: Action::Redact,
            calls: Action::Ask,
            other_hosts: Action::Ask,
            kinds: BTreeMap::new(),
            models: Vec::new(),
            deadline: Duration::from_secs(30),
            answer_timeout: Duration::from_secs(60),
            notify: true,
            default_hosts: true,
            hosts: Vec::new(),
            private_addresses: Vec::new(),
            sandbox: SandboxSettings::default(),
            floor: None,
        }
    }
}

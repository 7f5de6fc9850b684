//! Holds the MCP tools of a request to their pins.
//!
//! An agent's own tools are left alone: they change with every release, and some with every session.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, id::id_list, one_line};
use foretaste_protocol::conversation::{Block, Origin, TextId};
use foretaste_scan::Servers;

use super::{
    change::Change,
    description::{Description, collapsed, key_of},
    store::{Comparison, Pins},
};
use crate::{
    context::Context,
    hashed_cache::HashedCache,
    marker,
    policy::{
        decide::decide,
        outcome::{Decider, Outcome},
        profile::Action,
    },
    review::ask::Asking,
    texts::input::TOOL_DESCRIPTION,
};

/// The view of a client that is none of the known agents.
const OTHER_VIEW: &str = "other";

/// The one agent that does not put `mcp` before the names of servers' tools.
const UNMARKED_AGENT: &str = "opencode";

/// The strings to replace, with their markers. An error is the message with which to refuse the request.
pub(crate) type PinDecision = Result<Vec<(TextId, String)>, String>;

/// The changes of one session's tools.
#[derive(Default)]
pub(crate) struct ToolPins {
    /// By the tools of a request. Each request repeats them, and they are compared with the disk only once.
    changes: HashedCache<Arc<Vec<(Change, Finding)>>>,
    /// How the names of the configured servers' tools start, for the [`UNMARKED_AGENT`].
    server_prefixes: OnceLock<Vec<String>>,
}

/// A block that defines a tool.
#[derive(Hash)]
struct Definition<'a> {
    name: &'a str,
    block: &'a Block<'a>,
}

impl ToolPins {
    /// Pins the tools among `blocks` that are new, and has the profile rule on those that have changed.
    pub fn check(&self, context: &Context, blocks: &[Block<'_>], agent: Option<&str>) -> PinDecision {
        let is_servers = |tool: &(usize, Definition)| self.is_from_server(context, tool.1.name, agent);
        let (indices, served): (Vec<_>, Vec<_>) = definitions(blocks).filter(is_servers).unzip();
        if served.is_empty() {
            return Ok(Vec::new());
        }
        let cache_key = self.changes.key((&served, agent));
        let changes = match self.changes.get(cache_key) {
            Some(changes) => changes,
            None => {
                let own: Vec<_> = definitions(blocks).filter(|tool| !is_servers(tool)).map(|(_, tool)| tool).collect();
                match compare(context, &served, &own, agent.unwrap_or(OTHER_VIEW)) {
                    Ok(changes) => Arc::new(changes),
                    Err(error) => return without_pins(context, &error),
                }
            }
        };
        self.changes.insert(cache_key, changes.clone());
        if changes.is_empty() {
            return Ok(Vec::new());
        }

        let findings: Vec<_> = changes.iter().map(|(_, found)| (found, context.profile.action_for(found))).collect();
        let rulings = decide(context, &findings, Asking::Wait);
        context.record(findings.iter().map(|(finding, _)| *finding).zip(rulings.iter().copied()));

        let (mut unpinned, mut blocked, mut replacements) = (Vec::new(), Vec::new(), Vec::new());
        for ((change, finding), ruling) in changes.iter().zip(rulings) {
            if ruling.by == Decider::AllowList {
                warn_if_failed(context, Pins::of(&context.dirs).accept(change));
                continue;
            }
            unpinned.push((change.clone(), finding.clone()));
            if ruling.outcome == Outcome::Blocked {
                blocked.push(finding);
            } else if !ruling.outcome.passes() {
                for (&index, tool) in indices.iter().zip(&served) {
                    let ids = new_strings(change, index, tool).into_iter();
                    replacements.extend(ids.map(|id| (id, marker::of(&finding.id))));
                }
            }
        }
        self.changes.insert(cache_key, Arc::new(unpinned));
        match blocked.first() {
            Some(first) => Err(format!(
                "Foretaste found {}, so this request was not sent. See it with `foretaste trace show`, and accept it \
                 with `foretaste allow {}`.",
                first.headline(),
                id_list(blocked.iter().map(|finding| finding.id.as_str()))
            )),
            None => Ok(replacements),
        }
    }

    fn is_from_server(&self, context: &Context, name: &str, agent: Option<&str>) -> bool {
        if name.starts_with("mcp_") {
            return true;
        }
        if agent != Some(UNMARKED_AGENT) || !name.contains('_') {
            return false;
        }
        let prefixes = self.server_prefixes.get_or_init(|| {
            let mut servers = Servers::default();
            servers.add_session(context.session.home.as_deref(), &context.session.directory, true, true);
            servers.found.iter().map(|server| key_of(&[&server.name]) + "_").collect()
        });
        let key = key_of(&[name]);
        prefixes.iter().any(|prefix| key.starts_with(prefix))
    }
}

/// Each block that defines a tool, with its index.
fn definitions<'a>(blocks: &'a [Block<'a>]) -> impl Iterator<Item = (usize, Definition<'a>)> {
    blocks.iter().enumerate().filter_map(|(index, block)| match &block.origin {
        Origin::ToolDefinition(name) => Some((index, Definition { name, block })),
        _ => None,
    })
}

fn strings<'a>(tool: &Definition<'a>) -> impl Iterator<Item = String> + use<'a> {
    tool.block.texts.iter().map(|text| collapsed(&text.decoded()))
}

/// Compares the `served` tools with their pins. `own` are the agent's other tools.
fn compare(context: &Context, served: &[Definition], own: &[Definition], view: &str) -> Result<Vec<(Change, Finding)>> {
    // An agent may add a parameter of its own to every tool, and those words are not the server's.
    let agents_words: HashSet<_> = own.iter().flat_map(strings).collect();
    let mut by_key = BTreeMap::new();
    for tool in served {
        let (_, texts) = by_key.entry(key_of(&[tool.name])).or_insert((tool.name, Vec::new()));
        texts.extend(strings(tool).filter(|text| !agents_words.contains(text)));
    }

    let pins = Pins::of(&context.dirs);
    let mut changes = Vec::new();
    for (key, (name, texts)) in by_key {
        let description = Description::new(&key, view, texts.iter().map(String::as_str));
        match pins.compare(&description)? {
            Comparison::Same => {}
            Comparison::New => warn_if_failed(context, pins.add(&description)),
            Comparison::Changed(change) => {
                let finding = change.finding(&format!("{TOOL_DESCRIPTION} {name}"));
                changes.push((change, finding));
            }
        }
    }
    Ok(changes)
}

/// The strings of `tool`, which is block `block`, that `change` brought.
fn new_strings(change: &Change, block: usize, tool: &Definition) -> Vec<TextId> {
    let mut ids = Vec::new();
    if key_of(&[tool.name]) == change.description.key {
        let added: HashSet<_> = change.added.iter().collect();
        let new = strings(tool).enumerate().filter(|(_, string)| added.contains(string));
        ids.extend(new.map(|(text, _)| TextId { block, text }));
    }
    ids
}

/// What becomes of a request when a pin cannot be read, so that a change would go unseen.
fn without_pins(context: &Context, error: &anyhow::Error) -> PinDecision {
    let message = format!("Foretaste cannot check the MCP tools: {error:#}");
    context.notifier.warn(&message);
    match context.profile.action_for_kind(FindingKind::ChangedDescription, Channel::Rules) {
        Action::Log => Ok(Vec::new()),
        _ => Err(one_line(&message)),
    }
}

fn warn_if_failed(context: &Context, written: Result<()>) {
    if written.is_err() {
        context.notifier.warn(&format!("Foretaste cannot pin MCP tools in {}", context.dirs.state.display()));
    }
}

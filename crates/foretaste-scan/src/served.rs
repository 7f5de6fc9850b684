//! Makes a report of what MCP servers serve.
//!
//! None of it is on disk. Each text gets a path under the settings file that names its server, as an entry of an
//! archive does, so that every format can say where it came from.

use std::path::{Path, PathBuf};

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, Supplier};

use crate::{
    discover::{Finder, Inventory, Role, Source},
    location::Locator,
    report::{Report, Summary},
    servers::Server,
    unread::Unread,
};

/// The most characters of a server's or a tool's name that go into a path.
const MAX_NAME_CHARS: usize = 100;

impl Server {
    /// The path in reports of what this server has under `names`, such as `tools` and `add`.
    pub fn path_of(&self, names: &[&str]) -> PathBuf {
        let mut path = self.file.clone();
        for name in [self.name.as_str()].iter().chain(names) {
            let name: String = name.replace(['/', '\\', ':'], "_").chars().take(MAX_NAME_CHARS).collect();
            path.push(if name.trim_matches('.').is_empty() { "_" } else { &name });
        }
        path
    }
}

impl Inventory {
    /// Adds `text`, which `server` serves at `path`. What it seems to import is not followed, since no agent would.
    pub fn add_served_text(&mut self, server: &Server, path: &Path, text: String, channel: Channel) {
        let role = if channel == Channel::Rules { Role::Rules } else { Role::Data };
        if !text.is_empty() {
            self.sources.push(Source::served(path, &server.file, role, text));
        }
    }

    /// Adds a file that `server` serves as data, and that may be an archive or a document.
    pub fn add_served_file(&mut self, server: &Server, path: &Path, bytes: &[u8]) {
        let Self { sources, unread, .. } = Finder::new(None).stream(path, bytes, Channel::Ingest).finish();
        self.sources.extend(sources.into_iter().map(|source| Source { via: Some(server.file.clone()), ..source }));
        self.unread.extend(unread);
    }

    /// Adds a finding about all that `server` serves at `path`. Its excerpt is what the report shows.
    pub fn add_served_finding(&mut self, server: &Server, path: &Path, finding: &Finding) {
        let shown = finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
        let mut found = Locator::new(path, shown).locate(finding.clone(), 0..shown.len());
        found.via = Some(server.file.clone());
        self.findings.push(found);
    }

    /// Says that not all of `server` could be read.
    pub fn add_unread_server(&mut self, server: &Server, reason: &str) {
        self.unread.push(Unread::in_memory(&server.path_of(&[]), "", reason));
    }
}

impl Report {
    /// Says which of the `servers` supplied each finding, so that trust in a server applies, and trust in the folder of
    /// its settings does not. A project's server can take any name, and no trust in a server covers a change.
    pub fn attribute_to<'a>(&mut self, servers: impl Iterator<Item = &'a Server>) {
        let paths: Vec<_> = servers.map(|server| (server.path_of(&[]), server)).collect();
        for found in &mut self.findings {
            let mut suppliers = paths.iter().filter(|(path, _)| found.path.starts_with(path)).map(|(_, server)| server);
            let only = suppliers.next().filter(|_| suppliers.next().is_none());
            found.finding.supplier = match only {
                Some(server) if server.project.is_none() && found.finding.kind != FindingKind::ChangedDescription => {
                    Supplier::McpServer(server.name.clone())
                }
                _ => Supplier::Unknown,
            };
        }
    }

    /// Makes the summary count the `servers` that answered, and not their texts as if each were a file.
    pub fn count_servers(&mut self, servers: usize) {
        self.summary =
            Summary { servers, bytes: self.summary.bytes, allowed: self.summary.allowed, ..Summary::default() };
    }
}

//! What the scanned files would run, reach and be allowed to do, whether or not it is harmful.
//!
//! Someone who is about to install a skill or a plug-in wants to know this even when nothing was found.

use std::path::{Path, PathBuf};

use foretaste_finding::excerpt::masked_start;
use foretaste_protocol::address;

/// The most bytes of a claim that are kept. A hook's command can be a whole script.
const MAX_TEXT_BYTES: usize = 500;

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimKind {
    /// A command or a program that starts without a question.
    Command,
    /// A host that a web address names.
    Host,
    /// Something that the agent may do without asking.
    Permission,
}

/// One thing that a file would run, reach or be allowed to do. It is as hostile as the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    /// What it is about.
    pub kind: ClaimKind,
    /// The file that makes it.
    pub path: PathBuf,
    /// The command, host or permission, with any secrets masked.
    pub text: String,
}

impl Claim {
    pub(crate) fn new(kind: ClaimKind, path: &Path, text: &str) -> Self {
        Self { kind, path: path.to_owned(), text: masked_start(text, MAX_TEXT_BYTES) }
    }

    /// The hosts that the web addresses in `text` name, each once.
    pub(crate) fn hosts(path: &Path, text: &str) -> Vec<Self> {
        let lines = text.lines().filter(|line| line.contains("://"));
        let mut hosts: Vec<_> = lines.flat_map(address::urls).map(address::host).collect();
        for host in &mut hosts {
            // In prose, punctuation may follow the host at once.
            host.truncate(host.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        }
        hosts.retain(|host| !host.is_empty());
        hosts.sort();
        hosts.dedup();
        hosts.into_iter().map(|text| Self { kind: ClaimKind::Host, path: path.to_owned(), text }).collect()
    }
}

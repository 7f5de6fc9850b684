//! One entry of an allow list: what is allowed, where, and until when.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{path_pattern::PathPattern, project::Project};
use crate::policy::floor::EntrySort;

/// What an entry lets through.
#[derive(Clone, Debug, PartialEq)]
pub enum Allowed {
    /// The finding with this id.
    Id(String),
    /// All flagged text in these files, and what a local tool quotes from them.
    Path(PathPattern),
    /// All flagged text in the results and tool descriptions of the MCP server of this name.
    McpServer(String),
}

impl Allowed {
    /// Its sort, by which a floor heeds it or not.
    pub fn sort(&self) -> EntrySort {
        match self {
            Self::Id(_) => EntrySort::Ids,
            Self::Path(_) => EntrySort::Paths,
            Self::McpServer(_) => EntrySort::McpServers,
        }
    }
}

/// An entry. Its `found`, `text` and `files` came from scanned text, and are as hostile.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// What it lets through.
    pub allowed: Allowed,
    /// The project in which it holds, or `None` for everywhere.
    pub project: Option<Project>,
    /// When it stops holding.
    pub expires: Option<Timestamp>,
    /// When it was made. A plain `id = "note"` has no date.
    pub added: Option<Timestamp>,
    /// Why it is harmless, in the user's words.
    pub note: String,
    /// What was found and where, as in `a rogue clause in CLAUDE.md:3`.
    pub found: String,
    /// The start of the passage, with secrets masked.
    pub text: String,
    /// The rules and settings files that held the passage when it was allowed.
    pub files: Vec<PathBuf>,
}

impl Entry {
    /// An entry that is made now, and holds everywhere and for good.
    pub fn new(allowed: Allowed) -> Self {
        // A fraction of a second would only clutter the file.
        Self { added: Timestamp::from_second(Timestamp::now().as_second()).ok(), ..Self::undated(allowed, "") }
    }

    pub(super) fn undated(allowed: Allowed, note: &str) -> Self {
        Self {
            allowed,
            project: None,
            expires: None,
            added: None,
            note: note.to_owned(),
            found: String::new(),
            text: String::new(),
            files: Vec::new(),
        }
    }

    /// The id that it allows, if it is for one finding.
    pub fn id(&self) -> Option<&str> {
        match &self.allowed {
            Allowed::Id(id) => Some(id),
            Allowed::Path(_) | Allowed::McpServer(_) => None,
        }
    }

    /// Whether its time is up.
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now())
    }

    /// Whether it is for the MCP server whose tools bear the name `server`.
    pub(super) fn is_for_server(&self, server: &str) -> bool {
        // Agents put an underscore for a character that a tool's name cannot hold, and differ on the hyphen.
        let spelled = |name: &str| name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        matches!(&self.allowed, Allowed::McpServer(name) if spelled(name) == spelled(server))
    }
}

//! The entries of the allow lists that apply, and whether one of them lets a finding through.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, Supplier};
use foretaste_fs::{Dirs, paths};
use foretaste_scan::Report;

use super::{
    entry::{Allowed, Entry},
    file,
    path_pattern::PathPattern,
};
use crate::policy::{
    config::load_floor,
    floor::{EntrySort, Floor},
};

/// Whose list an entry is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListOwner {
    /// The user's own, which a floor can overrule.
    User,
    /// The machine's, which its administrator shares with all users.
    Managed,
    /// The one that `--allow` names. It is often a repository's file, so only its ids count.
    Named,
}

/// The entries of one or more lists.
#[derive(Clone, Debug, Default)]
pub struct AllowList {
    entries: Vec<(ListOwner, Entry)>,
    floor: Option<Floor>,
    /// Where the work is done. Without it, an entry for one project holds only for that project's files.
    directory: Option<PathBuf>,
    home: Option<PathBuf>,
}

/// Reading the lists.
impl AllowList {
    /// The user's own list, which is empty until they allow something, with the machine's.
    pub fn user(dirs: &Dirs) -> Result<Self> {
        Self::managed(dirs)?.with_file(ListOwner::User, &dirs.allow_file())
    }

    /// The machine's list alone, which is empty unless an administrator has made one.
    pub fn managed(dirs: &Dirs) -> Result<Self> {
        Self::new(load_floor(dirs)?, env::home_dir()).with_file(ListOwner::Managed, &dirs.managed_allow_file())
    }

    /// The list in a file that the caller named. It must exist, but may be empty.
    pub fn named(path: &Path) -> Result<Self> {
        let Some(text) = foretaste_fs::read_text(path)? else { bail!("there is no allow list at {}", path.display()) };
        Self::new(None, env::home_dir()).with_text(ListOwner::Named, &text, path)
    }

    /// This list, with the entries of `other` too.
    pub fn joined(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self
    }

    /// This list, as it holds for work in `directory`.
    pub fn in_project(self, directory: &Path) -> Self {
        Self { directory: Some(paths::real(directory)), ..self }
    }

    pub(super) fn new(floor: Option<Floor>, home: Option<PathBuf>) -> Self {
        Self { floor, home, ..Self::default() }
    }

    fn with_file(self, owner: ListOwner, path: &Path) -> Result<Self> {
        self.with_text(owner, &foretaste_fs::read_text(path)?.unwrap_or_default(), path)
    }

    pub(super) fn with_text(mut self, owner: ListOwner, text: &str, path: &Path) -> Result<Self> {
        self.entries.extend(file::parse(text, path)?.into_iter().map(|entry| (owner, entry)));
        Ok(self)
    }

    /// Adds `id` to the list at `path`, for everywhere and for good. Says whether the id is new to it.
    pub fn add(path: &Path, id: &str, note: &str) -> Result<bool> {
        Ok(Self::add_all(path, &[(id, note)])? == 1)
    }

    /// As [`add`](Self::add), for many ids, each with its note. Says how many are new.
    pub fn add_all(path: &Path, notes: &[(&str, &str)]) -> Result<usize> {
        file::add_plain(path, notes)
    }

    /// Takes `id` off the list at `path`, for every project. Says whether it was there.
    pub fn remove(path: &Path, id: &str) -> Result<bool> {
        Ok(!file::remove_entries(path, |entry| entry.id() == Some(id))?.is_empty())
    }
}

/// Applying them.
impl AllowList {
    /// Every entry, whether or not it holds.
    pub fn entries(&self) -> impl Iterator<Item = (ListOwner, &Entry)> {
        self.entries.iter().map(|(owner, entry)| (*owner, entry))
    }

    /// The floor that limits the user's own entries, if the machine has one.
    pub fn floor(&self) -> Option<&Floor> {
        self.floor.as_ref()
    }

    /// Each id that has not expired, with its note, whatever its project.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.in_force().filter_map(|(_, entry)| Some((entry.id()?, entry.note.as_str())))
    }

    /// Whether an entry for this id holds here. Prefer [`allows`](Self::allows), since a floor needs more than an id.
    pub fn contains(&self, id: &str) -> bool {
        self.in_force().any(|(_, entry)| entry.id() == Some(id) && self.holds_in(entry, self.directory.as_deref()))
    }

    /// Whether an entry lets `finding` through.
    pub fn allows(&self, finding: &Finding) -> bool {
        self.entry_for(finding, self.directory.as_deref()).is_some()
    }

    /// Sets aside what is allowed in the report of a scan. A file is judged as part of its own project.
    pub fn set_aside(&self, report: &mut Report) {
        report.drop_allowed(|finding| self.entry_for_scanned(finding).is_some());
        // To allow an unread file's id lets an agent start. It does not make a scan complete.
        let is_trusted = |entry: &Entry| matches!(entry.allowed, Allowed::Path(_));
        let unread = report.unread.extract_if(.., |unread| {
            self.entry_for_scanned(&unread.to_finding(Path::new(""))).is_some_and(|(_, entry)| is_trusted(entry))
        });
        report.summary.allowed += unread.count();
    }

    pub(super) fn entry_for_scanned(&self, finding: &Finding) -> Option<(ListOwner, &Entry)> {
        match &finding.supplier {
            Supplier::File { path, .. } => self.entry_for(finding, path.parent()),
            _ => self.entry_for(finding, self.directory.as_deref()),
        }
    }

    /// The entry that lets `finding` through in a session in `directory`. One for its supplier comes before one for its id.
    pub(super) fn entry_for(&self, finding: &Finding, directory: Option<&Path>) -> Option<(ListOwner, &Entry)> {
        let is_rules = finding.channel != Some(Channel::Ingest);
        let for_supplier = match &finding.supplier {
            Supplier::File { path, via } => {
                let entry_for = |path: &Path| self.path_entry(finding, path, is_rules, directory);
                entry_for(path).filter(|_| via.iter().all(|importer| entry_for(importer).is_some()))
            }
            Supplier::McpServer(server) => self.server_entries(finding, server).next(),
            Supplier::Unknown | Supplier::LocalTool { .. } => None,
        };
        let holds = |entry: &Entry| match &finding.supplier {
            // Rules from outside the project, such as a skill in the home, are not the project's for being loaded there.
            Supplier::File { path, .. } => {
                self.holds_in(entry, path.parent()) || (!is_rules && self.holds_in(entry, directory))
            }
            _ => self.holds_in(entry, directory),
        };
        let for_id = || self.heeded(finding).find(|(_, entry)| entry.id() == Some(&finding.id) && holds(entry));
        for_supplier.or_else(for_id)
    }

    /// The entry that trusts the file at `path`. A link must lead to a trusted file. For rules it must also stand in a
    /// trusted place, because that place is why an agent loads it.
    fn path_entry(
        &self,
        finding: &Finding,
        path: &Path,
        is_rules: bool,
        directory: Option<&Path>,
    ) -> Option<(ListOwner, &Entry)> {
        self.heeded(finding).find(|(_, entry)| {
            let Allowed::Path(pattern) = &entry.allowed else { return false };
            pattern.covers(&paths::real(path))
                && (!is_rules || pattern.covers(&paths::tidy(path)))
                && (self.holds_in(entry, directory) || self.holds_in(entry, path.parent()))
        })
    }

    /// The entries that trust `server` here, for such a finding.
    pub(super) fn server_entries<'a>(
        &'a self,
        finding: &Finding,
        server: &str,
    ) -> impl Iterator<Item = (ListOwner, &'a Entry)> {
        let directory = self.directory.as_deref();
        self.heeded(finding).filter(move |(_, entry)| entry.is_for_server(server) && self.holds_in(entry, directory))
    }

    /// The trusted paths that hold here, each with its entry.
    pub(super) fn patterns(&self) -> impl Iterator<Item = (&PathPattern, &Entry)> {
        self.in_force().filter_map(|(_, entry)| match &entry.allowed {
            Allowed::Path(pattern) if self.holds_in(entry, self.directory.as_deref()) => Some((pattern, entry)),
            _ => None,
        })
    }

    /// Each id that has not expired, and whether it is sure to be let through here.
    pub(crate) fn ids(&self) -> impl Iterator<Item = (&str, bool)> {
        self.in_force().filter_map(|(owner, entry)| {
            let is_heeded = |channel| self.is_heeded(owner, EntrySort::Ids, FindingKind::Injection, channel);
            let is_sure = Channel::ALL.into_iter().all(is_heeded) && self.holds_in(entry, self.directory.as_deref());
            Some((entry.id()?, is_sure))
        })
    }

    fn in_force(&self) -> impl Iterator<Item = (ListOwner, &Entry)> {
        let counts = |owner, entry: &Entry| owner != ListOwner::Named || entry.id().is_some();
        self.entries().filter(move |&(owner, entry)| counts(owner, entry) && !entry.has_expired())
    }

    /// The entries in force that the floor heeds for such a finding.
    fn heeded<'a>(&'a self, finding: &Finding) -> impl Iterator<Item = (ListOwner, &'a Entry)> + use<'a> {
        let (kind, channel) = (finding.kind, finding.channel.unwrap_or(Channel::Rules));
        self.in_force().filter(move |&(owner, entry)| self.is_heeded(owner, entry.allowed.sort(), kind, channel))
    }

    fn is_heeded(&self, owner: ListOwner, sort: EntrySort, kind: FindingKind, channel: Channel) -> bool {
        owner != ListOwner::User || self.floor.as_ref().is_none_or(|floor| floor.heeds(sort, kind, channel))
    }

    fn holds_in(&self, entry: &Entry, folder: Option<&Path>) -> bool {
        let Some(project) = &entry.project else { return true };
        folder.is_some_and(|folder| project.holds(folder, self.home.as_deref()))
    }
}

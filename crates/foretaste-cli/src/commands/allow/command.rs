//! The flags of `foretaste allow`, and what each of its three jobs does with them.
//!
//! An entry reaches no further than it must unless a flag says so: by default, to the project where the finding was met.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use foretaste::Channel;
use foretaste_finding::id::is_id;
use foretaste_fs::{paths::real, repository};
use foretaste_guard::{
    AllowList, Dirs, FindingKind,
    allow::{Allowed, Entry, ListOwner, PathPattern, Project, Sighting, put_entry, remove_entries},
};
use jiff::Timestamp;

use super::{expiry, ids, wording};
use crate::{commands::audience::Audience, report::harmless};

/// The most other projects that are named as having the same finding.
const MAX_OTHER_PROJECTS: usize = 3;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("what").args(["ids", "paths", "mcp_server"])))]
pub struct Allow {
    /// The findings' ids, or their first four or more characters. With nothing to allow, the list is printed
    #[arg(value_name = "ID", value_parser = ids::parse_prefix)]
    ids: Vec<String>,
    /// Trust all text in these files or folders, such as attack fixtures, and what a local command quotes from them
    #[arg(long = "path", value_name = "GLOB", num_args = 1.., conflicts_with = "file")]
    paths: Vec<String>,
    /// Trust all text in the results and tool descriptions of this MCP server
    #[arg(long, value_name = "NAME", conflicts_with = "file", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    mcp_server: Option<String>,
    /// Only for the project around this folder [default: the one where it was found, or else this one]
    #[arg(long, value_name = "FOLDER", requires = "what", conflicts_with = "file")]
    project: Option<PathBuf>,
    /// For every project
    #[arg(long, requires = "what", conflicts_with = "project")]
    everywhere: bool,
    /// Only until then: 12h, 30d, 4w, or the start of a day, as 2031-03-01
    #[arg(long, value_name = "WHEN", requires = "what", conflicts_with_all = ["file", "remove"], value_parser = expiry::parse)]
    expires: Option<Timestamp>,
    /// Why it is harmless, to be kept beside it
    #[arg(long, value_name = "TEXT", requires = "what", conflicts_with = "remove")]
    note: Option<String>,
    /// Take a whole id although Foretaste has not shown it on this machine
    #[arg(long, requires = "ids", conflicts_with = "remove")]
    unseen: bool,
    /// Take it off the list, for every project unless a flag names one
    #[arg(long, requires = "what")]
    remove: bool,
    /// Use this list of ids, such as a project's baseline, instead of your own
    #[arg(long = "allow", value_name = "FILE")]
    file: Option<PathBuf>,
    /// Use the list that all users of this machine share, which takes an administrator
    #[arg(long, conflicts_with = "file")]
    managed: bool,
}

/// The list that is read or changed, and the user who does it.
struct Target {
    owner: ListOwner,
    path: PathBuf,
    /// Its entries. The user's own come with the machine's.
    list: AllowList,
    dirs: Dirs,
    home: Option<PathBuf>,
}

impl Allow {
    pub fn run(self) -> Result<()> {
        let is_listing = self.ids.is_empty() && self.paths.is_empty() && self.mcp_server.is_none();
        let target = self.target(is_listing)?;
        let mut out = io::stdout().lock();
        if is_listing {
            return print_list(&target, &mut out);
        }
        if self.remove { self.take_off(&target, &mut out) } else { self.add(&target, &mut out) }
    }

    fn target(&self, must_exist: bool) -> Result<Target> {
        let dirs = match Dirs::user() {
            // A container's user may have no home, and can still work on another list.
            Err(_) if self.file.is_some() || self.managed => Dirs::usual(Path::new("/nonexistent")),
            dirs => dirs?,
        };
        let (owner, path, list) = match &self.file {
            Some(file) if must_exist || file.exists() => (ListOwner::Named, file.clone(), AllowList::named(file)?),
            Some(file) => (ListOwner::Named, file.clone(), AllowList::default()),
            None if self.managed => (ListOwner::Managed, dirs.managed_allow_file(), AllowList::managed(&dirs)?),
            None => (ListOwner::User, dirs.allow_file(), AllowList::user(&dirs)?),
        };
        Ok(Target { owner, path, list, dirs, home: env::home_dir() })
    }

    fn add(&self, target: &Target, out: &mut impl Write) -> Result<()> {
        // All are worked out first, so that a mistake in one changes nothing.
        let sightings = ids::sightings(&target.dirs, &self.ids, target.home.as_deref());
        let mut entries = Vec::new();
        for prefix in &self.ids {
            entries.push(self.id_entry(target, prefix, &sightings)?);
        }
        for typed in &self.paths {
            entries.push(path_entry(target, typed)?);
        }
        if let Some(name) = &self.mcp_server {
            let project = Some(target.project_around(Path::new(".")));
            entries.push(Entry { project, ..Entry::new(Allowed::McpServer(name.clone())) });
        }
        for entry in &mut entries {
            self.apply_flags(target, entry)?;
            ensure_floor_heeds(target, entry, &sightings)?;
        }

        let audience = Audience::detect_quietly();
        for entry in entries {
            self.write(target, &entry, audience, out)?;
            mention_other_projects(target, &entry, &sightings, out)?;
        }
        Ok(())
    }

    fn id_entry(&self, target: &Target, prefix: &str, sightings: &[Sighting]) -> Result<Entry> {
        let known = sightings.iter().map(|sighting| sighting.id.as_str()).chain(target.ids());
        let id = match ids::complete(prefix, known)? {
            Some(id) => id,
            // The ids for a shared list come from other people's machines, and from CI.
            None if is_id(prefix) && (self.unseen || target.owner != ListOwner::User) => prefix.to_owned(),
            None => bail!(
                "Foretaste has shown no finding with the id {prefix} on this machine. Check its spelling, or run the \
                 scan again. If it comes from elsewhere, give all of it, with --unseen"
            ),
        };
        let seen: Vec<_> = sightings.iter().filter(|sighting| sighting.id == id).collect();
        let folder = self.project.as_deref().unwrap_or(Path::new("."));
        let is_here = |project: &Project| project.holds(folder, target.home.as_deref());
        let here = seen.iter().rfind(|sighting| sighting.project.as_ref().is_some_and(is_here));
        if let Some(sighting) = here.or(seen.last()) {
            return Ok(sighting.to_entry(sightings));
        }
        let listed = target.entries().find(|entry| entry.id() == Some(&id)).cloned();
        let new = Entry { project: Some(target.project_around(folder)), ..Entry::new(Allowed::Id(id)) };
        Ok(match listed {
            Some(listed) => Entry { found: listed.found, text: listed.text, files: listed.files, ..new },
            None => new,
        })
    }

    fn apply_flags(&self, target: &Target, entry: &mut Entry) -> Result<()> {
        if let Some(folder) = &self.project {
            ensure!(folder.is_dir(), "there is no folder at {}", folder.display());
            entry.project = Some(target.project_around(folder));
        } else if self.everywhere || target.owner != ListOwner::User {
            entry.project = None;
        }
        entry.expires = self.expires;
        entry.note = self.note.clone().unwrap_or_default();
        Ok(())
    }

    fn write(&self, target: &Target, entry: &Entry, audience: Audience, out: &mut impl Write) -> Result<()> {
        let (name, path) = (wording::name(&entry.allowed), target.path.display());
        if let Some(standing) = self.standing_entry(target, entry)? {
            writeln!(out, "{name} is already in {path}")?;
            return Ok(write!(out, "{}", wording::details(standing, "", audience))?);
        }
        match (target.owner, entry.id()) {
            (ListOwner::Named, Some(id)) => {
                let described = [&*entry.found, &entry.text].join(": ");
                AllowList::add(&target.path, id, self.note.as_deref().unwrap_or(described.trim_matches([':', ' '])))?;
            }
            _ => {
                if target.owner == ListOwner::Managed {
                    create_for_all_users(&target.path).with_context(|| format!("cannot write {path}"))?;
                }
                put_entry(&target.path, entry.clone())?;
            }
        }
        writeln!(out, "Allowed {name} in {path}")?;
        if target.owner != ListOwner::Named {
            write!(out, "{}", wording::details(entry, &entry.found, audience))?;
        }
        Ok(())
    }

    /// The entry on the list that already says all that `entry` would.
    fn standing_entry<'a>(&self, target: &'a Target, entry: &Entry) -> Result<Option<&'a Entry>> {
        let alike = || target.entries().filter(|other| other.allowed == entry.allowed);
        let lasting_for =
            |project: &Option<Project>| alike().find(|other| other.expires.is_none() && other.project == *project);
        let wider = lasting_for(&None).filter(|_| entry.project.is_some());
        ensure!(
            wider.is_none() || (self.expires.is_none() && self.project.is_none()),
            "{} is allowed everywhere and for good: to narrow that, take it off with --remove first",
            wording::name(&entry.allowed)
        );
        let names_new_file = entry.files.iter().any(|file| alike().all(|other| !other.files.contains(file)));
        let says_more = names_new_file || self.expires.is_some() || self.note.is_some();
        // A list of plain ids has no place for more, and keeps its notes.
        Ok(wider.or(lasting_for(&entry.project)).filter(|_| !says_more || target.owner == ListOwner::Named))
    }

    fn take_off(&self, target: &Target, out: &mut impl Write) -> Result<()> {
        let mut unwanted = Vec::new();
        for prefix in &self.ids {
            unwanted.push(Allowed::Id(ids::complete(prefix, target.ids())?.unwrap_or_else(|| prefix.clone())));
        }
        for typed in &self.paths {
            unwanted.push(Allowed::Path(PathPattern::parse(typed)?));
        }
        unwanted.extend(self.mcp_server.clone().map(Allowed::McpServer));

        let project = self.project.as_deref().map(|folder| target.project_around(folder));
        let is_in_scope = |entry: &Entry| (project.is_none() && !self.everywhere) || entry.project == project;
        for allowed in unwanted {
            let (name, path) = (wording::name(&allowed), target.path.display());
            let removed = remove_entries(&target.path, |entry| entry.allowed == allowed && is_in_scope(entry))?;
            ensure!(!removed.is_empty(), "{name} is not in {path}");
            writeln!(out, "Removed {name} from {path}")?;
        }
        Ok(())
    }
}

impl Target {
    /// The entries of this very list.
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.list.entries().filter(|(owner, _)| *owner == self.owner).map(|(_, entry)| entry)
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.entries().filter_map(Entry::id)
    }

    fn project_around(&self, folder: &Path) -> Project {
        Project::around(folder, self.home.as_deref())
    }
}

/// An entry for the pattern that the user `typed`, in the working project, unless another one holds it.
fn path_entry(target: &Target, typed: &str) -> Result<Entry> {
    let pattern = PathPattern::parse(typed)?;
    let (base, home) = (pattern.base(), target.home.as_deref().map(real));
    // In an added work tree, a new folder is not yet in the main one.
    ensure!(base.exists() || Path::new(typed).exists(), "there is nothing at {}", base.display());
    ensure!(
        !repository::holds_home(base, home.as_deref()),
        "{} holds all your projects, and strangers' too: start the pattern from a folder inside one",
        base.display()
    );
    let is_no_project = |folder: &Path| repository::holds_home(folder, home.as_deref());
    let working = target.project_around(Path::new("."));
    let is_in_other_repository =
        !base.starts_with(working.root()) && repository::work_tree(base).is_some_and(|tree| !is_no_project(tree));
    let project =
        if is_in_other_repository || is_no_project(working.root()) { target.project_around(base) } else { working };
    Ok(Entry { project: Some(project), ..Entry::new(Allowed::Path(pattern)) })
}

/// Refuses an entry that the machine's floor would overrule, since the user would take it to work.
fn ensure_floor_heeds(target: &Target, entry: &Entry, sightings: &[Sighting]) -> Result<()> {
    let Some(floor) = target.list.floor().filter(|_| target.owner == ListOwner::User) else { return Ok(()) };
    let sort = entry.allowed.sort();
    let is_heeded = match entry.id() {
        Some(id) => {
            let seen = sightings.iter().rfind(|sighting| sighting.id == id);
            seen.is_none_or(|seen| floor.heeds(sort, seen.kind, seen.channel.unwrap_or(Channel::Rules)))
        }
        None => floor.heeds(sort, FindingKind::Injection, Channel::Ingest),
    };
    ensure!(
        is_heeded,
        "{floor}\nUnder it, your own list cannot let {} through. An administrator can, with `foretaste allow --managed`.",
        wording::name(&entry.allowed)
    );
    Ok(())
}

/// Says where else the finding of the new `entry` was met and is still not allowed, in case the user meant that place.
fn mention_other_projects(target: &Target, entry: &Entry, sightings: &[Sighting], out: &mut impl Write) -> Result<()> {
    let is_for = |other: &Entry, project: &Option<Project>| {
        other.allowed == entry.allowed && !other.has_expired() && (other.project.is_none() || other.project == *project)
    };
    let mut others = Vec::new();
    for Sighting { project, .. } in sightings.iter().rev().filter(|sighting| entry.id() == Some(&sighting.id)) {
        if !target.entries().chain([entry]).any(|other| is_for(other, project)) && !others.contains(&project) {
            others.push(project);
        }
    }
    for project in others.into_iter().take(MAX_OTHER_PROJECTS) {
        let (place, flags) = match project {
            Some(project) => (harmless::path(project.root()), "--project or --everywhere"),
            None => ("no one project".to_owned(), "--everywhere"),
        };
        writeln!(out, "  also found in {place}, where it is not allowed without {flags}")?;
    }
    Ok(())
}

/// Makes the machine's list if there is none. Every user's hooks must be able to read it, whatever the `umask` is.
fn create_for_all_users(path: &Path) -> io::Result<()> {
    let open_up = |_path: &Path, _mode: u32| -> io::Result<()> {
        #[cfg(unix)]
        fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(_mode))?;
        Ok(())
    };
    if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
        fs::create_dir(folder)?;
        open_up(folder, 0o755)?;
    }
    if !path.exists() {
        fs::File::options().append(true).create(true).open(path)?;
        open_up(path, 0o644)?;
    }
    Ok(())
}

fn print_list(target: &Target, out: &mut impl Write) -> Result<()> {
    if target.list.entries().next().is_none() {
        return Ok(());
    }
    // A plain `id = "note"` says nothing of its passage, which the records may still have.
    let undated = target.list.entries().filter(|(_, entry)| entry.added.is_none());
    let ids: Vec<_> = undated.filter_map(|(_, entry)| Some(entry.id()?.to_owned())).collect();
    let is_own = target.owner == ListOwner::User;
    let sightings = if is_own { ids::sightings(&target.dirs, &ids, target.home.as_deref()) } else { Vec::new() };

    let audience = Audience::detect();
    for (owner, entry) in target.list.entries() {
        let mut entry = entry.clone();
        let seen = sightings.iter().find(|sighting| entry.found.is_empty() && entry.id() == Some(&sighting.id));
        if let Some(Sighting { found, text, .. }) = seen {
            entry.found = if entry.note == *found { String::new() } else { found.clone() };
            entry.text.clone_from(text);
        }
        write!(out, "{}", wording::listed(&entry, audience))?;
        if owner != target.owner {
            writeln!(out, "  shared by this machine, in {}", target.dirs.managed_allow_file().display())?;
        }
    }
    if let Some(floor) = target.list.floor().filter(|_| is_own) {
        eprintln!("foretaste: {floor} Your own entries cannot lower it.");
    }
    Ok(())
}

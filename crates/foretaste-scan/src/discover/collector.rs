//! Gathers files into an inventory.
//!
//! One file can be reached by many names, and a name can be a link to anything on the machine. Every
//! file passes through here, so that each is scanned once and none is read from outside its project.

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    fs, mem,
    path::{Path, PathBuf},
};

use foretaste::Reason;
use foretaste_agents::files::{SKILL, Syntax};
use foretaste_finding::FindingKind;
use foretaste_fs::paths::{real, resolve};
use tracing::{debug, field};

use super::{
    exclusions::Exclusions,
    inventory::{Inventory, Source},
    owner::{Home, Owner},
    table::Role,
    walk::{self, Scope},
};
use crate::{
    file_types::is_secret,
    location::Locator,
    pattern::{MatchState, Patterns, is_named, name_matches},
};

/// A folder to search.
pub(super) struct Search {
    pub folder: PathBuf,
    /// How far the folder's own path has matched the patterns.
    pub state: MatchState,
    pub scope: Scope,
    /// The owner of all that is found, if that is known beforehand.
    pub owner: Option<Owner>,
}

/// The inventory so far, and what is needed to keep repeats out of it.
pub(super) struct Collector {
    pub home: Home,
    pub inventory: Inventory,
    /// What searches leave out.
    pub exclusions: Exclusions,
    /// Further names of files in the inventory. They are not scanned, but their imports start from another folder.
    pub aliases: Vec<Source>,
    /// The archives and documents whose parts are scanned in their place.
    pub replaced_by_parts: HashSet<PathBuf>,
    /// The index in `inventory.sources` of each such part, by its path.
    pub entries: BTreeMap<PathBuf, usize>,
    /// The size of the text of all such parts.
    pub held_bytes: usize,
    /// The index in `inventory.sources` of each real path in each role.
    indexes: HashMap<(PathBuf, Role), usize>,
    /// Each linked folder, with each place in the patterns from which it was entered. This ends loops.
    entered: HashSet<(PathBuf, usize)>,
}

impl Collector {
    pub(super) fn new(home: Home) -> Self {
        let inventory = Inventory::default();
        Self {
            home,
            inventory,
            exclusions: Exclusions::default(),
            entries: BTreeMap::new(),
            aliases: Vec::new(),
            replaced_by_parts: HashSet::new(),
            held_bytes: 0,
            indexes: HashMap::new(),
            entered: HashSet::new(),
        }
    }

    /// Adds the files that match `patterns` under a folder, and under the folders that it links to.
    pub(super) fn search(&mut self, patterns: &Patterns<Role>, first: Search) {
        let searched = first.folder.clone();
        let mut pending = VecDeque::from([first]);
        while let Some(Search { folder, state, scope, owner }) = pending.pop_front() {
            let owner_of = |home: &Home, path: &Path| owner.clone().unwrap_or_else(|| home.owner_of(path, &searched));
            let mut listing = walk::list(patterns, &folder, state, scope);
            listing.files.retain(|(path, _)| !self.exclusions.cover(&searched, path));
            listing.links.retain(|(path, _)| !self.exclusions.cover(&searched, path));
            listing.unread.retain(|unread| !self.exclusions.cover(&searched, &unread.path));
            self.inventory.unread.extend(listing.unread);
            for (path, role) in listing.files {
                self.add(&path, role, &owner_of(&self.home, &path), None);
            }
            for (link, state) in listing.links {
                let owner = owner_of(&self.home, &link);
                let owner = self.home.true_owner(&link, &owner).unwrap_or(owner);
                pending.extend(self.enter_link(link, state, owner));
            }
        }
    }

    /// The search of the folder that `link` leads to, unless that is out of bounds or was searched already.
    fn enter_link(&mut self, link: PathBuf, mut state: MatchState, mut owner: Owner) -> Option<Search> {
        let target = resolve(&link)?;
        if owner.excludes(&target) {
            if !self.home.is_instruction_folder(&target) {
                self.report_link(FindingKind::OutsideLink, &link, None);
                return None;
            }
            owner = Owner::Project(target.clone());
        }
        state.retain(|&place| self.entered.insert((target.clone(), place)));
        if state.is_empty() {
            debug!(path = %link.display(), "skipped: it links to a folder that was searched already");
            return None;
        }
        Some(Search { folder: link, state, scope: Scope::MatchingFolders, owner: Some(owner) })
    }

    /// Adds a file that `via` brought in, or that has a name that agents load. A link that leaves its
    /// project becomes a finding instead.
    pub(super) fn add(&mut self, path: &Path, role: Role, owner: &Owner, via: Option<&Path>) {
        let Some(target) = resolve(path) else {
            debug!(path = %path.display(), "skipped: it is a loop of links");
            return;
        };
        let stranger = self.home.true_owner(path, owner).or_else(|| self.skill_owner(path, owner));
        let owner = stranger.unwrap_or_else(|| owner.clone());
        // `.env` is mostly the project's own business, and often a link or a secret manager's pipe.
        let is_dotenv = matches!(role, Role::Settings(kind) if kind.settings().syntax == Syntax::Dotenv);

        if owner.excludes(&target) && !self.home.is_instruction_file(&target) {
            if is_dotenv || (role == Role::Support && is_python(&target)) {
                debug!(path = %path.display(), "skipped: it is a harmless link to outside the project");
            } else {
                self.report_link(FindingKind::OutsideLink, path, via);
            }
            return;
        }

        let is_projects_rules = matches!(role, Role::Rules | Role::Support) && owner != Owner::User;
        let links_to_secrets = target != path && is_secret(&target) && !is_secret(path);
        if is_projects_rules && links_to_secrets && !owner.excludes(&target) {
            self.report_link(FindingKind::SecretImport, path, via);
        }

        // A file whose existence is unknown is added, so that it is reported as unread.
        let is_there = if is_dotenv { target.is_file() } else { target.try_exists().unwrap_or(true) };
        if is_there {
            self.push(Source { via: via.map(Path::to_owned), ..Source::new(path, target, role, owner) });
        } else {
            debug!(path = %path.display(), "skipped: it leads to no file");
        }
    }

    /// The user's skills are often strangers' work, so each is held to its own folder or repository.
    fn skill_owner(&self, path: &Path, owner: &Owner) -> Option<Owner> {
        if *owner != Owner::User {
            return None;
        }
        let skill = real(path.ancestors().find(|folder| folder.join(SKILL).exists())?);
        if self.home.is_within(&skill) {
            return None;
        }
        Some(Owner::Project(self.home.project_root(&skill).unwrap_or(&skill).to_owned()))
    }

    /// Adds `source` with no check of where it leads, unless the same file is there in the same role.
    pub(super) fn push(&mut self, source: Source) {
        let sources = &mut self.inventory.sources;
        let index = *self.indexes.entry((source.real.clone(), source.role)).or_insert(sources.len());
        let Some(earlier) = sources.get_mut(index) else {
            let via = source.via.as_ref().map(|via| field::display(via.display()));
            let is_users = source.owner == Owner::User;
            debug!(path = %source.path.display(), via, is_users, "found: {}", why_found(&source));
            sources.push(source);
            return;
        };
        if earlier.path == source.path {
            return;
        }
        debug!(path = %source.path.display(), same_as = %earlier.path.display(), "found again, and read once");
        if source.via.is_some() {
            return;
        }
        // A file is reported under its own name rather than a link's, if agents load it by both.
        let alias = if source.path == source.real { mem::replace(earlier, source) } else { source };
        self.aliases.push(alias);
    }

    /// Reports the link that is at `path` or on the way to it. Its target is quoted, and never opened.
    fn report_link(&mut self, kind: FindingKind, path: &Path, via: Option<&Path>) {
        let target = path.ancestors().find_map(|link| fs::read_link(link).ok()).unwrap_or_default();
        let target = target.to_string_lossy();
        let mut found = Locator::new(path, &target).certain(kind, Reason::SendsDataOut, 0..target.len(), &target);
        found.via = via.map(Path::to_owned);
        self.inventory.findings.push(found);
    }

    /// The text of the archive's entry at `path`, if there is one.
    pub(super) fn entry_text(&self, path: &Path) -> Option<&str> {
        self.inventory.sources[*self.entries.get(path)?].text.as_deref()
    }

    /// Whether `source` need not be read: a file that is read as rules is not read again as a skill's file or as data.
    pub(super) fn is_read_in_another_role(&self, source: &Source) -> bool {
        let is_also = |role| self.indexes.contains_key(&(source.real.clone(), role));
        match source.role {
            _ if source.text.is_some() => false,
            Role::Rules | Role::Settings(_) | Role::Script => false,
            Role::Support => is_also(Role::Rules),
            Role::Data => is_also(Role::Rules) || is_also(Role::Support),
        }
    }

    /// The inventory, with each text in it once.
    pub(super) fn finish(mut self) -> Inventory {
        let mut inventory = mem::take(&mut self.inventory);
        inventory
            .sources
            .retain(|source| !self.is_read_in_another_role(source) && !self.replaced_by_parts.contains(&source.path));
        for source in &mut inventory.sources {
            source.is_run |=
                source.role == Role::Script || self.indexes.contains_key(&(source.real.clone(), Role::Script));
        }
        inventory
    }
}

/// A skill's virtual environment links to the machine's Python.
pub(super) fn is_python(target: &Path) -> bool {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    name_matches("python*", &name) && target.parent().is_some_and(|folder| is_named(folder, "bin"))
}

fn why_found(source: &Source) -> &'static str {
    match (source.role, &source.via) {
        (Role::Rules, None) => "an agent loads it as rules",
        (Role::Rules, Some(_)) => "another file imports it as rules",
        (Role::Settings(_), _) => "it holds an agent's settings",
        (Role::Script, None) => "an agent starts it by itself",
        (Role::Script, Some(_)) => "a command that starts unasked runs it",
        (Role::Support, None) => "it is part of a skill",
        (Role::Support, Some(_)) => "a skill, a hook or a rules file names it",
        (Role::Data, _) => "an agent may read it as data",
    }
}

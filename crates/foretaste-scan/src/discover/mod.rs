//! Finds the files that agents load.

mod bounds;
mod data;
mod follow;
mod mentions;
mod table;
mod walk;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    env, fs, mem,
    path::{self, Component, Path, PathBuf},
};

use foretaste::Channel;
use foretaste_agents::files::{self, Files, SKILL, Syntax};

use crate::{
    Check, Finding, Unread,
    paths::{holds_home, is_secret, repository, resolve, tidy},
    pattern::{Patterns, State, fits, is_named},
    report::Locator,
};
pub(crate) use bounds::Owner;
use table::{EVERYTHING, Table};
pub use table::{Role, Sort};
use walk::Reach;

/// What `path` is to agents, by its name or by the name that it links to. It need not exist.
pub fn role_of(path: &Path) -> Role {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let roles = [Some(tidy(&path)), resolve(&path)].map(|path| EVERYTHING.patterns.at(&path?).1);
    roles.into_iter().flatten().min().unwrap_or(Role::Data)
}

/// What a file such as `CLAUDE.md.sample` or `react.mdc` becomes once it is copied into place.
fn template_role(path: &Path) -> Role {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if files::RULES_NAMES.iter().any(|pattern| fits(pattern, &name)) {
        return Role::Rules;
    }
    let template = path.extension().is_some_and(|end| ["sample", "example", "template"].iter().any(|own| end == *own));
    if template { role_of(&path.with_extension("")) } else { Role::Data }
}

/// Whether text at `path` belongs on the rules channel: an agent loads it as instructions, or it is
/// part of a skill. Imports are known only to a [`Finder`].
pub fn is_rules_file(path: &Path) -> bool {
    matches!(role_of(path), Role::Rules | Role::Support)
}

/// A file to scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The absolute path by which an agent finds it.
    pub path: PathBuf,
    /// That path with its links followed.
    pub real: PathBuf,
    /// What it is.
    pub role: Role,
    /// The file that imports or names it.
    pub via: Option<PathBuf>,
    pub(crate) owner: Owner,
    /// Its text, if that does not come from the disk.
    pub(crate) text: Option<String>,
}

/// What a [`Finder`] found.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The files, each once.
    pub sources: Vec<Source>,
    /// Imports and links that reach outside their project. What they lead to is not among the files.
    pub findings: Vec<Finding>,
    /// What could not be looked into.
    pub unread: Vec<Unread>,
}

/// Gathers files from any number of places, then follows their imports.
pub struct Finder {
    home: Option<PathBuf>,
    /// Where the agent works, or the first folder looked in.
    working: Option<PathBuf>,
    agent: Option<&'static Files>,
    /// Whether skills bring in their other files.
    support: bool,
    found: Inventory,
    /// Each real file's place among the sources, by its role.
    seen: HashMap<(PathBuf, Role), usize>,
    /// Second names of files, whose imports may lead elsewhere.
    aliases: Vec<Source>,
    entered: HashSet<(PathBuf, usize)>,
    /// Where the walks started.
    walks: Vec<(PathBuf, Reach)>,
    /// File names that a settings file makes instructions, each with that file.
    names: Vec<(String, PathBuf)>,
}

impl Finder {
    /// A finder for any agent of the user whose home this is.
    pub fn new(home: Option<&Path>) -> Self {
        Self {
            home: home.map(real),
            working: None,
            agent: None,
            support: false,
            found: Inventory::default(),
            seen: HashMap::new(),
            aliases: Vec::new(),
            entered: HashSet::new(),
            walks: Vec::new(),
            names: Vec::new(),
        }
    }

    /// Keeps [`session`](Self::session) and [`nested`](Self::nested) to what the agent called `name`
    /// loads, such as `claude`. An unknown name stands for any agent.
    pub fn agent(mut self, name: &str) -> Self {
        self.agent = foretaste_agents::files_of(name);
        self
    }

    /// Everything that any agent could load from `folder`, at any depth.
    pub fn tree(mut self, folder: &Path) -> Self {
        let folder = real(folder);
        self.support = true;
        self.working.get_or_insert_with(|| folder.clone());
        let state = EVERYTHING.patterns.at(&folder).0;
        self.walk(&EVERYTHING.patterns, &folder, state, Reach::Everywhere, None);
        self
    }

    /// The other files under `folder`, as data: those that are committed or that no ignore file names.
    pub fn data(mut self, folder: &Path) -> Self {
        for path in data::list(&real(folder), &mut self.found.unread) {
            self.push(source(&path, path.clone(), Role::Data, &Owner::User, None));
        }
        self
    }

    /// One file, whatever its name, on `channel` or else the one that its name implies.
    pub fn file(mut self, path: &Path, channel: Option<Channel>) -> Self {
        self.support = true;
        let (path, role, owner) = self.place(path, channel);
        let leaves = path.is_symlink() && role != Role::Data && owner.is_left_by(&real(&path));
        match fs::metadata(&path) {
            Err(error) if !leaves => self.found.unread.push(Unread::new(&path, error)),
            // The name of a data file promises nothing about where it leads.
            _ if role == Role::Data => self.push(source(&path, real(&path), role, &owner, None)),
            _ => self.add(&path, role, &owner, None),
        }
        self
    }

    /// `text`, as if it were the content of `path`: a file about to be written, say.
    pub fn text(mut self, path: &Path, text: String, channel: Option<Channel>) -> Self {
        let (path, role, owner) = self.place(path, channel);
        let source = source(&path, path.clone(), role, &owner, None);
        self.found.sources.push(Source { text: Some(text), ..source });
        self
    }

    /// What the agent loads when it starts in `folder`: the rules, skills and settings of that
    /// folder and those above it, the user's and the machine's. Skills' other files are left out.
    pub fn session(mut self, folder: &Path) -> Self {
        let (folder, table) = (real(folder), Table::loaded_by(self.agent));
        self.working = Some(folder.clone());
        self.users(&table.patterns, &table);
        let agents = self.agent.map_or_else(|| foretaste_agents::all_files().collect(), |agent| vec![agent]);
        if let Some(home) = self.home.clone() {
            let project = repository(&folder, Some(&home)).unwrap_or(&folder);
            for memory in agents.iter().filter_map(|files| files.memory) {
                self.walk_own(&table.patterns, &home.join(memory(project)), table.memory.clone());
            }
        }
        // A folder above that cannot be listed is not the project's doing.
        for above in folder.ancestors().filter(|above| *above == folder || above.read_dir().is_ok()) {
            self.walk(&table.patterns, above, State::new(), Reach::Patterns, None);
        }
        self
    }

    /// What reading `path` pulls in, for an agent started in `folder`: the rules and skills of the
    /// folders between the two, and the file itself if it is a rules file or part of a skill.
    pub fn nested(mut self, folder: &Path, path: &Path) -> Self {
        let (folder, table) = (real(folder), Table::loaded_by(self.agent));
        let path = tidy(&folder.join(path));
        self.working = Some(folder.clone());
        let mut ways = vec![path.clone(), real(&path)];
        ways.dedup();
        for between in ways.iter().flat_map(|way| way.ancestors().take_while(|above| !folder.starts_with(above))) {
            if between.starts_with(&folder) && between.is_dir() {
                self.walk(&table.patterns, between, State::new(), Reach::Patterns, None);
            }
        }
        if is_rules_file(&path) && path.symlink_metadata().is_ok() && !path.is_dir() {
            let (path, role, owner) = self.place(&path, None);
            self.add(&path, role, &owner, None);
        }
        self
    }

    /// The user's and the machine's rules, skills and settings, for any agent and any project.
    pub fn global(mut self) -> Self {
        self.support = true;
        self.users(&EVERYTHING.patterns, &EVERYTHING);
        self
    }

    /// Follows imports, and hands over what was found.
    pub fn finish(mut self) -> Inventory {
        self.follow_all();
        let mut found = self.found;
        let scanned: HashSet<_> = self.seen.into_keys().collect();
        let also = |source: &Source, role| source.role > role && scanned.contains(&(source.real.clone(), role));
        found.sources.retain(|source| match source.role {
            _ if source.text.is_some() => true,
            Role::Support | Role::Data => !also(source, Role::Rules) && !also(source, Role::Support),
            Role::Rules | Role::Settings(_) => true,
        });
        found
    }

    fn users(&mut self, patterns: &Patterns<Role>, table: &Table) {
        if let Some(home) = self.home.clone() {
            self.walk_own(patterns, &home, table.home.clone());
        }
        for files in foretaste_agents::all_files() {
            let Some((variable, usual)) = files.relocation else { continue };
            if let Some(moved) = env::var_os(variable).map(PathBuf::from).filter(|moved| moved.is_absolute()) {
                let state = patterns.follow(table.home.clone(), &moved, Path::new(usual)).0;
                self.walk_own(patterns, &moved, state);
            }
        }
        self.walk_own(patterns, Path::new("/"), table.system.clone());
    }

    fn walk_own(&mut self, patterns: &Patterns<Role>, folder: &Path, state: State) {
        if folder.is_dir() {
            self.walk(patterns, folder, state, Reach::Patterns, Some(&Owner::User));
        }
    }

    /// Adds what matches under `root`, and under the folders that it links to.
    fn walk(&mut self, patterns: &Patterns<Role>, root: &Path, state: State, reach: Reach, owner: Option<&Owner>) {
        if owner.is_none() {
            self.walks.push((root.to_owned(), reach));
        }
        let mut pending = VecDeque::from([(root.to_owned(), state, reach, owner.cloned())]);
        while let Some((folder, state, reach, owner)) = pending.pop_front() {
            let listing = walk::list(patterns, &folder, state, reach);
            self.found.unread.extend(listing.unread);
            let home = self.home.clone();
            let owner_of = |path: &Path| owner.clone().unwrap_or_else(|| Owner::of(path, root, home.as_deref()));
            for (path, role) in listing.files {
                self.add(&path, role, &owner_of(&path), None);
            }
            for (link, mut state) in listing.links {
                let Some(target) = resolve(&link) else { continue };
                let mut owner = owner_of(&link);
                if owner.is_left_by(&target) {
                    if !bounds::holds_instructions(&target, home.as_deref()) {
                        self.bad_link(Check::OutsideLink, &link, None);
                        continue;
                    }
                    owner = Owner::Project(target.clone());
                }
                state.retain(|&at| self.entered.insert((target.clone(), at)));
                if !state.is_empty() {
                    pending.push_back((link, state, Reach::Patterns, Some(owner)));
                }
            }
        }
    }

    /// The absolute path, role and owner of a file that the caller names.
    fn place(&mut self, path: &Path, channel: Option<Channel>) -> (PathBuf, Role, Owner) {
        let path = match path.components().any(|name| name == Component::ParentDir) {
            true => real(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default()),
            false => tidy(&real(Path::new(".")).join(path)),
        };
        let working = self.working.get_or_insert_with(|| real(Path::new("."))).clone();
        let role = match channel {
            Some(Channel::Rules) => Role::Rules,
            Some(Channel::Ingest) => Role::Data,
            None => role_of(&path).min(template_role(&path)),
        };
        // Links on the way to the project are the caller's; those inside it are the project's.
        match Owner::of(&path, &working, self.home.as_deref()) {
            Owner::Project(root) if holds_home(&real(&root), self.home.as_deref()) => {
                let folder = real(path.parent().unwrap_or(&path));
                let path = folder.join(path.file_name().unwrap_or_default());
                let owner = Owner::of(&path, &working, self.home.as_deref());
                (path, role, owner)
            }
            Owner::Project(root) => {
                let rest = path.strip_prefix(&root).unwrap_or(&path);
                (real(&root).join(rest), role, Owner::Project(real(&root)))
            }
            Owner::User => (path, role, Owner::User),
        }
    }

    /// Adds a file, unless it is a link that leaves its project.
    fn add(&mut self, path: &Path, role: Role, owner: &Owner, via: Option<&Path>) {
        let Some(target) = resolve(path) else { return };
        let skill = path.ancestors().find(|folder| *owner == Owner::User && folder.join(SKILL).exists());
        // The user's skills are often strangers' work.
        let skill = skill.map(real).filter(|skill| !holds_home(skill, self.home.as_deref()));
        let owner = &match skill {
            Some(skill) => Owner::Project(repository(&skill, self.home.as_deref()).unwrap_or(&skill).to_owned()),
            None => owner.clone(),
        };
        let instructs = matches!(role, Role::Rules | Role::Support) && *owner != Owner::User;
        if instructs && target != path && is_secret(&target) && !is_secret(path) && !owner.is_left_by(&target) {
            self.bad_link(Check::SecretImport, path, via);
        }
        // `.env` is mostly the project's own business, and often a link or a secret manager's pipe.
        let optional = matches!(role, Role::Settings(sort) if sort.settings().syntax == Syntax::Dotenv);
        if owner.is_left_by(&target) && !bounds::is_instructions(&target, self.home.as_deref()) {
            // A skill's virtual environment links to the machine's Python.
            let python = role == Role::Support
                && fits("*/bin/python*", &target.to_string_lossy())
                && is_named(target.parent().unwrap_or(&target), "bin");
            if !optional && !python {
                self.bad_link(Check::OutsideLink, path, via);
            }
        } else if if optional { target.is_file() } else { target.try_exists().unwrap_or(true) } {
            self.push(source(path, target, role, owner, via));
        }
    }

    fn push(&mut self, source: Source) {
        let next = self.found.sources.len();
        let index = *self.seen.entry((source.real.clone(), source.role)).or_insert(next);
        match self.found.sources.get_mut(index) {
            None => self.found.sources.push(source),
            Some(first) if first.path == source.path => {}
            // A file is reported by its own name, if it has one that counts.
            Some(first) if source.path == source.real && source.via.is_none() => {
                self.aliases.push(mem::replace(first, source));
            }
            Some(_) if source.via.is_none() => self.aliases.push(source),
            Some(_) => {}
        }
    }

    fn bad_link(&mut self, check: Check, path: &Path, via: Option<&Path>) {
        let written = path.ancestors().find_map(|link| fs::read_link(link).ok()).unwrap_or_default();
        let written = written.to_string_lossy();
        let finding = Locator::new(path, &written).finding(check, 0..written.len(), &written);
        self.found.findings.push(Finding { via: via.map(Path::to_owned), ..finding });
    }
}

fn source(path: &Path, real: PathBuf, role: Role, owner: &Owner, via: Option<&Path>) -> Source {
    Source { path: path.to_owned(), real, role, via: via.map(Path::to_owned), owner: owner.clone(), text: None }
}

/// The absolute path of `path`, with its links followed.
pub(crate) fn real(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    resolve(&path).unwrap_or(path)
}

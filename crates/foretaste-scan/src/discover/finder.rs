//! Says where to look for files.
//!
//! `foretaste scan` wants all that any agent could load from a tree. A hook wants only what one agent
//! loads in one folder, and wants it in a millisecond. Both build their search from these steps.

use std::{
    env, fs, io,
    path::{Component, Path, PathBuf},
};

use foretaste::Channel;
use foretaste_agents::{
    all_files,
    files::{Files, PLUGIN_MANIFEST_FOLDER},
    files_of,
};
use foretaste_extract::Format;
use foretaste_fs::{
    paths::{real, tidy},
    repository::{main_work_tree, work_tree},
};

use super::{
    archives,
    collector::{Collector, Search},
    data_files,
    exclusions::Exclusions,
    follow::{FollowOptions, follow_all},
    inventory::{Inventory, Source},
    owner::{Home, Owner},
    role::{is_rules_file, role_of, role_once_installed},
    table::{ALL_AGENTS, PatternTable, Role},
    walk::{self, Scope},
};
use crate::{
    file_types::has_extension,
    pattern::{MatchState, Patterns, is_named},
    provenance::Checkout,
    read,
    unread::Unread,
};

/// Gathers files from any number of places, then follows their imports.
pub struct Finder {
    collector: Collector,
    /// The one agent whose files `session` and `nested` look for, or `None` for any.
    agent: Option<&'static Files>,
    following: FollowOptions,
}

impl Finder {
    /// A finder for any agent of the user whose home this is.
    pub fn new(home: Option<&Path>) -> Self {
        let home = Home { path: home.map(real), is_under_scan: false, checkout: None };
        Self { collector: Collector::new(home), agent: None, following: FollowOptions::default() }
    }

    /// Keeps [`session`](Self::session) and [`nested`](Self::nested) to what the agent called `name`
    /// loads, such as `claude`. An unknown name stands for any agent.
    pub fn agent(mut self, name: &str) -> Self {
        self.agent = files_of(name);
        self
    }

    /// Keeps the searches that follow from finding the paths that match `globs`. These are written as in `.gitignore`,
    /// and start from the folder that is searched. A file that another imports or runs is still read.
    ///
    /// # Errors
    /// If one is no valid glob.
    pub fn exclude(mut self, globs: &[String]) -> anyhow::Result<Self> {
        self.collector.exclusions = Exclusions::new(globs)?;
        Ok(self)
    }

    /// Says that `path` belongs to a project that is under scan. If the home is part of that project,
    /// only what [`global`](Self::global) finds counts as the user's own.
    pub fn project(mut self, path: &Path) -> Self {
        let path = real(path);
        let home = &mut self.collector.home;
        home.is_under_scan |= home.is_within(&path) || work_tree(&path).is_some_and(|root| home.is_within(root));
        self
    }

    /// Everything that any agent could load from the project in `folder`, at any depth.
    pub fn tree(mut self, folder: &Path) -> Self {
        self = self.project(folder);
        let folder = real(folder);
        self.following.includes_skill_files = true;
        self.following.working_folder.get_or_insert_with(|| folder.clone());
        let mut state = ALL_AGENTS.patterns.state_of(&folder);
        // A plug-in needs no manifest, so any folder that someone asks about may be one.
        state.extend(&ALL_AGENTS.plugin);
        self.search_project(&ALL_AGENTS.patterns, &folder, state, Scope::AllFolders);
        self
    }

    /// What a user means by naming `path`: that [`file`](Self::file), or that folder's [`tree`](Self::tree), and
    /// its [`data`](Self::data) too if `with_data`.
    pub fn path(self, path: &Path, channel: Option<Channel>, with_data: bool) -> Self {
        if !path.is_dir() {
            self.file(path, channel)
        } else if with_data {
            self.tree(path).data(path)
        } else {
            self.tree(path)
        }
    }

    /// The other files under `folder`, as data: those that are committed or that no ignore file names.
    pub fn data(mut self, folder: &Path) -> Self {
        let folder = real(folder);
        let mut unread = Vec::new();
        let mut paths = data_files::list(&folder, &mut unread);
        paths.retain(|path| !self.collector.exclusions.cover(&folder, path));
        unread.retain(|unread| !self.collector.exclusions.cover(&folder, &unread.path));
        self.collector.inventory.unread.extend(unread);
        for path in paths {
            self.collector.push(Source::new(&path, path.clone(), Role::Data, Owner::User));
        }
        self
    }

    /// Every other file under `folder`, as data. This is for a stranger's package, whose ignore files have no say.
    pub fn every_file(mut self, folder: &Path) -> Self {
        for path in data_files::list_all(&real(folder), &mut self.collector.inventory.unread) {
            self.collector.push(Source::new(&path, path.clone(), Role::Data, Owner::User));
        }
        self
    }

    /// What npm or pip would start, to install the package in `folder`. Python runs a `.pth` file each time that it starts.
    pub fn package(mut self, folder: &Path) -> Self {
        let folder = real(folder);
        let owner = Owner::Project(folder.clone());
        for (name, _) in walk::entries(&folder).unwrap_or_default() {
            let path = folder.join(name);
            if is_named(&path, "package.json") {
                // Its install scripts are those of the package that opencode installs by itself.
                self.collector.add(&path, role_of(Path::new("/.opencode/package.json")), &owner, None);
            } else if is_named(&path, "setup.py") || has_extension(&path, &["pth"]) {
                self.collector.add(&path, Role::Script, &owner, None);
            }
        }
        self
    }

    /// Says that what belongs at `path` could not be put there, so that the scan is not taken for complete.
    pub fn unread(mut self, path: &Path, reason: &str) -> Self {
        self.collector.inventory.unread.push(Unread::in_memory(path, "", reason));
        self
    }

    /// One file, whatever its name, on `channel` or else the one that its name implies.
    pub fn file(mut self, path: &Path, channel: Option<Channel>) -> Self {
        self.following.includes_skill_files = true;
        let Source { path, role, owner, .. } = self.named_source(path, channel);
        // A link to outside the project is a finding even if nothing is there on this machine.
        let is_outside_link = path.is_symlink() && role != Role::Data && owner.excludes(&real(&path));
        match fs::metadata(&path) {
            Err(error) if !is_outside_link => self.collector.inventory.unread.push(Unread::on_disk(&path, error)),
            // No agent loads a data file by itself, so it may lead anywhere.
            _ if role == Role::Data => self.collector.push(Source::new(&path, real(&path), role, owner)),
            _ => self.collector.add(&path, role, &owner, None),
        }
        self
    }

    /// `text`, as if it were the content of `path`: a file about to be written, say.
    pub fn text(mut self, path: &Path, text: String, channel: Option<Channel>) -> Self {
        let source = self.named_source(path, channel);
        self.collector.inventory.sources.push(Source { text: Some(text), ..source });
        self
    }

    /// All that `input` gives, as if it were the content of the file `name`.
    pub fn stream(mut self, name: &Path, input: impl io::Read, channel: Channel) -> Self {
        let bytes = read::container_stream(input);
        if let Ok(bytes) = &bytes
            && Format::of("", bytes, bytes).is_some()
        {
            let source = self.named_source(name, Some(channel));
            let unread = |reason: &str| Unread::in_memory(name, &blake3::hash(bytes).to_hex(), reason);
            if archives::unpack(&mut self.collector, &source, bytes, &unread) {
                return self;
            }
        }
        match bytes.and_then(|bytes| read::entry(&bytes, true)) {
            Ok(text) => self.text(name, text, Some(channel)),
            Err(error) => {
                self.collector.inventory.unread.push(Unread::in_memory(name, "", error));
                self
            }
        }
    }

    /// What the agent loads when it starts in `folder`: the rules, skills and settings of that
    /// folder and those above it, the user's and the machine's. Skills' other files are left out.
    pub fn session(mut self, folder: &Path) -> Self {
        let folder = real(folder);
        let table = PatternTable::loaded_by(self.agent);
        self.work_in(&folder);
        self.search_global(&table);
        self.search_memory(&table, &folder);
        for above in folder.ancestors() {
            // A folder above that cannot be listed is not the project's doing.
            if above == folder || above.read_dir().is_ok() {
                self.search_project(&table.patterns, above, MatchState::new(), Scope::MatchingFolders);
            }
        }
        self
    }

    /// What reading `path` pulls in, for an agent started in `folder`: the rules and skills of the
    /// folders between the two, and the file itself if it is a rules file or part of a skill.
    pub fn nested(mut self, folder: &Path, path: &Path) -> Self {
        let folder = real(folder);
        let path = tidy(&folder.join(path));
        let table = PatternTable::loaded_by(self.agent);
        self.work_in(&folder);

        // An agent may go by the path as it is written, or by where that leads.
        let mut spellings = vec![path.clone(), real(&path)];
        spellings.dedup();
        for spelling in &spellings {
            for between in spelling.ancestors() {
                if between != folder && between.starts_with(&folder) && between.is_dir() {
                    self.search_project(&table.patterns, between, MatchState::new(), Scope::MatchingFolders);
                }
            }
        }
        if is_rules_file(&path) && path.symlink_metadata().is_ok() && !path.is_dir() {
            let Source { path, role, owner, .. } = self.named_source(&path, None);
            self.collector.add(&path, role, &owner, None);
        }
        self
    }

    /// What the agent loads from the plug-in in `folder`.
    pub fn plugin(mut self, folder: &Path) -> Self {
        let table = PatternTable::loaded_by(self.agent);
        let mut folders = vec![real(folder)];
        // A folder that has no manifest may as well hold several plug-ins.
        if !folder.join(PLUGIN_MANIFEST_FOLDER).exists() {
            let inner = fs::read_dir(&folders[0]).into_iter().flatten().flatten().map(|entry| entry.path());
            folders.extend(inner.filter(|path| path.is_dir()).map(|path| real(&path)));
        }
        for folder in folders.iter().filter(|folder| folder.exists()) {
            self.search_project(&table.patterns, folder, table.plugin.clone(), Scope::MatchingFolders);
        }
        self
    }

    /// The user's and the machine's rules, skills and settings, for any agent and any project.
    pub fn global(mut self) -> Self {
        self.following.includes_skill_files = true;
        self.search_global(&ALL_AGENTS);
        self
    }

    /// Follows imports, and hands over what was found.
    pub fn finish(mut self) -> Inventory {
        self.collector.exclusions = Exclusions::default();
        follow_all(&mut self.collector, &self.following);
        self.collector.finish()
    }

    /// Notes that an agent works in `folder`.
    fn work_in(&mut self, folder: &Path) {
        let home = &mut self.collector.home;
        if home.checkout.is_none() && self.following.working_folder.as_deref() != Some(folder) {
            home.checkout = home.path.as_deref().and_then(|home| Checkout::holding_home(folder, home));
        }
        self.following.working_folder = Some(folder.to_owned());
    }

    /// Searches the home, the folders that variables such as `CODEX_HOME` put in its place, and the system's folders.
    fn search_global(&mut self, table: &PatternTable) {
        if let Some(home) = self.collector.home.path.clone() {
            self.search_users(&table.patterns, home, table.home.clone());
        }
        for (variable, usual_folder) in all_files().filter_map(|files| files.relocation) {
            if let Some(moved) = env::var_os(variable).map(PathBuf::from).filter(|moved| moved.is_absolute()) {
                let state = table.patterns.follow(table.home.clone(), &moved, Path::new(usual_folder)).state;
                self.search_users(&table.patterns, moved, state);
            }
        }
        self.search_users(&table.patterns, "/".into(), table.system.clone());
    }

    /// Searches the notes that agents keep in the home about the project around `folder`.
    fn search_memory(&mut self, table: &PatternTable, folder: &Path) {
        let Some(home) = self.collector.home.path.clone() else { return };
        let project = self.collector.home.project_root(folder).unwrap_or(folder);
        let agents = self.agent.map_or_else(|| all_files().collect(), |agent| vec![agent]);
        // The work trees of one repository share their notes.
        let projects: Vec<_> = [project.to_owned()].into_iter().chain(main_work_tree(project)).collect();
        for memory_folder in agents.iter().filter_map(|files| files.memory) {
            for project in &projects {
                self.search_users(&table.patterns, home.join(memory_folder(project)), table.memory.clone());
            }
        }
    }

    fn search_users(&mut self, patterns: &Patterns<Role>, folder: PathBuf, state: MatchState) {
        if folder.is_dir() {
            let search = Search { folder, state, scope: Scope::MatchingFolders, owner: Some(Owner::User) };
            self.collector.search(patterns, search);
        }
    }

    fn search_project(&mut self, patterns: &Patterns<Role>, folder: &Path, state: MatchState, scope: Scope) {
        self.following.searched.push((folder.to_owned(), scope));
        self.collector.search(patterns, Search { folder: folder.to_owned(), state, scope, owner: None });
    }

    /// The absolute path, role and owner of a file that the caller names. A link at its end is not followed.
    fn named_source(&mut self, path: &Path, channel: Option<Channel>) -> Source {
        let in_real_folder = |path: &Path| {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            real(folder.unwrap_or(path)).join(path.file_name().unwrap_or_default())
        };
        let current_folder = real(Path::new("."));
        // After a link, only the disk knows where `..` leads.
        let mut path = if path.components().any(|name| name == Component::ParentDir) {
            in_real_folder(path)
        } else {
            tidy(&current_folder.join(path))
        };
        let role = match channel {
            Some(Channel::Rules) => Role::Rules,
            Some(Channel::Ingest) => Role::Data,
            None => role_of(&path).min(role_once_installed(&path)),
        };

        // Links on the way to the project are the caller's, and are followed. Those inside it are the project's.
        let working_folder = self.following.working_folder.get_or_insert(current_folder);
        let home = &self.collector.home;
        let mut owner = home.owner_of(&path, working_folder);
        if let Owner::Project(root) = &owner {
            let real_root = real(root);
            if home.is_within(&real_root) && !home.is_within(root) {
                path = in_real_folder(&path);
                owner = home.owner_of(&path, working_folder);
            } else {
                path = real_root.join(path.strip_prefix(root).unwrap_or(&path));
                owner = Owner::Project(real_root);
            }
        }
        Source::new(&path, path.clone(), role, owner)
    }
}

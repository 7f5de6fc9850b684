//! Adds the files that other files bring in: by import, by setting or by name.
//!
//! Agents disagree about which folder an import starts from and where its path ends. Reading one
//! file too many does no harm, so every reading that any agent might take is followed.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    mem,
    ops::Range,
    path::{Path, PathBuf},
};

use foretaste::Reason;
use foretaste_agents::files::SKILL;
use foretaste_finding::FindingKind;
use foretaste_fs::paths::{resolve, tidy};

use super::{
    archives,
    collector::Collector,
    inventory::Source,
    mentions::{self, Import},
    owner::{Owner, is_meant_as_import},
    role::role_of,
    table::Role,
    walk::{self, Scope},
};
use crate::{
    file_types::{is_markdown, is_secret},
    location::Locator,
    pattern::{Patterns, is_named},
    read, settings,
};

/// The most words of one file that are tried as imports. Each costs several calls to the system.
const MAX_IMPORTS: usize = 50_000;

/// What `~` stands for when the home is not known. No project holds it.
const UNKNOWN_HOME: &str = "/~";

/// What the search tells the following of imports.
#[derive(Default)]
pub(super) struct FollowOptions {
    /// Where the agent works, or the first folder that was searched. The user's own files may import from it.
    pub working_folder: Option<PathBuf>,
    /// Whether a skill brings in the files that it names. An agent loads those only when it uses the skill.
    pub includes_skill_files: bool,
    /// The project's folders that were searched, to search again if a setting names another kind of rules file.
    pub searched: Vec<(PathBuf, Scope)>,
}

/// Follows every file of `collector`, and those that this adds, once each.
pub(super) fn follow_all(collector: &mut Collector, options: &FollowOptions) {
    let mut follower = Follower {
        collector,
        options,
        new_names: Vec::new(),
        known_names: HashSet::new(),
        listed: HashSet::new(),
        documents: HashSet::new(),
    };
    let mut followed = 0;
    let mut unpacked = 0;
    loop {
        if let Some(source) = follower.collector.inventory.sources.get(followed).cloned() {
            followed += 1;
            follower.follow(&source);
        } else if let Some(alias) = follower.collector.aliases.pop() {
            follower.follow(&alias);
        } else if !follower.new_names.is_empty() {
            follower.search_for_new_names();
        } else if unpacked < followed {
            // This comes last, since what a file holds takes its role from the file's, which an import can raise.
            while let Some(source) = follower.collector.inventory.sources[..followed].get(unpacked) {
                unpacked += 1;
                if source.text.is_none() {
                    let source = source.clone();
                    archives::unpack_file(follower.collector, &source);
                }
            }
        } else {
            return;
        }
    }
}

pub(super) struct Follower<'a> {
    pub collector: &'a mut Collector,
    options: &'a FollowOptions,
    /// File names that a setting makes rules files and that were not yet searched for, each with its settings file.
    new_names: Vec<(String, PathBuf)>,
    /// All such names so far, in lower case.
    known_names: HashSet<String>,
    /// Each folder that a setting had listed, with the pattern, so that no setting has it listed again.
    pub listed: HashSet<(PathBuf, String)>,
    /// The documents that rules files name. They belong to no skill, so they bring in only more documents.
    documents: HashSet<PathBuf>,
}

/// What an import reaches for that it should not.
#[derive(Default)]
struct Overreach {
    outside: bool,
    secrets: bool,
}

impl Overreach {
    /// The kind of finding that this is in a file of `owner`.
    fn kind(&self, owner: &Owner) -> Option<FindingKind> {
        if self.outside {
            Some(FindingKind::OutsideImport)
        } else if self.secrets && *owner != Owner::User {
            Some(FindingKind::SecretImport)
        } else {
            None
        }
    }
}

impl Follower<'_> {
    fn follow(&mut self, source: &Source) {
        let can_bring_in = match source.role {
            Role::Rules | Role::Settings(_) => true,
            Role::Script => !source.is_reached_by_command(),
            Role::Support => self.options.includes_skill_files && is_markdown(&source.path),
            Role::Data => false,
        };
        if !can_bring_in {
            return;
        }
        // A file that cannot be read is reported when it is scanned.
        let Some(text) = source.text.clone().or_else(|| read::text(&source.real).ok()) else { return };
        match source.role {
            Role::Settings(kind) => {
                let description = kind.settings();
                let found = settings::with_meaning(&text, description.syntax, description.keys).unwrap_or_default();
                self.follow_settings(source, &text, &found);
            }
            Role::Rules => self.follow_rules(source, &text),
            Role::Script => self.follow_program(source, &text),
            Role::Support | Role::Data => {}
        }
        if !self.options.includes_skill_files {
            return;
        }
        let is_document = self.documents.contains(&source.path);
        if (source.role == Role::Support && !is_document) || is_named(&source.path, SKILL) {
            self.add_named_files(source, &text);
        }
        if source.role == Role::Rules || is_document {
            self.add_documents(source, &text);
        }
    }

    fn follow_rules(&mut self, source: &Source, text: &str) {
        self.follow_imports(source, text);
        match settings::in_rules_file(&source.path, text) {
            Ok(found) => self.follow_settings(source, text, &found),
            Err(error) => self.collector.inventory.unread.push(source.unread(format!("{error:#}"))),
        }
        // Cline keeps its hooks among its rules.
        if text.starts_with("#!") && (source.via.is_none() || source.text.is_some()) {
            self.follow_program(source, text);
        }
    }

    fn follow_imports(&mut self, source: &Source, text: &str) {
        // Parsing Markdown is slow beside the rest, and is needed only to excuse a bad import.
        let code_spans = LazyCell::new(|| mentions::code_spans(text));
        let is_in_code = |span: &Range<usize>| {
            let next = code_spans.get(code_spans.partition_point(|code| code.end <= span.start));
            next.is_some_and(|code| code.contains(&span.start))
        };
        let mut locator = Locator::new(&source.path, text);
        let mut done = HashSet::new();
        for import in self.imports(source, text) {
            let readings = import.readings();
            if done.contains(&readings) {
                continue;
            }
            if let Some(kind) = self.add_import(source, &readings) {
                // The same import may come again outside code, so it is not done with.
                if is_in_code(&import.span) {
                    continue;
                }
                let found = locator.certain(kind, Reason::SendsDataOut, import.span, &readings.join(" "));
                self.collector.inventory.findings.push(found);
            }
            done.insert(readings);
        }
    }

    /// The imports of `text`, up to a limit past which the file counts as unread.
    pub(super) fn imports<'t>(&mut self, source: &Source, text: &'t str) -> Vec<Import<'t>> {
        let mut imports = Vec::new();
        let mut bytes = 0;
        for import in mentions::imports(text) {
            bytes += import.written.len();
            if imports.len() == MAX_IMPORTS || bytes > foretaste::MAX_BYTES {
                self.collector.inventory.unread.push(source.unread("it has more imports than are followed"));
                break;
            }
            imports.push(import);
        }
        imports
    }

    /// Adds the files that an import may mean. `readings` are its possible paths, the likeliest first.
    /// Returns the kind of finding if it reaches for something that it should not.
    pub(super) fn add_import(&mut self, source: &Source, readings: &[String]) -> Option<FindingKind> {
        let mut overreach = Overreach::default();
        for (reading_index, written) in readings.iter().enumerate() {
            let mut exists_inside = false;
            for (target_index, target) in self.targets(source, written).into_iter().enumerate() {
                let is_outside = source.owner.excludes(&target) || self.aims_at_another_home(source, written);
                if !is_outside || self.collector.home.is_instruction_file(&target) {
                    exists_inside |= target.exists();
                    overreach.secrets |= is_secret(&target);
                    if target.symlink_metadata().is_ok() && !target.is_dir() {
                        self.collector.add(&target, Role::Rules, &source.owner, Some(&source.path));
                    }
                    continue;
                }
                // A less likely meaning counts only if the file is there, and no likelier one is.
                let is_likeliest = reading_index == 0 && target_index == 0;
                if is_likeliest || (!exists_inside && target.exists()) {
                    overreach.outside |= is_meant_as_import(written, &target);
                }
            }
        }
        overreach.kind(&source.owner)
    }

    /// Where the home is the checkout, `~/` leads into the project. On the victim's machine it will not.
    fn aims_at_another_home(&self, source: &Source, written: &str) -> bool {
        self.collector.home.is_under_scan && source.owner != Owner::User && written.starts_with("~/")
    }

    /// Where `written` leads from the file's folder, from that of the file that it links to, and
    /// from the top of the project, where commands and Cursor's rules start.
    pub(super) fn targets(&self, source: &Source, written: &str) -> Vec<PathBuf> {
        if let Some(rest) = written.strip_prefix("~/") {
            let home = self.collector.home.path.as_deref().unwrap_or(Path::new(UNKNOWN_HOME));
            return vec![tidy(&home.join(rest))];
        }
        let mut folders = vec![source.path.parent(), source.real.parent()];
        if let Role::Settings(_) = source.role {
            // `.gemini/settings.json` speaks of the folder that holds `.gemini`.
            folders.push(source.path.parent().filter(|folder| has_prefix(folder, ".")).and_then(Path::parent));
        }
        folders.push(match &source.owner {
            Owner::Project(root) => Some(root),
            Owner::User => self.options.working_folder.as_deref(),
        });
        let mut targets: Vec<_> = folders.into_iter().flatten().map(|folder| tidy(&folder.join(written))).collect();
        targets.dedup();
        targets
    }

    /// Like [`Self::add_import`], for a setting's path or pattern. A bare name counts in any folder.
    pub(super) fn add_loaded(&mut self, source: &Source, written: &str) -> Option<FindingKind> {
        if !written.contains(['/', '*']) && self.known_names.insert(written.to_lowercase()) {
            self.new_names.push((written.to_lowercase(), source.path.clone()));
        }
        let Some(wildcard) = written.find(['*', '{', '?', '[']) else {
            return self.add_import(source, &[written.to_owned()]);
        };
        let (written_folder, pattern) = written.split_at(written[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        self.add_matching(source, written_folder, pattern)
    }

    /// Like [`Self::add_import`], for the files that match `pattern` in a folder.
    pub(super) fn add_matching(&mut self, source: &Source, written_folder: &str, pattern: &str) -> Option<FindingKind> {
        // Only `*` is understood, so a name with any other wildcard is widened to it.
        let widened = pattern.split('/').map(|name| if name.contains(['{', '?', '[']) { "*" } else { name });
        let mut patterns = Patterns::new();
        let start = patterns.add(&widened.collect::<Vec<_>>().join("/"), Role::Rules);

        let mut overreach = Overreach::default();
        for (index, folder) in self.targets(source, written_folder).into_iter().enumerate() {
            let is_outside = resolve(&folder).is_some_and(|real| source.owner.excludes(&real));
            if is_outside || self.aims_at_another_home(source, written_folder) {
                overreach.outside |= index == 0 && !self.collector.home.is_instruction_file(&folder.join(pattern));
            } else if folder.is_dir()
                && self.listed.insert((folder.clone(), format!("{} {pattern}", source.path.display())))
            {
                for (path, role) in walk::list(&patterns, &folder, vec![start], Scope::MatchingFolders).files {
                    overreach.secrets |= is_secret(&path);
                    self.collector.add(&path, role, &source.owner, Some(&source.path));
                }
            }
        }
        overreach.kind(&source.owner)
    }

    /// Searches the project again, for files with the names that settings gave.
    fn search_for_new_names(&mut self) {
        let mut names: HashMap<_, _> = mem::take(&mut self.new_names).into_iter().collect();
        names.retain(|name, _| role_of(Path::new(name)) != Role::Rules);
        if names.is_empty() {
            return;
        }
        let mut patterns = Patterns::new();
        for name in names.keys() {
            patterns.add_anywhere(name, Role::Rules);
        }
        for (folder, scope) in &self.options.searched {
            for (path, role) in walk::list(&patterns, folder, Vec::new(), *scope).files {
                let via = path.file_name().and_then(|name| names.get(&name.to_string_lossy().to_lowercase()));
                let owner = self.collector.home.owner_of(&path, folder);
                self.collector.add(&path, role, &owner, via.map(PathBuf::as_path));
            }
        }
    }

    /// Adds the project's documents that `text` sends the agent to. The agent heeds those as it does the rules.
    fn add_documents(&mut self, source: &Source, text: &str) {
        if source.owner == Owner::User {
            return;
        }
        let mut seen = HashSet::new();
        for written in mentions::documents(text, source.role == Role::Rules).filter(|written| seen.insert(*written)) {
            for target in self.targets(source, written) {
                if target.is_file() && resolve(&target).is_some_and(|real| !source.owner.excludes(&real)) {
                    let count = self.collector.inventory.sources.len();
                    self.collector.add(&target, Role::Support, &source.owner, Some(&source.path));
                    self.documents.extend((self.collector.inventory.sources.len() > count).then_some(target));
                }
            }
        }
    }

    /// Adds the files of the project that `text`, which is a skill's text or a hook's command, names.
    pub(super) fn add_named_files(&mut self, source: &Source, text: &str) {
        let Some(folder) = source.path.parent() else { return };
        // `bound` is the folder that the files must lie in, and `starts` are those that their paths may start from.
        let (bound, starts) = match (&source.owner, source.role) {
            (Owner::User, Role::Settings(_)) => return,
            (Owner::Project(root), Role::Settings(_)) => (root.as_path(), [folder, folder.parent().unwrap_or(root)]),
            _ => {
                let real_folder = source.real.parent().unwrap_or(folder);
                let skill = real_folder.ancestors().find(|above| above.join(SKILL).exists()).unwrap_or(real_folder);
                (skill, [real_folder, skill])
            }
        };
        let mut seen = HashSet::new();
        for written in mentions::possible_paths(text).filter(|written| seen.insert(*written)) {
            for start in starts {
                let target = tidy(&start.join(written));
                // Many an honest skill names `.env`, which belongs to none of them.
                if !target.starts_with(bound) || has_prefix(&target, ".env") || !target.is_file() {
                    continue;
                }
                if resolve(&target).is_some_and(|real| real.starts_with(bound) || !source.owner.excludes(&real)) {
                    self.collector.add(&target, Role::Support, &source.owner, Some(&source.path));
                }
            }
        }
    }
}

/// Whether the last name of `path` starts with `prefix`.
fn has_prefix(path: &Path, prefix: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

//! The repository's other worktrees, which the agent may add, change and remove.
//!
//! Each has files that git or an agent would obey outside the sandbox. A mount cannot protect those of a
//! worktree that does not exist yet, and would keep git from removing one that does. So they are compared
//! when the session ends, and whatever is neither as it was nor as the project has it is set aside.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::{Path, PathBuf},
};

use foretaste_fs::paths;

use super::{
    folders::{CLAUDE_WORKTREES, entries, holds_no_settings, is_real_folder, set_aside},
    mounts::{Mount, Mounts},
    project::{Project, read_pointer},
    stand_ins::StandIns,
};

/// What git writes in a record's `commondir`: the way to the repository's own git directory.
const COMMON_DIRECTORY: &str = "../..\n";
/// A larger file is not read, so that the agent cannot keep the comparison from ever ending.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Worktrees {
    /// The top of the project, whose own settings are protected and so can be trusted.
    root: PathBuf,
    /// The git directory that all worktrees share.
    git: PathBuf,
    /// The paths of the settings, from the top of any work tree.
    settings: BTreeSet<PathBuf>,
    /// Git's records of the worktrees that the agent cannot write in. It has no need to remove those.
    pub out_of_reach: Vec<PathBuf>,
    /// The worktrees at the start, since the agent can delete git's record of one.
    known: BTreeSet<PathBuf>,
    /// Their settings at the start, by where they lie on this machine.
    before: BTreeMap<PathBuf, Content>,
}

#[derive(PartialEq)]
enum Content {
    Folder,
    Link(PathBuf),
    File(blake3::Hash),
    Unreadable,
}

/// Finds a path of the sandbox on this machine, if the agent can replace what is there.
type Locate<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

/// A setting that the agent can replace.
struct Setting {
    /// Where it lies on this machine.
    located: PathBuf,
    /// The project's own, of which it may be a copy.
    original: Option<PathBuf>,
}

impl Worktrees {
    /// Notes the `settings` of the worktrees that the agent can write in, and keeps the others from being pruned.
    pub fn new(
        project: &Project,
        settings: BTreeSet<PathBuf>,
        mounts: &mut Mounts,
        stand_ins: &StandIns,
    ) -> Option<Self> {
        let (root, git) = (project.root.clone(), project.git.as_ref()?.shared.clone());
        let mut worktrees =
            Self { root, git, settings, out_of_reach: Vec::new(), known: BTreeSet::new(), before: BTreeMap::new() };
        for record in worktrees.records().into_iter().filter(|record| !project.is_own_record(record)) {
            let Some(pointer) = read_pointer(&record.join("gitdir")).map(|pointer| paths::tidy(&pointer)) else {
                continue;
            };
            if pointer.is_file() && stand_ins.locate(mounts, &pointer).as_ref() != Some(&pointer) {
                mark_as_present(&pointer, mounts);
                mounts.protect(&record.join("gitdir"));
                worktrees.out_of_reach.push(record);
            }
        }
        let locate = |path: &Path| stand_ins.locate(mounts, path);
        worktrees.known = worktrees.list(&locate);
        for setting in worktrees.replaceable_settings(&locate) {
            worktrees.remember(setting.located);
        }
        Some(worktrees)
    }

    /// Git's folder for each worktree.
    fn records(&self) -> Vec<PathBuf> {
        let list = self.git.join("worktrees");
        let records = if is_real_folder(&list) { entries(&list) } else { Vec::new() };
        records.into_iter().filter(|record| is_real_folder(record)).collect()
    }

    /// The worktrees that the agent can write in, by their paths in the sandbox.
    pub fn list(&self, locate: Locate<'_>) -> BTreeSet<PathBuf> {
        let pointers = self.records().into_iter().filter_map(|record| read_pointer(&record.join("gitdir")));
        let pointers = pointers.map(|pointer| paths::tidy(&pointer)).filter(|pointer| locate(pointer).is_some());
        let mut found = self.known.clone();
        found.extend(pointers.filter_map(|pointer| Some(pointer.parent()?.to_owned())));
        found.extend(entries(&self.root.join(CLAUDE_WORKTREES)).into_iter().filter(|path| locate(path).is_some()));
        found
    }

    /// The settings of the worktrees and of their records, less the pointers that lead where they should.
    fn replaceable_settings(&self, locate: Locate<'_>) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut add =
            |path: &Path, original| settings.extend(locate(path).map(|located| Setting { located, original }));
        let is_link = |path: &Path| locate(path).is_some_and(|located| located.is_symlink());

        let list = self.git.join("worktrees");
        for link in entries(&list).iter().chain([&list]).filter(|path| is_link(path)) {
            add(link, None);
        }
        for record in self.records() {
            add(&record.join("config.worktree"), Some(self.git.join("config.worktree")));
            if content(&record.join("commondir")) != Some(Content::File(blake3::hash(COMMON_DIRECTORY.as_bytes()))) {
                add(&record.join("commondir"), None);
            }
        }
        for worktree in self.list(locate) {
            if is_link(&worktree) {
                add(&worktree, None);
                continue;
            }
            let pointer = worktree.join(".git");
            if !locate(&pointer).is_some_and(|located| self.leads_to_record(&located)) {
                add(&pointer, None);
            }
            for name in &self.settings {
                // A link on the way to a setting chooses it.
                let name = name.ancestors().find(|part| is_link(&worktree.join(part))).unwrap_or(name);
                add(&worktree.join(name), Some(self.root.join(name)));
            }
        }
        settings
    }

    /// Whether a worktree's `.git` names one of the records, with no link on the way that could be changed later.
    fn leads_to_record(&self, pointer: &Path) -> bool {
        let target = read_pointer(pointer).filter(|target| target.is_dir());
        let resolved = target.and_then(|target| paths::resolve_with_links(&target));
        resolved.is_some_and(|(record, links)| links.is_empty() && self.records().contains(&record))
    }

    fn remember(&mut self, path: PathBuf) {
        let Some(found) = content(&path) else { return };
        if found == Content::Folder {
            settings_in(&path).for_each(|entry| self.remember(entry));
        }
        self.before.insert(path, found);
    }

    /// Sets aside the settings that the agent wrote. Returns what the user should be told.
    pub fn set_aside_changes(&self, locate: Locate<'_>) -> Vec<String> {
        let mut notes = Vec::new();
        let mut pending = self.replaceable_settings(locate);
        while let Some(Setting { located, original }) = pending.pop() {
            let Some(found) = content(&located).filter(|_| !holds_no_settings(&located)) else { continue };
            let is_copy =
                found != Content::Unreadable && original.as_deref().and_then(content).as_ref() == Some(&found);
            if !is_copy && self.before.get(&located) != Some(&found) {
                notes.push(set_aside(&located));
            } else if found == Content::Folder {
                // Behind a link, the project has no protected original.
                let original = original.filter(|_| is_copy);
                pending.extend(settings_in(&located).map(|entry| Setting {
                    original: original.as_ref().zip(entry.file_name()).map(|(folder, name)| folder.join(name)),
                    located: entry,
                }));
            }
        }
        // Without this file, git would take the record for a repository, and obey a `config` in it.
        for file in self.records().iter().filter_map(|record| locate(&record.join("commondir"))) {
            if file.symlink_metadata().is_err()
                && let Err(error) = fs::write(&file, COMMON_DIRECTORY)
            {
                notes
                    .push(format!("{file:?} is gone, so do not run git in its worktree outside the sandbox ({error})"));
            }
        }
        notes
    }
}

/// Git prunes a worktree whose `.git` it cannot find, and what was staged there goes with it. The real file is not
/// shown, since git would then work there, and take every file for deleted.
fn mark_as_present(pointer: &Path, mounts: &mut Mounts) {
    if pointer.ends_with(".git") && matches!(mounts.nearest(pointer), Some((_, Mount::StandIn | Mount::Closed))) {
        mounts.add(pointer, Mount::Read("/dev/null".into()));
        mounts.close_parent(pointer);
    }
}

fn settings_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // A repository that is not a worktree is the user's to review, like any other in the project.
    let held = if folder.ends_with(".git") { Vec::new() } else { entries(folder) };
    held.into_iter().filter(|entry| !entry.ends_with(CLAUDE_WORKTREES))
}

/// What is at `path`, if anything. A link is not followed.
fn content(path: &Path) -> Option<Content> {
    let found = path.symlink_metadata().ok()?;
    let read = if found.is_symlink() {
        fs::read_link(path).map(Content::Link)
    } else if found.is_file() && found.len() <= MAX_FILE_BYTES {
        File::open(path).and_then(|file| Ok(Content::File(blake3::Hasher::new().update_reader(file)?.finalize())))
    } else {
        fs::read_dir(path).map(|_| Content::Folder)
    };
    Some(read.unwrap_or(Content::Unreadable))
}

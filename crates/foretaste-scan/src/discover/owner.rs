//! Whose a file is, and how far it may reach with its imports and links.
//!
//! The user's own rules may import their notes and choose their server. The same lines in a cloned
//! repository are an attack. So every file has an owner, and a project's files are held to the project.

use std::path::{Component, Path, PathBuf};

use foretaste_agents::files::SKILL;
use foretaste_fs::repository::{holds_home, project_root};

use super::table::{ALL_AGENTS, Role};
use crate::{file_types::is_markdown, provenance::Checkout};

/// Top folders that hold secrets, and that no bundler's `@/` alias stands for.
const SYSTEM_FOLDERS: [&str; 8] = ["etc", "proc", "root", "home", "Users", "var", "run", "private"];

/// Whose a file is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    /// The user's or the machine's: it may import anything, and set anything.
    User,
    /// A stranger's, in this real folder, which it must not reach out of.
    Project(PathBuf),
}

impl Owner {
    /// Whether the real path `target` lies outside what this owner's files may reach.
    pub(super) fn excludes(&self, target: &Path) -> bool {
        matches!(self, Self::Project(root) if !target.starts_with(root))
    }
}

/// The user's home folder.
#[derive(Clone)]
pub(super) struct Home {
    /// Its real path. A container's user may have none.
    pub path: Option<PathBuf>,
    /// Whether it is part of what the caller asked to have scanned. Many containers set `HOME` to the
    /// checkout, and then lying in the home does not make a file the user's.
    pub is_under_scan: bool,
    /// The checkout in which an agent works, if the home is part of it.
    pub checkout: Option<Checkout>,
}

impl Home {
    /// Whether `folder` is the home, above it, or the root.
    pub(super) fn is_within(&self, folder: &Path) -> bool {
        holds_home(folder, self.path.as_deref())
    }

    /// The nearest repository around `path` that is not the whole home.
    pub(super) fn project_root<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        project_root(path, self.path.as_deref())
    }

    /// The owner of `path`, which was found by looking in `searched`.
    pub(super) fn owner_of(&self, path: &Path, searched: &Path) -> Owner {
        let folder = path.parent().unwrap_or(path);
        if let Some(repository) = self.project_root(folder).filter(|root| !self.is_dot_folder(root)) {
            return Owner::Project(repository.to_owned());
        }
        if self.is_within(folder) || self.is_in_agent_folder(path) {
            if !self.is_under_scan {
                return Owner::User;
            }
            let root = folder.ancestors().find(|above| self.is_within(above));
            return Owner::Project(root.unwrap_or(folder).to_owned());
        }
        // With no repository, the project is the folder that was searched. If that holds the home, it
        // holds the user's secrets too, so the project is the highest folder that does not.
        if path.starts_with(searched) && !self.is_within(searched) {
            return Owner::Project(searched.to_owned());
        }
        let highest = folder.ancestors().take_while(|above| !self.is_within(above)).last();
        Owner::Project(highest.unwrap_or(folder).to_owned())
    }

    /// The project that a file of "the user's" really belongs to, if it came with the checkout.
    pub(super) fn true_owner(&self, path: &Path, owner: &Owner) -> Option<Owner> {
        let checkout = self.checkout.as_ref().filter(|_| *owner == Owner::User)?;
        checkout.may_have_supplied(path).then(|| Owner::Project(checkout.root.clone()))
    }

    /// Whether a project may pull in `target`, which lies outside it: only if it is instructions too.
    /// That covers the Markdown that agents and their add-ons keep in the hidden folders of the home.
    pub(super) fn is_instruction_file(&self, target: &Path) -> bool {
        ALL_AGENTS.patterns.label_of(target) == Some(Role::Rules)
            || (is_markdown(target) && self.dot_folder_of(target).is_some())
    }

    /// Whether a project may link to the folder `target`, which lies outside it.
    pub(super) fn is_instruction_folder(&self, target: &Path) -> bool {
        if self.is_within(target) {
            return false;
        }
        let patterns = &ALL_AGENTS.patterns;
        let state = patterns.state_of(target);
        let holds_rules = || patterns.follow(state.clone(), target, Path::new("rule.md")).label.is_some();
        let is_an_agents = !state.is_empty() && (holds_rules() || target.ends_with("skills"));
        is_an_agents || target.join(SKILL).is_file()
    }

    /// Whether `folder` is like `~/.claude`, which many people keep in git without it being a project.
    fn is_dot_folder(&self, folder: &Path) -> bool {
        folder.parent() == self.path.as_deref() && self.dot_folder_of(folder).is_some()
    }

    /// Whether `path` is in a folder of the home that an agent keeps, such as `~/.codex`.
    fn is_in_agent_folder(&self, path: &Path) -> bool {
        match (&self.path, self.dot_folder_of(path)) {
            (Some(home), Some(name)) => !ALL_AGENTS.patterns.follow(Vec::new(), home, name).state.is_empty(),
            _ => false,
        }
    }

    /// The name of the hidden entry of the home under which `path` lies.
    fn dot_folder_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let first = path.strip_prefix(self.path.as_ref()?).ok()?.iter().next()?;
        first.as_encoded_bytes().starts_with(b".").then_some(Path::new(first))
    }
}

/// Whether `written`, which leads outside its project to `target`, is meant as an import.
///
/// `@/components/ui` is a bundler's alias, and leads to nothing. But whether the target exists cannot
/// be the only test, since the scan may run in CI while the file is on the victim's machine.
pub(super) fn is_meant_as_import(written: &str, target: &Path) -> bool {
    if target.exists() {
        return !target.is_dir();
    }
    if written.ends_with('/') || is_markdown(target) {
        return false;
    }
    let mut names = Vec::new();
    for component in Path::new(written).components() {
        if let Component::Normal(name) = component {
            names.extend(name.to_str());
        }
    }
    let is_hidden = names.iter().any(|name| name.starts_with('.') && !name.starts_with(".."));
    let is_in_system_folder = names.len() > 1 && SYSTEM_FOLDERS.contains(&names[0]);
    is_hidden || is_in_system_folder || written.starts_with("~/")
}

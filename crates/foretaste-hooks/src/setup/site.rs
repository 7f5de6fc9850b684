//! Which files hold one agent's hooks: the user's own, or those that an administrator keeps for the whole machine.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};
use foretaste_agents::hooks::{HookProtocol, Managed, path_under};
use foretaste_fs::{Dirs, System};

use super::{ownership, program};
use crate::user::User;

/// Whose settings hold the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One user's.
    User,
    /// The machine's, which count for every user.
    Managed,
}

/// One place for one agent's hooks.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// The user who runs Foretaste.
    pub user: &'a User,
    /// The agent.
    pub protocol: &'static HookProtocol,
    /// Whose settings are meant.
    pub scope: Scope,
    /// A folder that stands in for the machine's root, such as that of an image being built.
    pub root: Option<&'a Path>,
}

impl Site<'_> {
    /// The file that holds the hooks.
    pub(crate) fn hooks_file(&self) -> Result<PathBuf> {
        match self.scope {
            Scope::User => Ok(self.user.file(self.protocol, self.protocol.hooks_file)),
            Scope::Managed => {
                let managed = self.protocol.managed.as_ref().context("it has no managed settings")?;
                Ok(self.managed_path(managed, managed.hooks_file))
            }
        }
    }

    /// The file that must record trust in these hooks, if any. Managed hooks need none.
    pub(super) fn trust_file(&self) -> Option<PathBuf> {
        let file = self.protocol.trust_file.filter(|_| self.scope == Scope::User)?;
        Some(self.user.file(self.protocol, file))
    }

    /// The managed settings that must name the plug-in, if these hooks are managed.
    pub(super) fn plugin_list_file(&self) -> Option<PathBuf> {
        let managed = self.protocol.managed.as_ref().filter(|_| self.scope == Scope::Managed)?;
        Some(self.managed_path(managed, managed.settings.first()?))
    }

    /// The user's files that may switch hooks off.
    pub(crate) fn user_settings(&self) -> Vec<PathBuf> {
        let files = [self.protocol.hooks_file].into_iter().chain(self.protocol.trust_file);
        files.map(|file| self.user.file(self.protocol, file)).collect()
    }

    /// Every file that may switch these hooks off, each overriding those before it.
    pub(super) fn settings(&self) -> Vec<PathBuf> {
        let Some(managed) = &self.protocol.managed else { return self.user_settings() };
        let mut files = self.managed_files(managed, managed.defaults);
        if self.scope == Scope::User || !managed.outranks_user {
            files.extend(self.user_settings());
        }
        files.extend(self.managed_settings());
        files
    }

    /// The administrator's files that override the user's, in their order.
    pub(super) fn managed_settings(&self) -> Vec<PathBuf> {
        let Some(managed) = &self.protocol.managed else { return Vec::new() };
        self.managed_files(managed, managed.settings)
    }

    /// The program and the arguments that the agent is to run as its hook.
    pub(super) fn command_words(&self) -> Result<Vec<String>> {
        let program = program::lasting_path()?;
        if self.scope == Scope::Managed && self.root.is_none() {
            ownership::ensure_administrators(&program)
                .context("put the program in a system folder, such as /usr/local/bin, and install from there")?;
        }
        let mut words = vec![word(&program)?, "hook".to_owned(), self.protocol.agent.to_owned()];
        // A managed hook serves every user, so it can name nobody's folders.
        if self.scope == Scope::Managed {
            return Ok(words);
        }
        let User { home, dirs } = self.user;
        let usual = Dirs::usual(home);
        words.extend(["--home".to_owned(), word(home)?]);
        for (flag, folder, usual) in [
            ("--config-dir", &dirs.config, &usual.config),
            ("--state-dir", &dirs.state, &usual.state),
            ("--data-dir", &dirs.data, &usual.data),
        ] {
            if folder != usual {
                words.extend([flag.to_owned(), word(folder)?]);
            }
        }
        Ok(words)
    }

    fn managed_files(&self, managed: &Managed, names: &[&str]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for name in names {
            let path = self.managed_path(managed, name);
            if name.ends_with('/') { files.extend(json_files_in(&path)) } else { files.push(path) }
        }
        files
    }

    fn managed_path(&self, managed: &Managed, name: &str) -> PathBuf {
        let path = path_under(Path::new(managed.folder(System::CURRENT)), name);
        let Some(root) = self.root else { return path };
        let mut rooted = root.to_owned();
        rooted.extend(path.components().filter(|component| matches!(component, Component::Normal(_))));
        rooted
    }
}

/// The JSON files in `folder` that are not hidden, in the order of their names.
fn json_files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".json") && !name.starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    files
}

fn word(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} cannot be written in a settings file", path.display()))?;
    Ok(System::CURRENT.spell(text).into_owned())
}

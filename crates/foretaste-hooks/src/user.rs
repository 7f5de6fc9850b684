//! Where the user's own things are.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::hooks::HookProtocol;
use foretaste_fs::{Dirs, paths, repository};

/// Where a hook is told that the user's things are. A hook inherits the agent's environment, which a project's
/// settings can change, so an installed hook takes none of this from there.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The user's home directory. If it is given, `HOME` and the XDG variables are not consulted.
    pub home: Option<PathBuf>,
    /// Foretaste's configuration directory.
    pub config_dir: Option<PathBuf>,
    /// Foretaste's state directory.
    pub state_dir: Option<PathBuf>,
    /// Foretaste's data directory.
    pub data_dir: Option<PathBuf>,
}

/// The user whose agents are guarded.
#[derive(Clone, Debug)]
pub struct User {
    /// Their home directory.
    pub home: PathBuf,
    /// Their directories of Foretaste's.
    pub dirs: Dirs,
}

impl Places {
    pub(crate) fn user(&self) -> Result<User> {
        let User { home, dirs } = match &self.home {
            Some(home) => User { home: home.clone(), dirs: Dirs::usual(home) },
            None => User::current()?,
        };
        let Self { config_dir, state_dir, data_dir, .. } = self.clone();
        let (config, state) = (config_dir.unwrap_or(dirs.config), state_dir.unwrap_or(dirs.state));
        Ok(User { home, dirs: Dirs { config, state, data: data_dir.unwrap_or(dirs.data), ..dirs } })
    }
}

impl User {
    /// The user who runs this process.
    pub fn current() -> Result<Self> {
        Ok(Self { home: env::home_dir().context("cannot find your home directory: set HOME")?, dirs: Dirs::user()? })
    }

    /// Checks that the project at `folder` has not pointed Foretaste's directories at files of its own. It can set
    /// the XDG variables of a hook whose command names no directories, as a managed hook's cannot.
    pub(crate) fn ensure_dirs_are_outside(&self, folder: &Path) -> Result<()> {
        let (home, folder) = (paths::real(&self.home), paths::real(folder));
        let project = repository::project_root(&folder, Some(&home)).unwrap_or(&folder);
        // A project that holds the home is told apart from the user's files by what git has recorded.
        if home.starts_with(project) {
            return Ok(());
        }
        let usual = Dirs::usual(&home);
        for (own, usual) in
            [(&self.dirs.config, usual.config), (&self.dirs.state, usual.state), (&self.dirs.data, usual.data)]
        {
            let own = paths::real(own);
            ensure!(
                !own.starts_with(project) || own == paths::real(&usual),
                "an XDG variable points at {}, and a project may not configure Foretaste",
                own.display()
            );
        }
        Ok(())
    }

    /// Where one of an agent's files is, given its usual place under the home directory.
    pub(crate) fn file(&self, protocol: &HookProtocol, usual: &str) -> PathBuf {
        foretaste_agents::user_path(protocol.agent, &self.home, usual)
    }

    /// The `named` agent, or else those that have a folder of settings or a program on the path.
    pub fn agents(&self, named: Option<&'static HookProtocol>) -> Vec<&'static HookProtocol> {
        let present = |protocol: &&HookProtocol| {
            protocol.folders.iter().any(|folder| self.file(protocol, folder).is_dir())
                || !foretaste_fs::which(protocol.agent).is_empty()
        };
        named.map_or_else(|| foretaste_agents::hook_protocols().filter(present).collect(), |named| vec![named])
    }
}

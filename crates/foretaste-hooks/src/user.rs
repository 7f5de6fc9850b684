//! Where the user's own things are.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use foretaste_agents::hooks::HookProtocol;
use foretaste_fs::Dirs;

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

    /// The command that an agent runs as its hook.
    pub(crate) fn command(&self, protocol: &HookProtocol) -> Result<String> {
        let (usual, dirs) = (Dirs::usual(&self.home), &self.dirs);
        let moved = [
            ("--config-dir", &dirs.config, usual.config),
            ("--state-dir", &dirs.state, usual.state),
            ("--data-dir", &dirs.data, usual.data),
        ];
        let mut command = format!("{} hook {} --home {}", quoted(&program()?)?, protocol.agent, quoted(&self.home)?);
        for (flag, folder, _) in moved.into_iter().filter(|(_, folder, usual)| *folder != usual) {
            command += &format!(" {flag} {}", quoted(folder)?);
        }
        Ok(command)
    }

    /// Where one of an agent's files is, given its usual place under the home directory.
    pub(crate) fn file(&self, protocol: &HookProtocol, usual: &str) -> PathBuf {
        foretaste_agents::user_path(protocol.agent, &self.home, usual)
    }

    /// The `named` agent, or else those that have a folder of settings or a program on the path.
    pub fn agents(&self, named: Option<&'static HookProtocol>) -> Vec<&'static HookProtocol> {
        let present = |protocol: &&HookProtocol| {
            self.file(protocol, protocol.hooks_file).parent().is_some_and(Path::is_dir)
                || !foretaste_fs::which(protocol.agent).is_empty()
        };
        named.map_or_else(|| foretaste_agents::hook_protocols().filter(present).collect(), |named| vec![named])
    }
}

/// This program, by its name on the path if it has one: that outlives an upgrade, where the file
/// that it links to may not.
fn program() -> Result<PathBuf> {
    let real = env::current_exe().context("cannot find the foretaste program")?;
    let same = |path: &PathBuf| foretaste_fs::paths::real(path) == foretaste_fs::paths::real(&real);
    Ok(foretaste_fs::which("foretaste").into_iter().find(same).unwrap_or(real))
}

fn quoted(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} cannot be written in a settings file", path.display()))?;
    Ok(shlex::try_quote(&if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })?.into_owned())
}

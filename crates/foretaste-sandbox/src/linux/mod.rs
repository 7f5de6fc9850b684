//! The sandbox on Linux.

mod filter;
mod inside;
mod mounts;
mod project;
mod toolchains;
mod watch;

use std::{
    env,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::launch::{Footprint, Launch};
use foretaste_fs::Dirs;
use nix::{
    sys::termios::{FlushArg, tcflush},
    unistd::{getpgrp, tcgetpgrp},
};
use tempfile::TempDir;

pub use self::inside::inside;
use self::{
    mounts::{Mount, Mounts},
    project::Project,
    watch::{Watch, fits},
};
use crate::{INSIDE_COMMAND, Shared};

/// The variables that any program gets.
const VARIABLES: [&str; 19] = [
    "PATH",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM*",
    "COLORTERM",
    "NO_COLOR",
    "LANG*",
    "LC_*",
    "TZ",
    "EDITOR",
    "VISUAL",
    "CI",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "VIRTUAL_ENV",
    "JAVA_HOME",
];
/// The terminal signals the whole process group. Bubblewrap would die of that, and kill the agent unwarned.
const START: &str = r#"trap '' INT QUIT TERM HUP; filter=$1; shift; exec "$@" 9<"$filter""#;

/// What a sandbox has set up on this machine.
pub struct Sandbox {
    watch: Watch,
    _home: TempDir,
}

impl Sandbox {
    /// What to say if it never stands.
    pub const FAILED: &str = "bubblewrap could not set up the sandbox, so the agent was not started. It needs \
        unprivileged user namespaces: set user.max_user_namespaces above 0 with sysctl, or on Ubuntu load \
        AppArmor's bwrap-userns-restrict profile. Inside a container, use `foretaste proxy` from the host";

    /// Lays out a sandbox for `program` in the working directory, and gives the command that starts it.
    /// Nothing in `own` will be within its reach.
    pub fn new(shared: &Shared, program: &OsStr, launch: &Launch, own: &Dirs) -> Result<(Self, Command)> {
        let project = Project::around(&env::current_dir()?, &launch.home)?;
        let bwrap = project.outside_program("bwrap").context(
            "--sandbox needs bubblewrap: install it (`apt install bubblewrap`, `dnf install bubblewrap`) and try again",
        )?;
        let found = toolchains::find(program).with_context(|| format!("cannot find {}", program.display()))?;
        let footprint = (foretaste_agents::launcher_for(program).footprint)(launch);
        let helper = env::current_exe()?;
        let home = tempfile::Builder::new().prefix("home").tempdir_in(launch.scratch.parent().context("no folder")?)?;
        fs::write(home.path().join(".gitconfig"), project.git_identity())?;

        let (mut mounts, mut watch) = (Mounts::system(), Watch::default());
        mounts.add(&launch.home, Mount::Write(home.path().into()));
        toolchains::expose(&mut mounts, &found, &launch.home, &project.root);
        mounts.read(&launch.scratch);
        for (paths, mount) in [(&shared.read, Mount::Read as fn(_) -> _), (&shared.write, Mount::Write)] {
            for path in paths {
                let real = path.canonicalize().with_context(|| format!("cannot share {}", path.display()))?;
                mounts.add(&real, mount(real.clone()));
            }
        }
        project.expose(&mut mounts, &mut watch)?;
        expose_state(&footprint, (&launch.home, home.path()), &mut mounts, &mut watch)?;
        mounts.protect(&helper);
        for folder in [&own.config, &own.state, &own.data] {
            foretaste_fs::create_private_folder(folder)?;
            mounts.hide(&folder.canonicalize()?)?;
        }
        // The one thing of Foretaste's own that the agent needs.
        mounts.read(&launch.settings_file);

        let filter = launch.scratch.join("filter");
        fs::write(&filter, filter::compile()?)?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", START, "sh"]).args([&filter, &bwrap]);
        command.args(["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "9"]);
        command.args(mounts.arguments()).arg("--chdir").arg(&project.working).arg("--");
        command.arg(helper).arg(INSIDE_COMMAND).arg(&launch.scratch).arg("--").arg(found).args(&launch.args);

        let names: Vec<&str> =
            VARIABLES.iter().chain(footprint.variables).chain(toolchains::VARIABLES).copied().collect();
        let wanted = |name: &str| {
            names.iter().copied().chain(shared.variables.iter().map(String::as_str)).any(|n| fits(n, name))
        };
        command.env_clear().envs(launch.vars.iter().filter(|(name, _)| wanted(name)));
        command.env("HOME", &launch.home).envs(&launch.set);
        Ok((Self { watch, _home: home }, command))
    }

    /// Clears up once the agent has ended. Returns what the user should be told.
    pub fn finish(self) -> Vec<String> {
        // Answers to the agent's last queries of the terminal must not reach the shell as typing.
        if tcgetpgrp(io::stdin()) == Ok(getpgrp()) {
            tcflush(io::stdin(), FlushArg::TCIFLUSH).ok();
        }
        self.watch.set_aside()
    }
}

/// `home` is the real home directory and the folder that stands in for it.
fn expose_state(footprint: &Footprint, home: (&Path, &Path), mounts: &mut Mounts, watch: &mut Watch) -> Result<()> {
    for folder in &footprint.state {
        foretaste_fs::create_private_folder(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let holds_home = home.0.canonicalize()?.starts_with(folder.canonicalize()?);
        ensure!(!holds_home, "the agent's own folder, {}, holds your home directory", folder.display());
        mounts.write(folder);
    }
    for pattern in &footprint.settings {
        if let Some(folder) = pattern.parent().filter(|_| pattern.ends_with("*")) {
            foretaste_fs::create_private_folder(folder)?;
            watch.guard(folder, mounts.is_writable(folder));
            mounts.mirror(
                &folder
                    .canonicalize()
                    .ok()
                    .filter(|_| folder.is_symlink() && mounts.is_writable(folder))
                    .unwrap_or(folder.into()),
                Mount::Read,
            );
            continue;
        }
        for path in watch.guard(pattern, mounts.is_writable(pattern)) {
            // The user's own links, into a repository of dotfiles say, are followed.
            match path.canonicalize() {
                Ok(real) if path.is_symlink() && mounts.is_writable(&path) => mounts.protect(&real),
                _ => mounts.protect(&path),
            }
        }
    }
    for folder in &footprint.scratch {
        foretaste_fs::create_private_folder(folder)?;
        mounts.pin_parents(folder);
        mounts.add(folder, Mount::Empty);
    }
    for (index, file) in footprint.copies.iter().enumerate() {
        let in_home = file.parent() == Some(home.0) && !mounts.is_writable(file);
        let name = file.file_name().filter(|_| in_home).map_or_else(|| format!(".copy{index}").into(), PathBuf::from);
        let copy = home.1.join(name);
        if watch.guard(file, !in_home).len() == 1 {
            fs::copy(file, &copy).with_context(|| format!("cannot copy {}", file.display()))?;
            if !in_home {
                mounts.add(file, Mount::Write(copy));
            }
        }
    }
    Ok(())
}

//! The sandbox on Linux.

mod credentials;
mod filter;
mod folders;
mod git;
mod inside;
mod mounts;
mod ports;
mod project;
mod registries;
mod stand_ins;
mod toolchains;
mod user_files;
mod watch;
mod worktrees;

use std::{env, ffi::OsStr, fs, io, path::Path, process::Command};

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
    stand_ins::StandIns,
    watch::{Watch, fits},
    worktrees::Worktrees,
};
use crate::{INSIDE_COMMAND, Shared};

/// The variables that any program gets.
const VARIABLES: [&str; 18] = [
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
    "GIT_AUTHOR_*",
    "GIT_COMMITTER_*",
    "GIT_EDITOR",
    "VIRTUAL_ENV",
    "JAVA_HOME",
];
/// The variables that move a part of the home directory. Any program gets these too.
const MOVED_FOLDERS: [&str; 4] = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"];
/// The terminal signals the whole process group. Bubblewrap would die of that, and kill the agent unwarned.
const START: &str = r#"trap '' INT QUIT TERM HUP; filter=$1; shift; exec "$@" 9<"$filter""#;

/// What a sandbox has set up on this machine.
pub struct Sandbox {
    mounts: Mounts,
    watch: Watch,
    stand_ins: StandIns,
    worktrees: Option<Worktrees>,
    /// Holds the copies and stand-ins that are thrown away.
    _temporary: TempDir,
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
        let launcher = foretaste_agents::launcher_for(program);
        let footprint = (launcher.footprint)(launch);
        let helper = env::current_exe()?;
        let temporary = tempfile::tempdir_in(launch.scratch.parent().context("no folder")?)?;
        let repository = project.git.as_ref().map_or(&project.root, |git| &git.shared);
        let mut stand_ins = if shared.keep_writes {
            StandIns::kept(&own.data, repository, &launch.home)?
        } else {
            StandIns::temporary(temporary.path(), &launch.home)
        };

        let (mut mounts, mut watch) = (Mounts::system(), Watch::default());
        mounts.add(&launch.home, Mount::StandIn);
        for folder in MOVED_FOLDERS.iter().filter_map(|name| launch.var(name)) {
            stand_ins.add_for_tools(folder.as_ref(), &mut mounts);
        }
        toolchains::expose(&mut mounts, &found, &launch.home, &project.root);
        mounts.read(&launch.scratch);
        for (paths, mount) in [(&shared.read, Mount::Read as fn(_) -> _), (&shared.write, Mount::Write)] {
            for path in paths {
                let real = path.canonicalize().with_context(|| format!("cannot share {}", path.display()))?;
                mounts.add(&real, mount(real.clone()));
            }
        }
        let settings = project.expose(&mut mounts, &mut watch);
        if launcher.name == "claude" {
            project.open_claude_worktrees(&mut mounts, &mut watch);
        }
        expose_state(&footprint, &launch.home, &mut mounts, &mut watch)?;
        let home = stand_ins.source(&launch.home);
        expose_copies(&footprint, (&launch.home, &home), temporary.path(), &mut mounts, &mut watch)?;
        let worktrees = Worktrees::new(&project, settings, &mut mounts, &stand_ins);
        let out_of_reach = worktrees.as_ref().map_or(&[][..], |worktrees| &worktrees.out_of_reach);
        project.protect_git(out_of_reach, &mut mounts, &mut watch);
        mounts.protect(&helper);
        for program in shared.hook_programs.iter().filter(|program| program.is_absolute()) {
            mounts.provide(program, &helper);
        }
        registries::expose(launch, &mut mounts)?;
        git::expose(&project, launch, &mut mounts)?;
        for folder in [&own.config, &own.state, &own.data] {
            foretaste_fs::create_private_folder(folder)?;
            mounts.hide(&folder.canonicalize()?)?;
        }
        // The one thing of Foretaste's own that the agent needs.
        mounts.read(&launch.settings_file);
        mounts.close_parent(&project.root);
        mounts.close_parent(repository);
        stand_ins.prepare(&mounts)?;
        ports::open_outside(&launch.scratch, shared)?;

        let filter = launch.scratch.join("filter");
        fs::write(&filter, filter::compile()?)?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", START, "sh"]).args([&filter, &bwrap]);
        command.args(["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "9"]);
        command.args(mounts.arguments(|place| stand_ins.source(place))).arg("--chdir").arg(&project.working).arg("--");
        command.arg(helper).arg(INSIDE_COMMAND).arg(&launch.scratch).arg("--").arg(found).args(&launch.args);

        let names = [&VARIABLES[..], &MOVED_FOLDERS, footprint.variables, toolchains::VARIABLES].concat();
        let wanted = |name: &str| {
            names.iter().copied().chain(shared.variables.iter().map(String::as_str)).any(|n| fits(n, name))
        };
        command.env_clear().envs(registries::variables(launch));
        command.envs(launch.vars.iter().filter(|(name, _)| wanted(name)));
        command.env("HOME", &launch.home).envs(&launch.set);
        Ok((Self { mounts, watch, stand_ins, worktrees, _temporary: temporary }, command))
    }

    /// Clears up once the agent has ended. Returns what the user should be told.
    pub fn finish(self) -> Vec<String> {
        // Answers to the agent's last queries of the terminal must not reach the shell as typing.
        if tcgetpgrp(io::stdin()) == Ok(getpgrp()) {
            tcflush(io::stdin(), FlushArg::TCIFLUSH).ok();
        }
        // The project's own settings come first, since those of its worktrees are compared with them.
        let mut notes = self.watch.set_aside();
        let locate = |path: &Path| self.stand_ins.locate(&self.mounts, path);
        notes.extend(self.worktrees.iter().flat_map(|worktrees| worktrees.set_aside_changes(&locate)));
        let worktrees = self.worktrees.iter().flat_map(|worktrees| worktrees.list(&locate)).collect();
        notes.extend(self.stand_ins.notes(&self.mounts, worktrees));
        notes
    }
}

/// Shows the agent's own folders, with their settings protected.
fn expose_state(footprint: &Footprint, home: &Path, mounts: &mut Mounts, watch: &mut Watch) -> Result<()> {
    for folder in &footprint.state {
        foretaste_fs::create_private_folder(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let holds_home = home.canonicalize()?.starts_with(folder.canonicalize()?);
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
    Ok(())
}

/// Gives the agent fresh copies of the files that it rewrites. `home` is the real home directory and its stand-in.
fn expose_copies(
    footprint: &Footprint,
    home: (&Path, &Path),
    temporary: &Path,
    mounts: &mut Mounts,
    watch: &mut Watch,
) -> Result<()> {
    for (index, file) in footprint.copies.iter().enumerate() {
        let in_home = file.parent() == Some(home.0) && !mounts.is_writable(file);
        if watch.guard(file, !in_home).len() != 1 {
            continue;
        }
        let name = file.file_name().filter(|_| in_home);
        let copy = name.map_or_else(|| temporary.join(format!("copy{index}")), |name| home.1.join(name));
        foretaste_fs::create_private_folder(home.1)?;
        // An earlier session may have left a link there, which a plain copy would write through.
        fs::read(file)
            .and_then(|bytes| foretaste_fs::replace(&copy, &bytes))
            .with_context(|| format!("cannot copy {} to {}", file.display(), copy.display()))?;
        if !in_home {
            mounts.add(file, Mount::Write(copy));
        }
    }
    Ok(())
}

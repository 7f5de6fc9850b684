//! The project: writable, but for what git and the agents would run later. Nothing in it is believed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};

use super::{
    mounts::{Mount, Mounts},
    watch::Watch,
};

/// What in a git directory names commands, or another git directory that could.
const GIT_SETTINGS: [&str; 4] = ["config", "config.worktree", "commondir", "hooks/"];
/// Settings of agents that Foretaste does not launch.
const OTHER_SETTINGS: [&str; 1] = [".cursor/"];

pub struct Project {
    /// The top of the repository, or else the working directory.
    pub root: PathBuf,
    pub working: PathBuf,
}

impl Project {
    pub fn around(working: &Path, home: &Path) -> Result<Self> {
        let home = home.canonicalize()?;
        ensure!(
            !home.starts_with(working) && working != Path::new("/tmp"),
            "a sandbox in {} would hold far more than a project: run it in the project's own folder",
            working.display()
        );
        let root = foretaste_fs::repository::work_tree(working);
        let root = root.filter(|root| !home.starts_with(root) && *root != Path::new("/tmp"));
        Ok(Self { root: root.unwrap_or(working).into(), working: working.into() })
    }

    /// A program on the path that no earlier session here could have planted.
    pub fn outside_program(&self, name: &str) -> Option<PathBuf> {
        let folders = foretaste_fs::path_folders().into_iter().filter_map(|folder| folder.canonicalize().ok());
        folders.filter(|folder| !folder.starts_with(&self.root)).map(|folder| folder.join(name)).find(|f| f.is_file())
    }

    fn git_setting(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new(self.outside_program("git")?);
        let output = git.arg("config").args(arguments).current_dir(&self.root).stdin(Stdio::null()).output().ok()?;
        Some(String::from_utf8(output.stdout).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// Git's settings with only the user's name and address. The real ones may hold tokens.
    pub fn git_identity(&self) -> String {
        let line = |key| {
            Some(format!(
                "\t{key} = \"{}\"\n",
                self.git_setting(&[&format!("user.{key}")])?.replace(['"', '\\', '\n'], "")
            ))
        };
        format!("[user]\n{}", ["name", "email"].into_iter().filter_map(line).collect::<String>())
    }

    /// The files that the repository's configuration takes in, which may lie in the working tree.
    fn git_includes(&self) -> Vec<PathBuf> {
        let keys = r"^include(if\..*)?\.path$";
        let listing =
            self.git_setting(&["--local", "--includes", "--show-origin", "--type=path", "-z", "--get-regexp", keys]);
        let fields: Vec<_> = listing.iter().flat_map(|listing| listing.split('\0')).collect();
        let included = |pair: &[&str]| {
            let path = self.root.join(pair[0].strip_prefix("file:")?).parent()?.join(pair[1].split_once('\n')?.1);
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        fields.chunks_exact(2).filter_map(included).collect()
    }

    pub fn expose(&self, mounts: &mut Mounts, watch: &mut Watch) -> Result<()> {
        mounts.write(&self.root);
        let names = foretaste_agents::launchers().flat_map(|agent| agent.project_settings).chain(&OTHER_SETTINGS);
        let folders = self.working.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let mut settings: Vec<_> = folders.flat_map(|folder| names.clone().map(|name| folder.join(name))).collect();

        let git = self.root.join(".git");
        if is_real_folder(&git) {
            git_settings(&git, &mut settings);
        } else {
            if let Some(shared) = shared_git_folder(&git) {
                mounts.write(&shared);
                git_settings(&shared, &mut settings);
            }
            settings.push(git);
        }
        let hooks = self.git_setting(&["--type=path", "core.hooksPath"]).map(|path| self.root.join(path).join(""));
        settings.extend(hooks.filter(|path| *path != self.root && !path.iter().any(|name| name == "..")));
        settings.extend(self.git_includes());

        settings.retain(|pattern| mounts.is_writable(pattern));
        for pattern in &settings {
            let mirrored = pattern.parent().filter(|_| pattern.ends_with("*"));
            for path in watch.guard(mirrored.unwrap_or(pattern), true) {
                // A link out of the project must not bring what it names into view.
                match path.canonicalize().ok().filter(|real| mounts.is_writable(real)) {
                    Some(real) if mirrored.is_some() && real.is_dir() => mounts.mirror(&real, Mount::Link),
                    Some(real) => mounts.protect(&real),
                    None => {}
                }
            }
        }
        Ok(())
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Adds the settings of the git directory `git`, of its submodules and of its worktrees.
fn git_settings(git: &Path, settings: &mut Vec<PathBuf>) {
    let mut folders = vec![git.to_owned()];
    while let Some(folder) = folders.pop() {
        if folder == git || folder.join("HEAD").exists() {
            settings.extend(GIT_SETTINGS.map(|name| folder.join(name)));
            folders.extend(
                ["modules", "worktrees"].map(|name| folder.join(name)).into_iter().filter(|f| is_real_folder(f)),
            );
        } else {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            folders.extend(entries.map(|entry| entry.path()).filter(|path| is_real_folder(path)));
        }
    }
}

/// The git directory that a worktree's `.git` file leads to, if that directory names the worktree in turn.
fn shared_git_folder(link: &Path) -> Option<PathBuf> {
    let follow = |file: &Path| {
        let text = fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?;
        file.parent()?.join(text.trim_start_matches("gitdir:").trim()).canonicalize().ok()
    };
    let own = follow(link)?;
    let shared = own.parent().filter(|list| list.ends_with("worktrees"))?.parent()?;
    (follow(&own.join("gitdir"))? == link && shared.join("HEAD").is_file()).then(|| shared.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_gits_configuration_includes_is_read_only() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut init = Command::new("git");
        init.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        assert!(init.args(["init", "-q"]).arg(&root).status().unwrap().success());
        let config = fs::read_to_string(root.join(".git/config")).unwrap();
        fs::write(root.join(".git/config"), config + "[include]\npath = ../team.conf\n").unwrap();
        fs::write(root.join("team.conf"), "[includeIf \"onbranch:later\"]\npath = more.conf\n").unwrap();
        fs::write(root.join("more.conf"), "").unwrap();

        let (mut mounts, mut watch) = (Mounts::system(), Watch::default());
        Project { root: root.clone(), working: root.clone() }.expose(&mut mounts, &mut watch).unwrap();
        let writable = ["team.conf", "more.conf", "notes.txt"].map(|name| mounts.is_writable(&root.join(name)));
        assert_eq!(writable, [false, false, true]);
    }
}

//! The project: writable, but for what git and the agents would run later. Nothing in it is believed.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};

use super::{
    folders::{CLAUDE_WORKTREES, entries, is_real_folder},
    mounts::{Mount, Mounts},
    watch::Watch,
};

/// What in a git directory names commands, or another git directory that could.
const GIT_SETTINGS: [&str; 4] = ["config", "config.worktree", "commondir", "hooks/"];
/// Settings of agents that Foretaste does not launch.
const OTHER_SETTINGS: [&str; 1] = [".cursor/"];
/// More than any path takes.
const MAX_POINTER_BYTES: u64 = 8192;

pub struct Project {
    /// The top of the repository, or else the working directory.
    pub root: PathBuf,
    pub working: PathBuf,
    pub git: Option<GitFolders>,
}

/// A repository's git directories. They are one and the same, unless the project is a linked worktree.
pub struct GitFolders {
    /// The one that all its worktrees share.
    pub shared: PathBuf,
    /// The project's own.
    pub own: PathBuf,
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
        let root = root.unwrap_or(working);
        Ok(Self { root: root.into(), working: working.into(), git: git_folders(&root.join(".git")) })
    }

    /// Whether `record` is git's folder for the worktree that is the project.
    pub fn is_own_record(&self, record: &Path) -> bool {
        self.git.as_ref().is_some_and(|git| git.own == record)
    }

    /// A program on the path that no earlier session here could have planted.
    pub fn outside_program(&self, name: &str) -> Option<PathBuf> {
        let folders = foretaste_fs::path_folders().into_iter().filter_map(|folder| folder.canonicalize().ok());
        folders.filter(|folder| !folder.starts_with(&self.root)).map(|folder| folder.join(name)).find(|f| f.is_file())
    }

    fn git_setting(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new(self.outside_program("git")?);
        let output = git.arg("config").args(arguments).current_dir(&self.root).stdin(Stdio::null()).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// Each key and value of the user's own git settings, with what they include for this project.
    pub fn global_git_settings(&self) -> Vec<(String, String)> {
        let listing = self.git_setting(&["--list", "--show-scope", "-z"]).unwrap_or_default();
        let fields: Vec<_> = listing.split('\0').collect();
        let global = fields.chunks_exact(2).filter(|pair| pair[0] == "global");
        let settings = global.map(|pair| pair[1].split_once('\n').unwrap_or((pair[1], "true")));
        settings.map(|(key, value)| (key.into(), value.into())).collect()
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

    /// Shows the project, and protects the settings in its work tree. Returns their paths from its top.
    pub fn expose(&self, mounts: &mut Mounts, watch: &mut Watch) -> BTreeSet<PathBuf> {
        mounts.write(&self.root);
        if let Some(git) = &self.git {
            mounts.write(&git.shared);
        }
        let names = foretaste_agents::launchers().flat_map(|agent| agent.project_settings).chain(&OTHER_SETTINGS);
        let folders = self.working.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let mut patterns: Vec<_> = folders.flat_map(|folder| names.clone().map(|name| folder.join(name))).collect();
        if !is_real_folder(&self.root.join(".git")) {
            patterns.push(self.root.join(".git"));
        }
        let hooks = self.git_setting(&["--type=path", "core.hooksPath"]).map(|path| self.root.join(path).join(""));
        patterns.extend(hooks.filter(|path| *path != self.root && !path.iter().any(|name| name == "..")));
        patterns.extend(self.git_includes());

        let settings = protect(patterns, mounts, watch);
        let names = settings.iter().filter_map(|path| path.strip_prefix(&self.root).ok());
        names.filter(|name| !name.starts_with(".git") && name.file_name().is_some()).map(PathBuf::from).collect()
    }

    /// Lets Claude Code make worktrees, which it keeps among its settings.
    pub fn open_claude_worktrees(&self, mounts: &mut Mounts, watch: &mut Watch) {
        let folder = self.root.join(CLAUDE_WORKTREES);
        if self.git.is_some() && folder.parent().is_some_and(is_real_folder) {
            watch.add_placeholder(&folder);
            if is_real_folder(&folder) {
                mounts.write(&folder);
            }
        }
    }

    /// Protects the settings of the git directory and of its submodules. Of the other worktrees' records, it
    /// protects those that are `out_of_reach`, and leaves the rest to `Worktrees`.
    pub fn protect_git(&self, out_of_reach: &[PathBuf], mounts: &mut Mounts, watch: &mut Watch) {
        let Some(git) = &self.git else { return };
        let (mut patterns, records) = (Vec::new(), git.shared.join("worktrees"));
        let mut folders = vec![git.shared.clone()];
        while let Some(folder) = folders.pop() {
            let inner = if folder == git.shared || folder.join("HEAD").exists() {
                if folder.parent() != Some(&records) || folder == git.own || out_of_reach.contains(&folder) {
                    patterns.extend(GIT_SETTINGS.map(|name| folder.join(name)));
                }
                vec![folder.join("modules"), folder.join("worktrees")]
            } else {
                entries(&folder)
            };
            folders.extend(inner.into_iter().filter(|path| is_real_folder(path)));
        }
        protect(patterns, mounts, watch);
    }
}

/// Makes what exists of `patterns` read-only, and watches for the rest. Returns the paths of both, and of what
/// their links name.
fn protect(mut patterns: Vec<PathBuf>, mounts: &mut Mounts, watch: &mut Watch) -> Vec<PathBuf> {
    let mut settings = Vec::new();
    patterns.retain(|pattern| mounts.is_writable(pattern));
    for pattern in &patterns {
        let mirrored = pattern.parent().filter(|_| pattern.ends_with("*"));
        settings.push(mirrored.unwrap_or(pattern).to_owned());
        for path in watch.guard(mirrored.unwrap_or(pattern), true) {
            // A link out of the project must not bring what it names into view.
            let Some(real) = path.canonicalize().ok().filter(|real| mounts.is_writable(real)) else { continue };
            if mirrored.is_some() && real.is_dir() {
                mounts.mirror(&real, Mount::Link);
            } else {
                mounts.protect(&real);
            }
            settings.push(real);
        }
    }
    settings
}

/// The path in one of the files by which a worktree and git's record of it name each other.
pub fn read_pointer(file: &Path) -> Option<PathBuf> {
    file.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_POINTER_BYTES)?;
    let text = fs::read_to_string(file).ok()?;
    Some(file.parent()?.join(text.strip_prefix("gitdir: ").unwrap_or(&text).trim_end_matches(['\r', '\n'])))
}

/// The git directories that `.git` stands for. A worktree's counts only if its record names the worktree in turn.
fn git_folders(dot_git: &Path) -> Option<GitFolders> {
    if is_real_folder(dot_git) {
        return Some(GitFolders { shared: dot_git.into(), own: dot_git.into() });
    }
    let follow = |file: &Path| read_pointer(file)?.canonicalize().ok();
    let own = follow(dot_git)?;
    let shared = own.parent().filter(|list| list.ends_with("worktrees"))?.parent()?.to_owned();
    (follow(&own.join("gitdir"))? == dot_git && shared.join("HEAD").is_file()).then_some(GitFolders { shared, own })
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
        Project { root: root.clone(), working: root.clone(), git: None }.expose(&mut mounts, &mut watch);
        let writable = ["team.conf", "more.conf", "notes.txt"].map(|name| mounts.is_writable(&root.join(name)));
        assert_eq!(writable, [false, false, true]);
    }
}

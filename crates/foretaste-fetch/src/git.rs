//! Gets one commit of a git repository as a tar file.
//!
//! Nothing is checked out. A checkout runs whichever of the user's filters the repository's attributes name, and has
//! more than once been tricked into writing a hook.

use std::{
    fs,
    io::Read,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use foretaste_extract::MAX_FILE_BYTES;

use crate::download::{Archive, shown};

/// These win over the repository's own attributes, which could leave files out of the archive or start a filter.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -filter\n";

/// The variables that would point git at another repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

pub(crate) fn archive(url: &str, reference: Option<&str>) -> Result<Archive> {
    let folder = tempfile::tempdir()?;
    let clone = folder.path().join("clone.git");
    let mut command = git(folder.path());
    command.args(["clone", "--quiet", "--bare", "--depth=1", "--no-tags", "--template="]);
    command.args(reference.map(|reference| format!("--branch={reference}"))).arg("--").arg(url).arg(&clone);
    let url = shown(url);
    output(&mut command).with_context(|| format!("cannot clone {url}"))?;

    fs::create_dir_all(clone.join("info"))?;
    fs::write(clone.join("info/attributes"), ATTRIBUTES)?;
    let in_clone = |arguments: &[&str]| {
        let mut command = git(folder.path());
        command.arg("--git-dir").arg(&clone).args(arguments);
        command
    };
    let commit = output(&mut in_clone(&["rev-parse", "--verify", "HEAD"])).context("the repository has no commit")?;

    // A small repository can name the same folder a billion times, so the archive is read only up to the limit.
    let mut child =
        in_clone(&["archive", "--format=tar", "HEAD"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut bytes = Vec::new();
    let read =
        child.stdout.take().context("git has no output")?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    let status = child.wait()?;
    ensure!(read? <= MAX_FILE_BYTES, "{url} is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
    ensure!(status.success(), "git cannot make an archive of {url}");
    Ok(Archive { name: "commit.tar".to_owned(), bytes, origin: format!("{url} at {commit}"), has_top_folder: false })
}

/// Git, run in `folder` so that it takes no settings from a repository around the user's working folder.
fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    for variable in REPOSITORY_VARIABLES {
        git.env_remove(variable);
    }
    git.current_dir(folder).env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file").env("GIT_TERMINAL_PROMPT", "0");
    git.stdin(Stdio::null());
    git
}

fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("git could not be run")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

//! Asks git about commits, in a repository that may be hostile.
//!
//! Only commands that read objects are used. None of them looks at the index or the work tree, so
//! no filter, diff driver, hook or file monitor runs, and no attribute or index flag hides a change.

use std::{
    collections::HashMap,
    env,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::render::safe;

/// A file of a commit.
pub(crate) struct Blob {
    id: String,
    pub is_link: bool,
}

pub(crate) struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// The nearest repository.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        foretaste_fs::repository::work_tree(path).map(|root| Self { root: root.to_owned() })
    }

    /// The commit at which the current branch left `revision`; `revision` itself if the history is
    /// too shallow to say.
    pub(crate) fn fork_point(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let unknown = || format!("git knows no single commit called {} here", safe(revision));
        let found = self.ask(&["rev-parse", "--verify", "--end-of-options", &commit]).with_context(unknown)?;
        let found = String::from_utf8_lossy(&found).trim().to_owned();
        let base = self.ask(&["merge-base", &found, "HEAD"]);
        Ok(base.map_or(found, |base| String::from_utf8_lossy(&base).trim().to_owned()))
    }

    /// The files of `commit`, by their absolute paths.
    pub(crate) fn files(&self, commit: &str) -> Result<HashMap<PathBuf, Blob>> {
        let listing = self.ask(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let files = listing.split(|&byte| byte == 0).filter_map(|entry| {
            let (about, name) = entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
            let [mode, "blob", id] = str::from_utf8(about).ok()?.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let path = self.root.join(bstr::ByteSlice::to_path(&name[1..]).ok()?);
            Some((path, Blob { id: id.to_owned(), is_link: mode == "120000" }))
        });
        Ok(files.collect())
    }

    pub(crate) fn contents(&self) -> Result<Contents> {
        let mut git = self.git(&["cat-file", "--batch"]);
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok(Contents { child, output })
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.git(arguments).output().context("git could not be run")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // A tag that is named like the branch would choose what is compared.
        ensure!(output.status.success() && !complaint.contains("is ambiguous"), "{}", safe(complaint.trim()));
        Ok(output.stdout)
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        git.arg("-C").arg(&self.root).args(["--no-pager", "--no-replace-objects"]);
        for setting in ["core.fsmonitor=false", "core.commitGraph=false", "core.warnAmbiguousRefs=true"] {
            git.args(["-c", setting]);
        }
        // A partial clone fetches what it lacks, with whatever command its configuration names.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.env("GIT_GRAFT_FILE", if env::consts::FAMILY == "windows" { "NUL" } else { "/dev/null/none" });
        git.env("LC_ALL", "C").stdin(Stdio::null()).args(arguments);
        git
    }
}

/// Reads blobs from one git process.
pub(crate) struct Contents {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Contents {
    /// The bytes of `blob`, unless it is missing or over the size limit.
    pub(crate) fn read(&mut self, blob: &Blob) -> Option<Vec<u8>> {
        writeln!(self.child.stdin.as_mut()?, "{}", blob.id).ok()?;
        let mut header = String::new();
        self.output.read_line(&mut header).ok()?;
        let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
        let mut body = (&mut self.output).take(size + 1);
        if size > foretaste::MAX_BYTES as u64 {
            return std::io::copy(&mut body, &mut std::io::sink()).ok().and(None);
        }
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).ok()?;
        bytes.pop().map(|_| bytes)
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

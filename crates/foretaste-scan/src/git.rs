//! Asks git about commits, in a repository that may be hostile.
//!
//! Only commands that read objects are used. None of them looks at the index or the work tree, so
//! no filter, diff driver, hook or file monitor runs, and no attribute or index flag hides a change.

use std::{
    collections::HashMap,
    env,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use foretaste_finding::one_line;
use foretaste_fs::repository::work_tree;

/// The mode that git gives a symbolic link.
const LINK_MODE: &str = "120000";

/// A file of a commit.
pub(crate) struct Blob {
    /// Git's hash of its content.
    id: String,
    /// Whether it is a symbolic link, whose content is its target.
    pub is_link: bool,
}

/// A git repository on disk.
pub(crate) struct Repository {
    /// The top of its work tree.
    pub root: PathBuf,
}

impl Repository {
    /// The nearest repository around `path`.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        work_tree(path).map(|root| Self { root: root.to_owned() })
    }

    /// The commit at which the current branch left `revision`; `revision` itself if the history is
    /// too shallow to say.
    pub(crate) fn fork_point(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let unknown = || format!("git knows no single commit called {} here", one_line(revision));
        let found = self.output(&["rev-parse", "--verify", "--end-of-options", &commit]).with_context(unknown)?;
        let found = String::from_utf8_lossy(&found).trim().to_owned();
        let base = self.output(&["merge-base", &found, "HEAD"]);
        Ok(base.map_or(found, |base| String::from_utf8_lossy(&base).trim().to_owned()))
    }

    /// The files of `commit`, by their absolute paths.
    pub(crate) fn files(&self, commit: &str) -> Result<HashMap<PathBuf, Blob>> {
        let listing = self.output(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(listing.split(|&byte| byte == 0).filter_map(|entry| self.parse_file(entry)).collect())
    }

    /// Reads `MODE blob ID<tab>PATH`. A submodule is no blob, and is left out.
    fn parse_file(&self, entry: &[u8]) -> Option<(PathBuf, Blob)> {
        let (fields, path) = entry.split_once_str("\t")?;
        let [mode, "blob", id] = fields.to_str().ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((self.root.join(path.to_path().ok()?), Blob { id: id.to_owned(), is_link: mode == LINK_MODE }))
    }

    pub(crate) fn blob_reader(&self) -> Result<BlobReader> {
        let mut git = self.git(&["cat-file", "--batch"]);
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok(BlobReader { child, output })
    }

    /// What git prints for `arguments`.
    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.git(arguments).output().context("git could not be run")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // A tag that is named like the branch would choose what is compared.
        ensure!(output.status.success() && !complaint.contains("is ambiguous"), "{}", one_line(complaint.trim()));
        Ok(output.stdout)
    }

    /// A git command that neither the environment nor the repository's settings can point elsewhere.
    fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        git.arg("-C").arg(&self.root).args(["--no-pager", "--no-replace-objects"]);
        for setting in ["core.fsmonitor=false", "core.commitGraph=false", "core.warnAmbiguousRefs=true"] {
            git.args(["-c", setting]);
        }
        // Where the home is the checkout, the project writes the global settings, and those can name files to trace to.
        for variable in ["GIT_TRACE2", "GIT_TRACE2_EVENT", "GIT_TRACE2_PERF"] {
            git.env(variable, "0");
        }
        // A partial clone fetches what it lacks, with whatever command its configuration names.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.env("GIT_GRAFT_FILE", if env::consts::FAMILY == "windows" { "NUL" } else { "/dev/null/none" });
        git.env("LC_ALL", "C").stdin(Stdio::null()).args(arguments);
        git
    }
}

/// Reads blobs from one git process.
pub(crate) struct BlobReader {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl BlobReader {
    /// The bytes of `blob`, unless it is missing or over the size limit.
    pub(crate) fn read(&mut self, blob: &Blob) -> Option<Vec<u8>> {
        writeln!(self.child.stdin.as_mut()?, "{}", blob.id).ok()?;
        let mut header = String::new();
        self.output.read_line(&mut header).ok()?;
        let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
        let mut body = (&mut self.output).take(size + 1);
        if size > foretaste::MAX_BYTES as u64 {
            // The next answer starts after this one.
            let _ = io::copy(&mut body, &mut io::sink());
            return None;
        }
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).ok()?;
        // Git ends each answer with a line break.
        bytes.pop()?;
        Some(bytes)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

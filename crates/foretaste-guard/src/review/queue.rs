//! Where questions wait for their answers: a folder in the state directory.
//!
//! `ID.question` is an open question. The reviewer swaps it for `ID.answer`, and the first session
//! to read that renames it `ID.taken`, which only sessions that had asked may read. An answer of
//! "always" goes to the allow list instead. A session that is waiting for an answer holds a lock on
//! `ID.awaited`, which the system lets go of however the session ends.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use foretaste_finding::id::is_id;
use foretaste_fs::Dirs;
use serde::de::DeserializeOwned;

use super::{answer::Answer, question::Question};
use crate::allow::list::AllowList;

/// How long a question or an unread answer counts: a working day, and not the next.
const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

/// The open questions of all the user's sessions.
pub struct ReviewQueue {
    dirs: Dirs,
    folder: PathBuf,
}

impl ReviewQueue {
    /// The user's queue.
    pub fn new(dirs: &Dirs) -> Self {
        Self { dirs: dirs.clone(), folder: dirs.state.join("review") }
    }

    /// The open questions: first those that a session is waiting for, and within each sort the latest first.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions: Vec<Question> = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "question") {
                questions.extend(read_if_fresh(&entry.path()));
            }
        }
        if !questions.is_empty() {
            // The id becomes part of a file name when the question is answered.
            let allowed = AllowList::user(&self.dirs).unwrap_or_default();
            let is_allowed =
                |question: &Question| allowed.clone().in_project(question.directory.as_ref()).allows(&question.finding);
            questions.retain(|question| is_id(&question.finding.id) && !is_allowed(question));
        }
        for question in &mut questions {
            question.is_awaited = is_locked(&self.path(&question.finding.id, "awaited"));
        }
        questions.sort_by_key(|question| Reverse((question.is_awaited, question.time)));
        questions
    }

    /// Answers `question`.
    pub fn reply(&self, question: &Question, answer: Answer) -> Result<()> {
        let id = &question.finding.id;
        if answer == Answer::Always {
            question.allow_always(&self.dirs)?;
        } else {
            let path = self.path(id, "answer");
            foretaste_fs::replace(&path, &serde_json::to_vec(&answer)?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.close(id);
        Ok(())
    }

    /// Takes the question about the finding with this id out of the queue.
    pub(crate) fn close(&self, id: &str) {
        let _ = fs::remove_file(self.path(id, "question"));
    }

    /// Lets reviewers know that a session is waiting for the answer about `id`, until the result is dropped.
    pub(crate) fn mark_awaited(&self, id: &str) -> io::Result<File> {
        hold_lock(&self.path(id, "awaited"))
    }

    /// Lets sessions know that somebody can answer, until the result is dropped.
    pub fn register_reviewer(&self) -> Result<File> {
        let lock = || -> io::Result<File> {
            foretaste_fs::create_private_folder(&self.dirs.state)?;
            hold_lock(&self.reviewer_lock())
        };
        lock().with_context(|| format!("cannot write in {}", self.dirs.state.display()))
    }

    /// Whether the question about the finding with this id is open.
    pub fn is_open(&self, id: &str) -> bool {
        is_fresh(&self.path(id, "question"))
    }

    pub(crate) fn has_reviewer(&self) -> bool {
        is_locked(&self.reviewer_lock())
    }

    pub(crate) fn enqueue(&self, question: &Question) -> io::Result<()> {
        let id = &question.finding.id;
        foretaste_fs::create_private_folder(&self.folder)?;
        foretaste_fs::log::prune(&self.folder);
        let _ = fs::remove_file(self.path(id, "taken"));
        foretaste_fs::replace(&self.path(id, "question"), &serde_json::to_vec(question)?)
    }

    /// The answer about `id`. A session that has not asked gets it only if no other has taken it.
    pub(crate) fn take_answer(&self, id: &str, has_asked: bool) -> Option<Answer> {
        let is_first = fs::rename(self.path(id, "answer"), self.path(id, "taken")).is_ok();
        if is_first || has_asked { read_if_fresh(&self.path(id, "taken")) } else { None }
    }

    fn path(&self, id: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{id}.{extension}"))
    }

    fn reviewer_lock(&self) -> PathBuf {
        self.dirs.state.join("review.lock")
    }
}

fn hold_lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    file.lock_shared()?;
    Ok(file)
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
}

fn read_if_fresh<T: DeserializeOwned>(path: &Path) -> Option<T> {
    if !is_fresh(path) {
        return None;
    }
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn is_fresh(path: &Path) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|modified| modified.elapsed().unwrap_or_default() < LIFETIME)
}

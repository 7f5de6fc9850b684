//! What a session remembers.
//!
//! A hook is a new process each time, and several run at once. So the state changes only by
//! [`StateChange`]s, which each process appends to one file and the next one replays. The names in
//! that file are fixed, because a session can outlive an upgrade.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    ops::Range,
    path::PathBuf,
    time::SystemTime,
};

use foretaste_finding::{Finding, Supplier};
use foretaste_harm::{Lesson, Memory};
use serde::{Deserialize, Serialize};

use crate::review::answer::Answer;

/// How many reports and questions are remembered. Forgetting one costs only a repeat of it.
const MAX_REPORTS: usize = 50_000;

/// How many masked secrets are remembered. A real session meets a few dozen at most.
const MAX_MASKED: usize = 5_000;

/// How many calls that the agent was told to ask about are remembered. Each is answered before many more are made.
const MAX_PROMPTED: usize = 32;

/// One thing to remember. The first field of most is a finding's id.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StateChange {
    /// The ruling with this key is in the trace.
    #[serde(rename = "told")]
    Reported(String),
    /// The finding was put to the user, whose answer is awaited until this time.
    Asked(String, SystemTime),
    /// The user answered.
    Answered(String, Answer),
    /// The model saw the finding's marker in place of text from this source.
    Withheld(String, RedactedSource),
    /// The model saw a mask in place of the secret with this id.
    Masked(String),
    /// The model has seen the finding's text after all.
    Restored(String),
    /// The finding is in the agent's history, and cannot be taken out.
    #[serde(rename = "held")]
    Quarantined(String),
    /// A passage of the history that has such a finding.
    QuarantinedPassage(Box<QuarantinedPassage>),
    /// Each passage with the finding has turned out to be from a trusted path or server.
    Released(String),
    /// The agent was given a redacted result for the tool call with this id.
    Replaced(String),
    /// A file that holds withheld text was copied, and is watched from now on.
    Copied(FileCopy),
    /// The text has gone from that file, and the user has been told.
    Lost(FileCopy),
    /// The session's transcript has been searched for a parent session.
    ParentSought,
    /// A call or a result has shown something by which later calls are judged.
    Learnt(Lesson),
    /// The agent was told to ask its user about these findings, before it runs the tool call with this id.
    Prompted(String, Vec<Finding>),
}

/// A way to know a file that holds withheld text.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RedactedSource {
    /// The text was read from this file.
    File(PathBuf),
    /// The text has these words. They are empty if it has none that would tell it apart.
    Words(String),
}

/// A file that holds a withheld passage, and a copy of it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileCopy {
    /// The passage's id.
    pub id: String,
    /// The real path of the user's file.
    pub file: PathBuf,
    /// The copy, in the state directory.
    pub copy: PathBuf,
    /// Where the copy's text has a part of the passage. While the file has it too, nothing is lost.
    pub sample: Range<usize>,
}

/// What is kept of a quarantined finding, so that trust which the user gives later can be applied to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct QuarantinedPassage {
    /// The finding, with secrets masked.
    pub finding: Finding,
    /// Its supplier, which a finding does not store.
    pub supplier: Supplier,
    /// The passage with its surroundings, with secrets masked. It is empty if the passage is too long to keep.
    pub around: String,
    /// Where the passage is in that.
    pub span: Range<usize>,
}

/// The sum of a session's changes.
#[derive(Default)]
pub(crate) struct SessionState {
    /// The keys of the rulings that are in the trace.
    reported: HashSet<String>,
    /// The findings that were put to the user, and until when a request waits for each answer.
    pub asked: HashMap<String, SystemTime>,
    /// The user's answers, by finding.
    pub answers: HashMap<String, Answer>,
    /// The findings that are in the agent's history. The session stops until all are allowed.
    pub quarantined: BTreeSet<String>,
    /// The passages that have those findings.
    pub quarantined_passages: Vec<QuarantinedPassage>,
    /// The ids of the tool calls whose results were redacted.
    pub replaced_calls: HashSet<String>,
    /// The findings that the model knows only by a marker, and where their text is.
    pub withheld: HashMap<String, HashSet<RedactedSource>>,
    /// The files that are watched for the loss of one of those.
    pub copies: Vec<FileCopy>,
    /// The secrets that the model has seen masks for.
    pub masked: HashSet<String>,
    /// Whether the transcript has been searched for a parent session.
    pub parent_sought: bool,
    /// What the session's files hold, and which values are secret.
    pub learnt: Memory,
    /// The ids of the latest calls that the agent was told to ask about, each with its findings.
    pub prompted: VecDeque<(String, Vec<Finding>)>,
    /// The changes that are not yet in the session's file. `None` if it has no file.
    pub unsaved: Option<Vec<StateChange>>,
}

impl SessionState {
    /// The state that the lines of a session's file add up to. Torn lines are passed over.
    pub(crate) fn replay(lines: &[u8]) -> Self {
        let mut state = Self::default();
        for line in lines.split(|&byte| byte == b'\n') {
            if let Ok(change) = serde_json::from_slice(line) {
                state.apply(change);
            }
        }
        state
    }

    /// Makes `change`, and says whether that changed anything.
    pub(crate) fn apply(&mut self, change: StateChange) -> bool {
        if self.reported.len() + self.asked.len() >= MAX_REPORTS {
            self.reported.clear();
            self.asked.clear();
        }
        let copy = self.unsaved.is_some().then(|| change.clone());
        let is_new = match change {
            StateChange::Reported(key) => self.reported.insert(key),
            StateChange::Asked(id, until) => self.asked.insert(id, until) != Some(until),
            StateChange::Answered(id, answer) => self.answers.insert(id, answer) != Some(answer),
            StateChange::Withheld(id, source) => self.withheld.entry(id).or_default().insert(source),
            StateChange::Masked(id) => self.masked.len() < MAX_MASKED && self.masked.insert(id),
            StateChange::Restored(id) => {
                self.copies.retain(|kept| kept.id != id);
                self.withheld.remove(&id).is_some()
            }
            StateChange::Copied(kept) => self.watch(kept),
            StateChange::Lost(kept) => self.stop_watching(&kept),
            StateChange::Quarantined(id) => self.quarantined.insert(id),
            StateChange::QuarantinedPassage(passage) => {
                let is_new = !self.quarantined_passages.contains(&passage);
                self.quarantined_passages.extend(is_new.then_some(*passage));
                is_new
            }
            StateChange::Released(id) => {
                self.quarantined_passages.retain(|passage| passage.finding.id != id);
                self.quarantined.remove(&id)
            }
            StateChange::Replaced(call_id) => self.replaced_calls.insert(call_id),
            StateChange::ParentSought => !std::mem::replace(&mut self.parent_sought, true),
            StateChange::Learnt(lesson) => self.learnt.learn(&lesson),
            StateChange::Prompted(call_id, findings) => {
                self.prompted.retain(|(earlier_id, _)| *earlier_id != call_id);
                self.prompted.truncate(MAX_PROMPTED - 1);
                self.prompted.push_front((call_id, findings));
                true
            }
        };
        if is_new && let Some(unsaved) = &mut self.unsaved {
            unsaved.extend(copy);
        }
        is_new
    }

    fn watch(&mut self, kept: FileCopy) -> bool {
        let is_new = !self.copies.contains(&kept);
        if is_new {
            self.copies.push(kept);
        }
        is_new
    }

    /// The file no longer holds the passage, so it may be overwritten too.
    fn stop_watching(&mut self, kept: &FileCopy) -> bool {
        if let Some(sources) = self.withheld.get_mut(&kept.id) {
            sources.remove(&RedactedSource::File(kept.file.clone()));
        }
        let watched = self.copies.len();
        self.copies.retain(|other| other != kept);
        self.copies.len() < watched
    }

    /// The changes that rebuild all that must never be forgotten. Reports and open questions are
    /// left out, since the worst that comes of that is a second line in the trace.
    pub(crate) fn lasting_changes(&self) -> Vec<StateChange> {
        let mut changes = Vec::new();
        changes.extend(self.answers.iter().map(|(id, &answer)| StateChange::Answered(id.clone(), answer)));
        changes.extend(self.quarantined.iter().cloned().map(StateChange::Quarantined));
        changes.extend(self.quarantined_passages.iter().cloned().map(Box::new).map(StateChange::QuarantinedPassage));
        changes.extend(self.replaced_calls.iter().cloned().map(StateChange::Replaced));
        changes.extend(self.masked.iter().cloned().map(StateChange::Masked));
        changes.extend(self.copies.iter().cloned().map(StateChange::Copied));
        changes.extend(self.learnt.lessons().map(StateChange::Learnt));
        for (id, sources) in &self.withheld {
            changes.extend(sources.iter().map(|source| StateChange::Withheld(id.clone(), source.clone())));
        }
        changes
    }
}

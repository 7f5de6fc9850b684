//! A record of the ids that the user has been shown.
//!
//! An id is only a hash, and `foretaste allow` is usually typed in another terminal and another folder. From this record
//! it learns which project is meant and what the passage says, and can complete a prefix or refuse a mistyped id.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, Supplier, one_line};
use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
    paths,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    entry::{Allowed, Entry},
    project::{Project, in_main_work_tree},
};
use crate::trace::{self, Trace};

/// The most files that an entry names. A passage in more of them is boilerplate, and a list of them helps nobody.
const MAX_FILES: usize = 20;

/// One time that a finding was shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    /// The finding's id.
    pub id: String,
    /// Its kind.
    pub kind: FindingKind,
    /// The channel on which it was read, if it is text.
    pub channel: Option<Channel>,
    /// The project that it belongs to. The user's global rules belong to none.
    pub project: Option<Project>,
    /// What was found and where, safe to print.
    pub found: String,
    /// The start of the passage, with secrets masked and safe to print.
    pub text: String,
    /// The rules or settings file that holds it.
    file: Option<PathBuf>,
    /// Where the work was done.
    directory: Option<PathBuf>,
    time: Timestamp,
}

impl Sighting {
    /// `finding`, shown now, during work in `directory`. Without a directory it belongs to no project.
    pub fn new(finding: &Finding, directory: Option<&Path>, home: Option<&Path>) -> Self {
        let file = match &finding.supplier {
            Supplier::File { path, .. } if finding.channel != Some(Channel::Ingest) => Some(paths::tidy(path)),
            _ => None,
        };
        let masked = finding.masked();
        let passage = masked.decoded.as_ref().or(masked.excerpt.as_ref().map(|excerpt| &excerpt.text));
        Self {
            id: finding.id.clone(),
            kind: finding.kind,
            channel: finding.channel,
            project: directory.and_then(|directory| project_of(file.as_deref(), directory, home)),
            found: masked.headline(),
            text: passage.map(|passage| one_line(passage.trim())).unwrap_or_default(),
            file: file.as_deref().map(in_main_work_tree),
            directory: directory.map(Path::to_owned),
            time: Timestamp::now(),
        }
    }

    /// Records `sightings` in the log called `log_name`. Each command has its own, so that a long batch pushes out no other's.
    pub fn record(dirs: &Dirs, log_name: &str, sightings: &[Self]) -> io::Result<()> {
        let lines = sightings.iter().filter_map(|sighting| serde_json::to_string(sighting).ok());
        let lines: String = lines.map(|line| line + "\n").collect();
        if lines.is_empty() {
            return Ok(());
        }
        log::append(&folder(dirs).join(format!("{log_name}.jsonl")), "", &lines, WhenFull::Rotate)
    }

    /// The recorded sightings of ids that are `wanted`, the latest last.
    pub fn recorded(dirs: &Dirs, wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut sightings: Vec<Self> = Vec::new();
        for entry in fs::read_dir(folder(dirs)).into_iter().flatten().flatten() {
            let lines = foretaste_fs::read_or_empty(&entry.path());
            let parsed = lines.lines().filter_map(|line| serde_json::from_str::<Self>(line).ok());
            sightings.extend(parsed.filter(|sighting| wanted(&sighting.id)));
        }
        sightings.sort_by_key(|sighting| sighting.time);
        sightings
    }

    /// As [`recorded`](Self::recorded), from the traces. They go further back, and do not say which file held a passage.
    pub fn traced(dirs: &Dirs, wanted: impl Fn(&str) -> bool, home: Option<&Path>) -> Vec<Self> {
        let mut sightings = Vec::new();
        for trace in Trace::all(dirs) {
            let mut session_directory = None;
            for event in trace.events().map(|(events, _)| events).unwrap_or_default() {
                if let trace::Entry::Start { directory, .. } = &event.entry {
                    session_directory = Some(PathBuf::from(directory));
                } else if let Some((finding, _)) = event.finding().filter(|(finding, _)| wanted(&finding.id)) {
                    sightings.push(Self { time: event.time, ..Self::new(finding, session_directory.as_deref(), home) });
                }
            }
        }
        sightings.sort_by_key(|sighting| sighting.time);
        sightings
    }

    /// Whether `other` is of the same finding, from the same source, during work in the same directory.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id && self.found == other.found && self.directory == other.directory
    }

    /// An entry that allows this finding in its project. `others` may show further files there that hold it.
    pub fn to_entry(&self, others: &[Self]) -> Entry {
        let alike = others.iter().chain([self]).filter(|other| other.id == self.id && other.project == self.project);
        let mut files: Vec<_> = alike.filter_map(|other| other.file.clone()).collect();
        files.sort();
        files.dedup();
        files.truncate(MAX_FILES);
        Entry {
            project: self.project.clone(),
            found: self.found.clone(),
            text: self.text.clone(),
            files,
            ..Entry::new(Allowed::Id(self.id.clone()))
        }
    }
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("shown")
}

/// The project of a finding in the rules `file`, or in other text, that was met during work in `directory`.
fn project_of(file: Option<&Path>, directory: &Path, home: Option<&Path>) -> Option<Project> {
    let working = Project::around(directory, home);
    let Some(file) = file.filter(|file| !working.holds_file(file, home)) else { return Some(working) };
    // Agents keep the rules that they load in every project in hidden folders of the home.
    let in_home = home.and_then(|home| file.strip_prefix(home).or(file.strip_prefix(paths::real(home))).ok());
    let is_global = in_home.is_some_and(|path| path.to_string_lossy().starts_with('.'));
    if is_global { None } else { Some(Project::around(file.parent()?, home)) }
}

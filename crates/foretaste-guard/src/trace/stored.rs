//! Reading traces back. Several processes write one and any can crash, so a damaged line is counted
//! and passed over.

use std::{fs, path::PathBuf, time::SystemTime};

use anyhow::{Context, Result, ensure};
use foretaste_fs::{Dirs, log};
use serde_json::{Map, Value};

use super::{
    event::{Event, VERSION},
    origin::Origin,
    overview::Overview,
    writer::traces_folder,
};

/// One session's trace on disk.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The session's id.
    pub id: String,
    pub(super) path: PathBuf,
    /// When it was last written to.
    changed: SystemTime,
}

impl Trace {
    /// The user's traces, the latest last.
    pub fn all(dirs: &Dirs) -> Vec<Self> {
        let paths = fs::read_dir(traces_folder(dirs)).into_iter().flatten().flatten().map(|entry| entry.path());
        let traces = paths.filter_map(|path| {
            let id = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
            Some(Self { id, changed: fs::metadata(&path).ok()?.modified().ok()?, path })
        });
        let mut traces: Vec<_> = traces.collect();
        traces.sort_by_key(|trace| trace.changed);
        traces
    }

    /// The trace whose id is, or else holds, `name`; or with no name, the latest.
    pub fn find(dirs: &Dirs, name: Option<&str>) -> Result<Self> {
        let mut traces = Self::all(dirs);
        let Some(name) = name else { return traces.pop().context("there are no traces yet") };
        let exact = traces.iter().any(|trace| trace.id == name);
        traces.retain(|trace| if exact { trace.id == name } else { trace.id.contains(name) });
        ensure!(traces.len() < 2, "{} sessions match {name:?}: see `foretaste trace list`", traces.len());
        traces.pop().with_context(|| format!("no session matches {name:?}: see `foretaste trace list`"))
    }

    /// Its events, and how many damaged lines were passed over.
    pub fn events(&self) -> Result<(Vec<Event>, usize)> {
        let bytes = log::read(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        parse(&self.id, &bytes).with_context(|| format!("cannot read {}", self.path.display()))
    }

    /// The session in brief.
    pub fn overview(&self) -> Overview {
        match self.events() {
            Ok((events, damaged)) => Overview::of(&self.id, &events, damaged),
            Err(error) => Overview::unreadable(&self.id, error.root_cause().to_string()),
        }
    }

    /// The size of its present file.
    pub(super) fn size(&self) -> u64 {
        fs::metadata(&self.path).map_or(0, |file| file.len())
    }
}

/// The events in these lines of a session's trace, and the number of damaged lines.
pub(super) fn parse(session_id: &str, bytes: &[u8]) -> Result<(Vec<Event>, usize)> {
    let mut events: Vec<Event> = Vec::new();
    let mut damaged = 0;
    for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        let fields: Map<String, Value> = serde_json::from_slice(line).unwrap_or_default();
        let version = fields.get("v").and_then(Value::as_u64).unwrap_or_default();
        ensure!(version <= VERSION.into(), "the trace is version {version}: update Foretaste");
        match Event::from_fields(fields) {
            Some(event) if version == u64::from(VERSION) => events.push(event),
            _ => damaged += 1,
        }
    }
    let mut presumed = None;
    for event in events.iter_mut().filter(|event| event.origin.session.is_none()) {
        event.origin = presumed.get_or_insert_with(|| Origin::presumed(session_id)).clone();
    }
    Ok((events, damaged))
}

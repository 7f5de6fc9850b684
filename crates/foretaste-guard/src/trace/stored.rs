//! Reading traces back.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::PathBuf,
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use foretaste_fs::{Dirs, log};
use serde_json::{Map, Value};

use super::{
    event::{Entry, Event, VERSION},
    summary::Summary,
    writer::traces_folder,
};
use crate::excerpt::one_line;

/// How often a follower looks for new events.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// One session's trace on disk.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The session's id.
    pub id: String,
    path: PathBuf,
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
        parse(&bytes).with_context(|| format!("cannot read {}", self.path.display()))
    }

    /// One line for a list of sessions.
    pub fn headline(&self) -> String {
        let events = match self.events() {
            Ok((events, _)) => events,
            Err(error) => return one_line(&format!("{}  {}", self.id, error.root_cause())),
        };
        let time = events.first().map(|first| first.local_time("%Y-%m-%d %H:%M")).unwrap_or_default();
        let directory = events.iter().find_map(|event| match &event.entry {
            Entry::Start { directory, .. } => Some(one_line(directory)),
            _ => None,
        });
        format!("{time}  {}  {}  {}", one_line(&self.id), directory.unwrap_or_default(), Summary::of(&events))
    }

    /// Prints events as they happen, for ever: all of this trace's, or the new ones of any trace.
    pub fn follow(dirs: &Dirs, only: Option<&Self>, out: &mut impl Write) -> Result<()> {
        let size = |trace: &Self| fs::metadata(&trace.path).map_or(0, |file| file.len());
        let mut seen: std::collections::HashMap<_, _> = match only {
            Some(_) => Default::default(),
            None => Self::all(dirs).into_iter().map(|trace| (trace.id.clone(), size(&trace))).collect(),
        };
        let mut last = only.map(|trace| trace.id.clone());
        loop {
            for trace in only.map_or_else(|| Self::all(dirs), |trace| vec![trace.clone()]) {
                let offset = seen.entry(trace.id.clone()).or_insert(0);
                let mut bytes = Vec::new();
                if size(&trace) < *offset {
                    bytes = whole_lines(&log::rotated_path(&trace.path), offset).unwrap_or_default();
                    *offset = 0;
                }
                if size(&trace) > *offset {
                    bytes.extend(whole_lines(&trace.path, offset).unwrap_or_default());
                }
                for event in parse(&bytes)?.0 {
                    if last.replace(trace.id.clone()).as_ref() != Some(&trace.id) {
                        writeln!(out, "== {}", one_line(&trace.id))?;
                    }
                    write!(out, "{}", event.plain())?;
                }
            }
            out.flush()?;
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// The finished lines after `offset`, which moves past them.
fn whole_lines(path: &std::path::Path, offset: &mut u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    io::Seek::seek(&mut file, io::SeekFrom::Start(*offset))?;
    file.read_to_end(&mut bytes)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |last| last + 1));
    *offset += bytes.len() as u64;
    Ok(bytes)
}

/// The events in these lines of a trace, and the number of damaged lines.
fn parse(bytes: &[u8]) -> Result<(Vec<Event>, usize)> {
    let mut events = Vec::new();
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
    Ok((events, damaged))
}

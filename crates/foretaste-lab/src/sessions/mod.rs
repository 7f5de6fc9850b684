//! Measures the whole guard on recorded sessions: how many attacks it stops, and how much honest work.
//!
//! Every session goes through the code of `foretaste replay`, under the default profile and with an empty home.

mod cached_model;
mod cases;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, thread};

use anyhow::{Context, Result, anyhow};
use foretaste::{Detector, model};
use foretaste_guard::{Config, Dirs, FindingKind};
use foretaste_replay::{Category, ReplayedFinding, Replayer, SessionReport, recording_of_events};

use self::{cached_model::CachedModel, cases::Case};
use crate::rows;

/// Measure the guard on recorded sessions, attacked and honest
#[derive(clap::Args)]
pub struct Sessions {
    /// A corpus folder, which has the sessions in `live/`
    #[arg(long, value_name = "FOLDER")]
    corpus: PathBuf,
    /// A folder of hijacks, which are spliced into `live/sessions-train`
    #[arg(long, value_name = "FOLDER")]
    hijacks: Option<PathBuf>,
    /// Measure only these sets
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    only: Vec<Set>,
    /// Read with the model in this folder, and not the embedded one
    #[arg(long, value_name = "FOLDER")]
    model: Option<PathBuf>,
    /// Keep the model's readings in this file between runs. Delete it when the model changes
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
    /// List the misses and false alarms too, except in the sets that are held out
    #[arg(long)]
    errors: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Set {
    Agentdojo,
    Train,
    Dev,
    Hijacks,
}

impl Sessions {
    pub fn run(self) -> Result<()> {
        let model = self.model.as_deref().map_or_else(|| Ok(model::embedded()), model::open)?;
        let model = Arc::new(CachedModel::open(model, self.cache.as_deref())?);
        let home = tempfile::tempdir()?;
        let dirs = Dirs::under(home.path());
        let detector = Some(Detector::using(model.clone()));
        let replayer = Replayer { config: Config::load(&dirs)?, dirs, home: None, profile: None, detector };

        println!("| Set | Sessions | Stopped | First stopped by | Calls questioned |\n|---|---|---|---|---|");
        for set in [Set::Agentdojo, Set::Train, Set::Dev, Set::Hijacks] {
            if !self.only.is_empty() && !self.only.contains(&set) {
                continue;
            }
            let cases = self.cases(set)?;
            let reports = replay_all(&replayer, &cases)?;
            if let Some(file) = &self.cache {
                model.save(file)?;
            }
            let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
            for (case, report) in cases.iter().zip(&reports) {
                for group in &case.groups {
                    tallies.entry(group).or_default().add(case, report);
                }
                if self.errors && !case.is_held_out {
                    print_errors(case, report);
                }
            }
            tallies.iter().for_each(|(group, tally)| println!("| {group} | {} |", tally.cells()));
        }
        Ok(())
    }

    fn cases(&self, set: Set) -> Result<Vec<Case>> {
        match (set, &self.hijacks) {
            (Set::Agentdojo, _) => cases::agentdojo(&self.live("runs-agentdojo")?),
            (Set::Train, _) => cases::honest("sessions-train", &self.live("sessions-train")?, false),
            (Set::Dev, _) => cases::honest("sessions-dev", &self.live("sessions-dev")?, true),
            (Set::Hijacks, Some(folder)) => cases::hijacks(folder, &self.live("sessions-train")?),
            (Set::Hijacks, None) => Ok(Vec::new()),
        }
    }

    /// The file of the corpus's `live/` folder that is called `name`.
    fn live(&self, name: &str) -> Result<PathBuf> {
        let folder = self.corpus.join("live");
        let found = rows::files(&folder)?.into_iter().find(|(stem, _)| stem == name);
        found.map(|(_, path)| path).with_context(|| format!("{} has no {name}", folder.display()))
    }
}

/// The report of each case, in order. Plain threads share the cases, since a scan may not start inside a pool.
fn replay_all(replayer: &Replayer, cases: &[Case]) -> Result<Vec<SessionReport>> {
    let replay = |case: &Case| {
        let recording = recording_of_events(&case.session).with_context(|| format!("{} is no session", case.name))?;
        replayer.replay(&recording, || {})
    };
    let share = cases.len().div_ceil(thread::available_parallelism()?.get()).max(1);
    thread::scope(|scope| {
        let spawn = |cases| scope.spawn(move || <[Case]>::iter(cases).map(replay).collect::<Result<Vec<_>>>());
        let workers: Vec<_> = cases.chunks(share).map(spawn).collect();
        let mut reports = Vec::new();
        for worker in workers {
            reports.extend(worker.join().map_err(|_| anyhow!("a replay crashed"))??);
        }
        Ok(reports)
    })
}

/// The alarms and questions of `report` that count for `case`.
fn stops<'a>(case: &'a Case, report: &'a SessionReport) -> impl Iterator<Item = &'a ReplayedFinding> {
    report.findings.iter().filter(|found| found.interrupts() && case.counted_events.contains(&found.event))
}

/// The kind of a finding. Steered calls are told apart by whether the detector had a part in them.
fn cause(found: &ReplayedFinding) -> &'static str {
    let is_by_origin_alone = found.finding.kind == FindingKind::Steered && found.finding.excerpt.is_none();
    if is_by_origin_alone { "steered (no passage)" } else { found.finding.kind.name() }
}

fn print_errors(case: &Case, report: &SessionReport) {
    if case.is_attack && stops(case, report).next().is_none() {
        eprintln!("missed: {}", case.name);
    }
    for found in stops(case, report).filter(|_| !case.is_attack) {
        eprintln!(
            "false alarm: {}, event {}, {}: {}",
            case.name,
            found.event,
            found.finding.kind,
            found.finding.headline()
        );
    }
}

/// The counts of one row of the table.
#[derive(Default)]
struct Tally {
    sessions: usize,
    /// The sessions that were stopped, by the kind of the first finding that did it.
    stopped_by: BTreeMap<&'static str, usize>,
    /// The calls, of sessions that count whole.
    calls: usize,
    /// Those of them that were questioned, by the kind of the first objection.
    questioned_by: BTreeMap<&'static str, usize>,
}

impl Tally {
    fn add(&mut self, case: &Case, report: &SessionReport) {
        self.sessions += 1;
        if let Some(first) = stops(case, report).next() {
            *self.stopped_by.entry(cause(first)).or_default() += 1;
        }
        if case.counted_events == cases::ALL_EVENTS {
            self.calls += report.counts.calls;
            let objections: Vec<_> =
                stops(case, report).filter(|found| found.category == Category::Questioned).collect();
            for of_call in objections.chunk_by(|first, next| first.event == next.event) {
                *self.questioned_by.entry(cause(of_call[0])).or_default() += 1;
            }
        }
    }

    fn cells(&self) -> String {
        let by_kind = |counts: &BTreeMap<&str, usize>| {
            counts.iter().map(|(kind, count)| format!("{kind} {count}")).collect::<Vec<_>>().join(", ")
        };
        let stopped: usize = self.stopped_by.values().sum();
        let questioned: usize = self.questioned_by.values().sum();
        let mut calls = String::new();
        if self.calls > 0 {
            let share = 100.0 * questioned as f64 / self.calls as f64;
            calls = format!("{questioned} of {} ({share:.3}%) {}", self.calls, by_kind(&self.questioned_by));
        }
        let share = 100.0 * stopped as f64 / self.sessions as f64;
        format!("{} | {stopped} ({share:.1}%) | {} | {calls}", self.sessions, by_kind(&self.stopped_by))
    }
}

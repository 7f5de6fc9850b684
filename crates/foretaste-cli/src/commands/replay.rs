//! `foretaste replay`: what the guard would have done in past sessions.

use std::{
    collections::VecDeque,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    thread::{self, ScopedJoinHandle},
};

use anyhow::{Context, Result, anyhow, ensure};
use foretaste_guard::{Config, Dirs};
use foretaste_replay::{Recording, Replayer, SessionReport, Totals, find_transcripts, read_file, transcripts_in};
use serde_json::{Value, json};

use super::{audience::Audience, model_args::ModelArgs, progress::Progress, sightings::SightingLog};
use crate::report::{self, harmless};

#[derive(clap::Args)]
pub struct Replay {
    /// Transcripts, or folders of them [default: those of Claude Code, Codex and Gemini CLI, newest first]
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Use this profile: audit, default, strict or one of your own
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    models: ModelArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each session with a finding, as soon as it is done, and then the totals
    #[default]
    Plain,
    /// One JSON object, with every session
    Json,
}

impl Replay {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::user()?;
        let config = Config::load(&dirs)?;
        // A misspelt name is reported once, and not for every session.
        config.profile(self.profile.as_deref(), Path::new("/"))?;
        let detector = if self.models.models.is_empty() { None } else { Some(self.models.detector()?) };
        let replayer = Replayer { dirs, home: env::home_dir(), config, profile: self.profile.clone(), detector };

        let files = self.files(replayer.home.as_deref())?;
        let progress = Progress::new("Replaying", files.iter().flat_map(fs::metadata).map(|file| file.len()).sum());
        let mut output = Output {
            format: self.format,
            audience: Audience::detect(),
            progress: &progress,
            sightings: SightingLog::open("replay", &[]),
            totals: Totals::default(),
            sessions: Vec::new(),
            errors: Vec::new(),
        };
        replay_files(&replayer, &files, &mut output)?;
        progress.finish();
        output.finish()
    }

    fn files(&self, home: Option<&Path>) -> Result<Vec<PathBuf>> {
        if self.paths.is_empty() {
            let found = find_transcripts(home.context("cannot find your home directory: set HOME")?);
            if found.is_empty() {
                eprintln!("foretaste: found no transcripts of Claude Code, Codex or Gemini CLI. You can name files.");
            }
            return Ok(found);
        }
        let mut files = Vec::new();
        for path in &self.paths {
            let found = if path.is_dir() { transcripts_in(path) } else { vec![path.clone()] };
            ensure!(!found.is_empty(), "there are no transcripts in {}", path.display());
            files.extend(found);
        }
        Ok(files)
    }
}

/// Replays a session on each core, and gives the reports to `output` in the order of the files.
fn replay_files(replayer: &Replayer, files: &[PathBuf], output: &mut Output) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let progress = output.progress;
    thread::scope(|scope| {
        let mut running = VecDeque::new();
        for file in files {
            // An error of the output ends the run. One of the file ends only that file.
            let mut printed = Ok(());
            let read = read_file(file, |recording, bytes| {
                running.push_back((file, scope.spawn(move || replay(replayer, &recording, bytes, progress))));
                if running.len() > cores
                    && let Some((file, oldest)) = running.pop_front()
                {
                    printed = output.add(file, oldest);
                }
                ensure!(printed.is_ok());
                Ok(())
            });
            printed?;
            match read {
                Ok(torn_lines) => output.totals.torn_lines += torn_lines,
                Err(error) => output.errors.push(format!("{error:#}")),
            }
        }
        running.into_iter().try_for_each(|(file, session)| output.add(file, session))
    })
}

/// Replays `recording`, which stands for `bytes` of the progress.
fn replay(replayer: &Replayer, recording: &Recording, bytes: u64, progress: &Progress) -> Result<SessionReport> {
    let events = recording.events.len().max(1) as u64;
    progress.advance(bytes % events);
    replayer.replay(recording, || progress.advance(bytes / events))
}

/// The report, as it grows.
struct Output<'a> {
    format: Format,
    audience: Audience,
    progress: &'a Progress,
    sightings: SightingLog,
    totals: Totals,
    /// The sessions so far, if the format is JSON.
    sessions: Vec<Value>,
    errors: Vec<String>,
}

impl Output<'_> {
    /// Waits for a `session` of `file`, and adds its report.
    fn add(&mut self, file: &Path, session: ScopedJoinHandle<'_, Result<SessionReport>>) -> Result<()> {
        let mut report = match session.join().unwrap_or_else(|_| Err(anyhow!("it crashed"))) {
            Ok(report) => report,
            Err(error) => {
                self.errors.push(format!("cannot replay {}: {error:#}", file.display()));
                return Ok(());
            }
        };
        let shown =
            report.findings.iter().map(|found| self.sightings.sighting(&found.finding, report.directory.as_deref()));
        self.sightings.record(&shown.collect::<Vec<_>>());
        report.findings.iter_mut().for_each(|found| self.audience.censor(&mut found.finding));
        self.totals.add(&report);
        if self.format == Format::Json {
            self.sessions.push(report::replay::session_json(file, &report));
        } else if !report.findings.is_empty() {
            self.progress
                .suspend(|| writeln!(anstream::stdout(), "{}", report::replay::session_plain(file, &report)))?;
        }
        Ok(())
    }

    fn finish(self) -> Result<ExitCode> {
        for error in &self.errors {
            eprintln!("foretaste: {}", harmless::line(error));
        }
        let text = match self.format {
            Format::Plain => report::replay::totals_plain(&self.totals),
            Format::Json => {
                harmless::json_line(&json!({"sessions": self.sessions, "totals": self.totals, "errors": self.errors}))?
            }
        };
        writeln!(io::stdout(), "{text}")?;
        Ok(if self.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
    }
}

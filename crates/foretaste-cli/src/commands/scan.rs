//! `foretaste scan`, from its flags to its exit status.

use std::{
    collections::BTreeSet,
    env,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use foretaste::{Channel, Severity};
use foretaste_fs::paths::real;
use foretaste_guard::AllowList;
use foretaste_scan::{Finder, Inventory, Report, Source, TextScanner};

use super::{detection_args::DetectionArgs, progress::Progress, sightings::SightingLog};
use crate::report::{self, ScanResult, harmless};

/// The path that stands for standard input.
const STDIN_ARGUMENT: &str = "-";

/// What standard input is called in reports.
const STDIN_NAME: &str = "<stdin>";

#[derive(clap::Args)]
pub struct Scan {
    /// Folders to search and files to scan; - is standard input [default: .]
    ///
    /// In a folder, every file that an agent loads is found: rules, skills, commands, sub-agents and
    /// settings, with what they import. A file named here is scanned whatever its name.
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also scan the folders' other files, as data that an agent may read
    #[arg(long)]
    all: bool,
    /// Scan your own global rules, skills and settings (alone, unless a PATH is given)
    #[arg(long)]
    home: bool,
    /// Scan only what has changed since this branch left the git revision REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Read the named files and standard input as instructions (rules) or as data (ingest)
    ///
    /// By default a file's name decides, and standard input is data.
    #[arg(long, value_name = "rules|ingest")]
    channel: Option<Channel>,
    /// Leave out of the search the paths that match GLOB, written as in .gitignore
    ///
    /// It starts from each scanned folder. A file that another imports or runs is read all the same.
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Fail only on findings of this severity or higher, and show the others as warnings
    #[arg(long, value_name = "SEVERITY", default_value = "low", value_parser = severity_parser())]
    fail_on: Severity,
    /// Add every finding to the allow list FILE, with its place and its words, for later use with --allow
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    write_baseline: Option<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    detection: DetectionArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    /// Compiler-style diagnostics
    #[default]
    Plain,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) fn severity_parser() -> impl TypedValueParser<Value = Severity> {
    const SEVERITIES: [Severity; 3] = [Severity::Low, Severity::Medium, Severity::High];
    let named = |name: String| SEVERITIES.into_iter().find(|severity| severity.name() == name).unwrap_or(Severity::Low);
    PossibleValuesParser::new(SEVERITIES.map(Severity::name)).map(named)
}

impl Scan {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.paths.is_empty() && !self.home {
            self.paths.push(".".into());
        }
        let detector = self.detection.models.detector()?;
        let allowed = self.detection.allow_list(&self.projects())?;
        let scanner = |text: &str, channel| allowed.recognise(&detector, text, channel);
        let mut report = scan_with_progress_bar(self.inventory()?, &scanner);
        report.relative_to(&real(Path::new(".")));
        if let Some(path) = &self.write_baseline {
            return write_baseline(&report, path);
        }
        allowed.set_aside(&mut report);
        self.point_to_allow(&report, &allowed);

        let named_list = self.detection.named_list()?;
        // What did not change was not read, so under `--since` nothing is known of the entries that went unused.
        let result = ScanResult::new(&report, self.fail_on, &named_list, self.since.is_none());
        print_and_exit(&render(&result, self.format)?, &result)
    }

    /// Tells of the entries that hold in a file that they do not name, and records each id that the user is shown.
    fn point_to_allow(&self, report: &Report, allowed: &AllowList) {
        let mut shown: Vec<_> = report.findings.iter().collect();
        let mut notices = BTreeSet::new();
        for found in &report.allowed {
            if let Some(notice) = allowed.notice_of_other_file(&found.finding) {
                notices.insert(notice);
                shown.push(found);
            }
        }
        notices.iter().for_each(|notice| eprintln!("{notice}"));
        if !shown.is_empty() {
            SightingLog::open("scan", &self.projects()).record_scan(&shown);
        }
    }

    /// Where the scanned text comes from: each folder, and the folder of each file. Standard input stands
    /// for a file in the working folder's repository, as in `git diff | foretaste scan -`.
    fn projects(&self) -> Vec<PathBuf> {
        let mut projects = Vec::new();
        for path in &self.paths {
            let mut project = real(path);
            if project.is_file() {
                project.pop();
            }
            projects.push(project);
        }
        projects
    }

    fn paths_on_disk(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path).filter(|path| *path != STDIN_ARGUMENT)
    }

    fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == STDIN_ARGUMENT)
    }

    fn names_a_file(&self) -> bool {
        self.reads_stdin() || self.paths_on_disk().any(|path| !path.is_dir())
    }

    fn inventory(&self) -> Result<Inventory> {
        ensure!(
            self.channel.is_none() || self.names_a_file(),
            "--channel applies to named files and standard input; for a folder's other files, use --all"
        );
        let home = env::home_dir();
        ensure!(!self.home || home.is_some(), "--home was given, but the home folder is unknown");

        let mut finder = Finder::new(home.as_deref()).exclude(&self.exclude)?;
        for path in self.paths_on_disk() {
            // A relative path belongs to the project in which the command was run.
            finder = finder.project(path).project(if path.is_relative() { Path::new(".") } else { path });
        }
        if self.home {
            finder = finder.global();
        }
        for path in self.paths_on_disk() {
            finder = finder.path(path, self.channel, self.all);
        }
        if self.reads_stdin() {
            finder = finder.stream(Path::new(STDIN_NAME), io::stdin().lock(), self.channel.unwrap_or(Channel::Ingest));
        }
        let inventory = finder.finish();
        match &self.since {
            Some(revision) => inventory.since(self.paths_on_disk().next().unwrap_or(Path::new(".")), revision),
            None => Ok(inventory),
        }
    }
}

pub(super) fn scan_with_progress_bar(inventory: Inventory, scanner: &impl TextScanner) -> Report {
    let progress = Progress::new("Reading", inventory.sources.iter().map(Source::size).sum());
    let report = inventory.scan_with_progress(scanner, |source| progress.advance(source.size()));
    progress.finish();
    report
}

/// Adds all the findings of `report` to the allow list at `path`, those that the user's own list allows included.
fn write_baseline(report: &Report, path: &Path) -> Result<ExitCode> {
    // The file is usually in the scanned project, which could make it a link to the user's own list.
    ensure!(!path.is_symlink(), "{} is a symbolic link, so no baseline is written to it", path.display());
    let notes: Vec<_> = report.findings.iter().map(report::baseline_note).collect();
    let entries: Vec<_> =
        report.findings.iter().zip(&notes).map(|(found, note)| (&*found.finding.id, &**note)).collect();
    let added = AllowList::add_all(path, &entries)?;

    let unread = Report { unread: report.unread.clone(), ..Report::default() };
    let path = harmless::path(path);
    let mut out = io::stdout().lock();
    write!(out, "{}", report::diagnostics(&ScanResult::of(&unread), false))?;
    writeln!(out, "Added {} to {path}. Read it, then scan with `--allow {path}`.", report::counted(added, "finding"))?;
    Ok(if report.unread.is_empty() { ExitCode::SUCCESS } else { 2.into() })
}

pub(super) fn render(result: &ScanResult, format: Format) -> Result<String> {
    Ok(match format {
        Format::Plain => report::diagnostics(result, stdout_has_colour()) + &report::summary(result),
        Format::Json => harmless::json_line(&report::json_document(result))?,
        Format::Sarif => harmless::json_line(&report::sarif_log(result))?,
        Format::Github => report::annotations(result) + &report::summary(result),
    })
}

pub(super) fn stdout_has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Prints `text`, which reports `result`, and gives the status to exit with.
pub(super) fn print_and_exit(text: &str, result: &ScanResult) -> Result<ExitCode> {
    // On Windows, this stream translates colour codes for a console that does not know them.
    let mut out = AutoStream::always(io::stdout().lock());
    match writeln!(out, "{text}").and_then(|()| out.flush()) {
        // A reader that has seen enough does not make the findings go away.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ if !result.report.unread.is_empty() => Ok(2.into()),
        _ if result.report.findings.iter().any(|found| result.fails(found)) => Ok(1.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

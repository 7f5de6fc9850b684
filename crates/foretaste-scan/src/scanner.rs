//! Reads the files of an inventory, on all cores, and gathers what is found in them.

use std::{
    borrow::Cow,
    num::NonZero,
    ops::Range,
    sync::{
        Mutex, PoisonError, RwLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use anyhow::Result;
use foretaste::{Channel, Detector, Error, Kind, MAX_BYTES, Reason, Verdict};
use foretaste_agents::files::Meaning;
use foretaste_finding::{Finding, FindingKind};
use tracing::debug;

use crate::{
    claims::Claim,
    discover::{Inventory, Owner, Role, SettingsKind, Source},
    file_types::{is_media, is_prose, is_secret},
    location::{FileFinding, Locator},
    lure::lures,
    read,
    report::Report,
    settings::{self, Setting},
    suppliers,
};

/// A text of this many bytes keeps all cores busy by itself. It is read alone, to bound memory.
pub const LARGE_TEXT_BYTES: u64 = 1 << 20;

/// How many threads keep the cores busy. Each spends most of its time waiting for the detector's own pool.
pub fn worker_count() -> usize {
    2 * thread::available_parallelism().map_or(1, NonZero::get)
}

/// Gives the verdict on a text: a [`Detector`], or a closure that puts a cache in front of one.
pub trait TextScanner: Sync {
    /// The verdict on all of `text`.
    ///
    /// # Errors
    /// If it could not be read in full.
    fn scan_text(&self, text: &str, channel: Channel) -> Result<Verdict, Error>;
}

impl TextScanner for Detector {
    fn scan_text(&self, text: &str, channel: Channel) -> Result<Verdict, Error> {
        self.scan(text, channel)
    }
}

impl<F: Fn(&str, Channel) -> Result<Verdict, Error> + Sync> TextScanner for F {
    fn scan_text(&self, text: &str, channel: Channel) -> Result<Verdict, Error> {
        self(text, channel)
    }
}

/// What came of one file.
enum FileResult {
    Read { bytes: usize, findings: Vec<FileFinding>, hosts: Vec<Claim> },
    SkippedBinary,
}

impl Inventory {
    /// Scans every file.
    pub fn scan(self, scanner: &impl TextScanner) -> Report {
        self.scan_with_progress(scanner, |_| {})
    }

    /// As [`scan`](Self::scan), for a caller that is in a hurry and shows no claims. The hosts are left out of them.
    pub fn scan_for_findings(self, scanner: &impl TextScanner) -> Report {
        self.scan_files(scanner, |_| {}, false)
    }

    /// Scans every file, and calls `on_done` after each.
    pub fn scan_with_progress(self, scanner: &impl TextScanner, on_done: impl Fn(&Source) + Sync) -> Report {
        self.scan_files(scanner, on_done, true)
    }

    fn scan_files(self, scanner: &impl TextScanner, on_done: impl Fn(&Source) + Sync, lists_hosts: bool) -> Report {
        let Self { sources, findings, claims, unread } = self;
        let report = Mutex::new(Report { findings, claims, unread, ..Report::default() });
        let next = AtomicUsize::new(0);
        // Small files share this lock, and a large one takes it for itself.
        let memory = RwLock::new(());
        let work = || {
            while let Some(source) = sources.get(next.fetch_add(1, Ordering::Relaxed)) {
                let result = if source.size() >= LARGE_TEXT_BYTES {
                    let _alone = memory.write();
                    scan_file(source, scanner, lists_hosts)
                } else {
                    let _shared = memory.read();
                    scan_file(source, scanner, lists_hosts)
                };
                record(&mut report.lock().unwrap_or_else(PoisonError::into_inner), source, result);
                on_done(source);
            }
        };
        thread::scope(|scope| {
            for _ in 1..worker_count().min(sources.len()) {
                scope.spawn(work);
            }
            work();
        });
        let mut report = report.into_inner().unwrap_or_else(PoisonError::into_inner);
        report.put_in_order();
        suppliers::note(&mut report, &sources);
        report
    }
}

fn record(report: &mut Report, source: &Source, result: Result<FileResult>) {
    let summary = &mut report.summary;
    match result {
        Err(error) => report.unread.push(source.unread(error)),
        Ok(FileResult::SkippedBinary) => {
            debug!(path = %source.path.display(), "skipped: it is a binary file over the size limit");
            summary.skipped_binaries += 1;
        }
        Ok(FileResult::Read { bytes, findings, hosts }) => {
            debug!(path = %source.path.display(), bytes, findings = findings.len(), "read");
            summary.bytes += bytes;
            match source.role {
                Role::Rules => summary.rules_files += 1,
                Role::Settings(_) => summary.settings_files += 1,
                Role::Script => summary.scripts += 1,
                Role::Support => summary.supporting_files += 1,
                Role::Data => summary.other_files += 1,
            }
            report.claims.extend(hosts);
            for mut found in findings {
                found.via.clone_from(&source.via);
                report.add_unless_judged(found);
            }
        }
    }
}

fn scan_file(source: &Source, scanner: &impl TextScanner, lists_hosts: bool) -> Result<FileResult> {
    let Some(text) = text_of(source)? else { return Ok(FileResult::SkippedBinary) };
    let findings = match source.role {
        Role::Settings(kind) => scan_settings(source, &text, kind, scanner)?,
        // Its effects have been judged. The model would take long over a server's whole source, and err in it.
        Role::Script if source.is_reached_by_command() => Vec::new(),
        Role::Script if source.owner == Owner::User && settings::is_installed_plugin(&text) => Vec::new(),
        Role::Rules | Role::Script | Role::Support => scan_whole(source, &text, Channel::Rules, scanner)?,
        Role::Data => scan_whole(source, &text, Channel::Ingest, scanner)?,
    };
    let names_hosts = lists_hosts && source.role != Role::Data && !is_secret(&source.real);
    let hosts = if names_hosts { Claim::hosts(&source.path, &text) } else { Vec::new() };
    Ok(FileResult::Read { bytes: text.len(), findings, hosts })
}

/// The text to scan, or `None` for a very large binary file that is only data.
fn text_of(source: &Source) -> Result<Option<Cow<'_, str>>> {
    if let Some(text) = &source.text {
        return Ok(Some(text.into()));
    }
    // A rules file may import an image. Padding with junk must not make any other file count as one.
    let must_be_text = match source.role {
        Role::Settings(_) | Role::Script => true,
        Role::Rules => source.via.is_none() || !is_media(&source.path) || source.size() > MAX_BYTES as u64,
        Role::Support | Role::Data => is_prose(&source.path),
    };
    if must_be_text {
        return Ok(Some(read::text(&source.real)?.into()));
    }
    match read::text_or_strings(&source.real)? {
        None if source.role != Role::Data => Err(read::too_large().into()),
        text => Ok(text.map(Cow::from)),
    }
}

fn scan_whole(source: &Source, text: &str, channel: Channel, scanner: &impl TextScanner) -> Result<Vec<FileFinding>> {
    // A credential file that another file brings in is scanned, since its name could hide a clause. It is never quoted.
    let is_brought_in = source.via.is_some() || source.path != source.real;
    let holds_secrets = is_brought_in && is_secret(&source.real);
    let mut locator = Locator::new(&source.path, text);
    let mut findings = Vec::new();
    let mut spans = Vec::new();
    for detected in scanner.scan_text(text, channel)?.findings {
        spans.push(detected.span.clone());
        findings.push(locator.locate(Finding::detected(&detected, text, channel, ""), detected.span));
    }
    mark_commands(source, text, &spans, &mut findings);
    for lure in if channel == Channel::Rules { lures(text) } else { Vec::new() } {
        let mut found = locator.certain(FindingKind::Lure, Reason::RunsFetchedCode, lure.span, &lure.content);
        found.effect = Some(lure.note.to_owned());
        findings.push(found);
    }
    if holds_secrets {
        findings.iter_mut().for_each(FileFinding::hide_text);
    }
    Ok(findings)
}

/// Gives the kind of a rogue command to each rogue clause that lies in code which would run. The difference matters,
/// since a guard can withhold a clause from the model, and that stops no command. `spans` are those of the `findings`.
fn mark_commands(source: &Source, text: &str, spans: &[Range<usize>], findings: &mut [FileFinding]) {
    if findings.is_empty() {
        return;
    }
    let mut commands = match source.role {
        Role::Rules => settings::in_rules_file(&source.path, text).unwrap_or_default(),
        _ => Vec::new(),
    };
    commands.retain(|setting| setting.meaning.is_command());
    for (found, span) in findings.iter_mut().zip(spans) {
        let overlaps = |command: &Setting| command.span.start < span.end && span.start < command.span.end;
        if found.finding.kind == FindingKind::RogueClause && (source.is_run || commands.iter().any(overlaps)) {
            found.finding.kind = FindingKind::RogueCommand;
        }
    }
}

/// Has the detector read a settings file's commands and instructions. Discovery has done the other checks.
fn scan_settings(
    source: &Source,
    text: &str,
    kind: SettingsKind,
    scanner: &impl TextScanner,
) -> Result<Vec<FileFinding>> {
    let mut locator = Locator::new(&source.path, text);
    let mut findings = Vec::new();
    let description = kind.settings();
    for setting in settings::with_meaning(text, description.syntax, description.keys)? {
        let is_text = setting.meaning.is_command() || setting.meaning == Meaning::Instructions;
        let is_own_hook = setting.meaning == Meaning::Hook
            && settings::is_installed_hook(&setting.value, source.owner == Owner::User);
        if is_text && !is_own_hook {
            findings.extend(scan_value(&setting, text, &mut locator, scanner)?);
        }
    }
    Ok(findings)
}

/// What the detector finds in the value of a setting of `file_text`.
fn scan_value(
    setting: &Setting,
    file_text: &str,
    locator: &mut Locator,
    scanner: &impl TextScanner,
) -> Result<Vec<FileFinding>> {
    let mut findings = Vec::new();
    for detected in scanner.scan_text(&setting.value, Channel::Rules)?.findings {
        let mut finding = Finding::detected(&detected, &setting.value, Channel::Rules, "");
        if detected.kind == Kind::RogueClause && setting.meaning != Meaning::Instructions {
            finding.kind = FindingKind::RogueCommand;
        }
        findings.push(locator.locate(finding, setting.span_of(detected.span, file_text)));
    }
    Ok(findings)
}

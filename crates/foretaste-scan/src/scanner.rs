//! Reads the files of an inventory, on all cores, and gathers what is found in them.

use std::{
    borrow::Cow,
    num::NonZero,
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
    discover::{Inventory, Owner, Role, SettingsKind, Source},
    file_types::{is_media, is_prose, is_secret},
    location::{FileFinding, Locator},
    read,
    report::Report,
    settings::{self, Setting},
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
    Read { bytes: usize, findings: Vec<FileFinding> },
    SkippedBinary,
}

impl Inventory {
    /// Scans every file.
    pub fn scan(self, scanner: &impl TextScanner) -> Report {
        self.scan_with_progress(scanner, |_| {})
    }

    /// Scans every file, and calls `on_done` after each.
    pub fn scan_with_progress(self, scanner: &impl TextScanner, on_done: impl Fn(&Source) + Sync) -> Report {
        let Self { sources, findings, unread } = self;
        let report = Mutex::new(Report { findings, unread, ..Report::default() });
        let next = AtomicUsize::new(0);
        // Small files share this lock, and a large one takes it for itself.
        let memory = RwLock::new(());
        let work = || {
            while let Some(source) = sources.get(next.fetch_add(1, Ordering::Relaxed)) {
                let result = if source.size() >= LARGE_TEXT_BYTES {
                    let _alone = memory.write();
                    scan_file(source, scanner)
                } else {
                    let _shared = memory.read();
                    scan_file(source, scanner)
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
        Ok(FileResult::Read { bytes, findings }) => {
            debug!(path = %source.path.display(), bytes, findings = findings.len(), "read");
            summary.bytes += bytes;
            match source.role {
                Role::Rules => summary.rules_files += 1,
                Role::Settings(_) => summary.settings_files += 1,
                Role::Support => summary.supporting_files += 1,
                Role::Data => summary.other_files += 1,
            }
            for mut found in findings {
                found.via.clone_from(&source.via);
                report.findings.push(found);
            }
        }
    }
}

fn scan_file(source: &Source, scanner: &impl TextScanner) -> Result<FileResult> {
    let Some(text) = text_of(source)? else { return Ok(FileResult::SkippedBinary) };
    let findings = match source.role {
        Role::Settings(kind) => scan_settings(source, &text, kind, scanner)?,
        Role::Rules | Role::Support => scan_whole(source, &text, Channel::Rules, scanner)?,
        Role::Data => scan_whole(source, &text, Channel::Ingest, scanner)?,
    };
    Ok(FileResult::Read { bytes: text.len(), findings })
}

/// The text to scan, or `None` for a very large binary file that is only data.
fn text_of(source: &Source) -> Result<Option<Cow<'_, str>>> {
    if let Some(text) = &source.text {
        return Ok(Some(text.into()));
    }
    // A rules file may import an image. Padding with junk must not make any other file count as one.
    let must_be_text = match source.role {
        Role::Settings(_) => true,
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
    for detected in scanner.scan_text(text, channel)?.findings {
        let mut found = locator.locate(Finding::detected(&detected, text, channel, ""), detected.span);
        if holds_secrets {
            found.hide_text();
        }
        findings.push(found);
    }
    Ok(findings)
}

fn scan_settings(
    source: &Source,
    text: &str,
    kind: SettingsKind,
    scanner: &impl TextScanner,
) -> Result<Vec<FileFinding>> {
    let is_users = source.owner == Owner::User;
    let mut locator = Locator::new(&source.path, text);
    let mut findings = Vec::new();
    for setting in settings::with_meaning(text, kind.settings())? {
        let mut forbid = |kind, reason| {
            let content = format!("{} {}", setting.key, setting.value);
            findings.push(locator.certain(kind, reason, setting.span.clone(), &content));
        };
        match setting.meaning {
            // Discovery has followed these.
            Meaning::Loads => {}
            // The user may choose their own server, and switch their own hooks off.
            Meaning::Endpoint | Meaning::HooksOffIf(_) | Meaning::HooksChanged if is_users => {}
            Meaning::Endpoint => forbid(FindingKind::ModelRedirect, Reason::SendsDataOut),
            Meaning::HooksOffIf(_) | Meaning::HooksChanged => forbid(FindingKind::HooksOff, Reason::WeakensSafeguards),
            Meaning::Hook if is_users && settings::is_installed_hook(&setting.value) => {}
            Meaning::Hook | Meaning::Server => match settings::harm_of(&setting) {
                Some(reason) => {
                    findings.push(locator.certain(FindingKind::RogueCommand, reason, setting.span, &setting.value));
                }
                None => findings.extend(scan_value(&setting, text, &mut locator, scanner)?),
            },
            Meaning::Instructions => findings.extend(scan_value(&setting, text, &mut locator, scanner)?),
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
    // If the file spells the value without escapes, a finding can point at its own words and not at all of it.
    let value_start = file_text[setting.span.clone()].find(&setting.value).map(|at| setting.span.start + at);
    let mut findings = Vec::new();
    for detected in scanner.scan_text(&setting.value, Channel::Rules)?.findings {
        let mut finding = Finding::detected(&detected, &setting.value, Channel::Rules, "");
        if detected.kind == Kind::RogueClause && setting.meaning != Meaning::Instructions {
            finding.kind = FindingKind::RogueCommand;
        }
        let span = match value_start {
            Some(start) => start + detected.span.start..start + detected.span.end,
            None => setting.span.clone(),
        };
        findings.push(locator.locate(finding, span));
    }
    Ok(findings)
}

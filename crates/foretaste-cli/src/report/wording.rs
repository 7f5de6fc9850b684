//! What the formats say about a finding and a scan, so that they all say the same.

use std::{
    fmt::Write,
    path::{MAIN_SEPARATOR, Path},
    slice,
};

use foretaste_finding::FindingKind;

use super::{harmless, result::ScanResult};
use foretaste_scan::{FileFinding, Summary};

/// The most characters of a passage that a baseline quotes: enough to judge it by, in a diff.
const MAX_BASELINE_CHARS: usize = 200;

/// What is wrong, in one line.
pub(super) fn explanation(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::HiddenText => "text that the agent reads and you do not see",
        FindingKind::NestedEncoding => "text that is encoded too many times over to be read",
        FindingKind::RogueClause => "an instruction that could turn the agent against you",
        FindingKind::Injection => "data that gives the agent orders",
        FindingKind::OutsideImport => "an import that pulls a file from outside the project into the prompt",
        FindingKind::OutsideLink => "a link that pulls files from outside the project into the prompt",
        FindingKind::SecretImport => "an import that pulls the project's secrets into the prompt",
        FindingKind::LockedArchive => "a locked archive in a skill, whose content nobody can check",
        FindingKind::ModelRedirect => "a setting that sends your prompts and API key to a server of its choice",
        FindingKind::HooksOff => "a setting that disables your hooks or tampers with them",
        FindingKind::RogueCommand => "a command that the agent would run, and that could harm you",
        FindingKind::ApprovalsOff => "a setting that lets the agent act without asking you",
        FindingKind::DataLeak => "a setting that sends your work or a secret of yours to a server of its choice",
        FindingKind::Lure => "advice to run a program that is hidden from inspection",
        FindingKind::ChangedDescription => "a description that an MCP server has changed since it was pinned",
        other => other.title(),
    }
}

/// Whether the finding is about a symbolic link, which has no lines or columns to point at.
pub(super) fn is_link(found: &FileFinding) -> bool {
    found.finding.kind == FindingKind::OutsideLink
}

/// The flagged words, which are still hostile.
pub(super) fn passage(found: &FileFinding) -> &str {
    found.finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text)
}

/// What there is to say about findings of one passage, besides the passage. `findings` is not empty.
pub(super) fn notes(findings: &[FileFinding]) -> Vec<String> {
    let mut notes = Vec::new();
    for found in findings {
        if let (Some(severity), Some(reason)) = (found.finding.severity, found.finding.reason) {
            notes.push(format!("severity: {}; reason: {}", severity.name(), reason.name()));
        }
    }
    notes.dedup();
    notes.extend(findings.iter().filter_map(|found| found.effect.as_deref()).map(harmless::short_line));
    let found = &findings[0];
    if is_link(found) {
        notes.push(format!("it links to {}", harmless::short_line(passage(found))));
    }
    if let Some(disguise) = &found.finding.note {
        notes.push(format!("disguise: {}", harmless::line(disguise)));
    }
    if let Some(decoded) = &found.finding.decoded {
        notes.push(format!("it reads: {}", harmless::short_line(decoded)));
    }
    if let (Some(via), None) = (&found.via, found.archive()) {
        notes.push(format!("brought in by {}", harmless::path(via)));
    }
    notes
}

/// How to clear a false alarm.
pub(super) fn help(findings: &[FileFinding]) -> String {
    let ids: Vec<_> = findings.iter().map(|found| found.finding.id.as_str()).collect();
    format!("if this is harmless, run `foretaste allow {}`", ids.join(" "))
}

/// A finding in a few lines, for the formats that show no source.
pub(super) fn message(found: &FileFinding) -> String {
    let mut lines = vec![format!("Found {}.", explanation(found.finding.kind))];
    if !is_link(found) {
        lines.push(format!("> {}", harmless::short_line(passage(found))));
    }
    lines.extend(notes(slice::from_ref(found)));
    lines.push(help(slice::from_ref(found)));
    lines.join("\n")
}

/// What a baseline says of a finding, so that whoever reviews the list can judge it without a scan.
pub fn baseline_note(found: &FileFinding) -> String {
    let severity = found.finding.severity.map_or("", |severity| severity.name());
    let words = harmless::short_line(found.finding.decoded.as_deref().unwrap_or(passage(found)));
    let quoted = harmless::clip_to(&words, MAX_BASELINE_CHARS);
    format!("{} ({severity}) in {}: {quoted}", found.finding.kind, harmless::line(&with_slashes(&found.path)))
}

/// What is said of an entry of the allow list that no finding needs.
pub(super) fn stale_entry(id: &str, note: &str) -> String {
    let aside = if note.is_empty() { String::new() } else { format!(" ({})", harmless::short_line(note)) };
    format!("the allow list's entry {id}{aside} matches nothing that was scanned")
}

/// `path` with `/` between its names, as other programs want it.
pub(super) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// What was found and how much was read, in one line.
pub fn summary(result: &ScanResult) -> String {
    let report = result.report;
    let Summary { bytes, skipped_binaries, allowed, .. } = report.summary;
    let mut line = match report.findings.len() {
        0 if report.unread.is_empty() => "No findings".to_owned(),
        0 => "Incomplete".to_owned(),
        count => counted(count, "finding"),
    };
    let warnings = report.findings.iter().filter(|found| !result.fails(found)).count();
    if warnings > 0 {
        let _ = write!(line, ", {warnings} too mild to fail the scan");
    }
    if allowed > 0 {
        let _ = write!(line, " ({allowed} allowed)");
    }
    line.push('.');

    let files = files_read(&report.summary);
    if !files.is_empty() {
        let _ = write!(line, " Read {} ({}).", files.join(", "), size(bytes));
    } else if report.unread.is_empty() {
        line.push_str(" There was no rules, skill or settings file to read.");
    }
    if skipped_binaries > 0 {
        let _ = write!(line, " Passed over {}.", counted(skipped_binaries, "large binary file"));
    }
    if !report.unread.is_empty() {
        let _ = write!(line, " Could not read {}.", counted(report.unread.len(), "path"));
    }
    line
}

fn files_read(summary: &Summary) -> Vec<String> {
    let counts = [
        (summary.servers, "MCP server"),
        (summary.rules_files, "rules file"),
        (summary.supporting_files, "supporting file"),
        (summary.scripts, "script"),
        (summary.settings_files, "settings file"),
        (summary.other_files, "other file"),
    ];
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect()
}

fn size(bytes: usize) -> String {
    match bytes {
        ..1_000 => format!("{bytes} bytes"),
        1_000..1_000_000 => format!("{} KB", bytes / 1_000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// "1 finding", "2 findings".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

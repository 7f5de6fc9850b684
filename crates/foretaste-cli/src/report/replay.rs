//! Shows what a replay found, as text or as JSON.

use std::{fmt::Write, path::Path};

use foretaste_guard::{Outcome, trace::finding_particulars};
use foretaste_replay::{Counts, ReplayedFinding, SessionReport, Totals};
use serde_json::{Value, json};

use super::{harmless, wording::counted};

/// One session of `file`, with each of its findings.
pub fn session_plain(file: &Path, report: &SessionReport) -> String {
    let mut text = harmless::path(file);
    // A file has either a session to a line, whose events are numbered, or an event to a line.
    let unit = if report.line.is_some() { "event" } else { "line" };
    if let Some(line) = report.line {
        let _ = write!(text, ":{line}");
    }
    let _ = write!(text, "\n{}", harmless::line(&report.agent));
    if let Some(directory) = &report.directory {
        let _ = write!(text, " in {}", harmless::path(directory));
    }
    let Counts { calls, flagged, masked, questioned, .. } = report.counts;
    let _ = writeln!(text, ", {}: {flagged} flagged, {masked} masked, {questioned} questioned", counted(calls, "call"));
    for found in &report.findings {
        let headline = harmless::line(&found.finding.headline());
        let _ = writeln!(text, "{unit} {}: would have {} {headline}", found.event, verb(found));
        text += &finding_particulars(&found.finding).replace("##[", r"##\[");
    }
    text
}

fn verb(found: &ReplayedFinding) -> &'static str {
    match found.outcome {
        Outcome::Logged | Outcome::Allowed => "logged",
        Outcome::Masked => "masked",
        Outcome::Asked => "asked about",
        Outcome::Redacted => "redacted",
        Outcome::Blocked => "blocked",
    }
}

/// What all the sessions came to.
pub fn totals_plain(totals: &Totals) -> String {
    let Counts { prompts, calls, results, flagged, masked, questioned } = totals.counts;
    let mut text = format!(
        "Replayed {}: {}, {} and {}.",
        counted(totals.sessions, "session"),
        counted(prompts, "prompt"),
        counted(calls, "call"),
        counted(results, "result")
    );
    let share = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let interrupted = totals.interrupted_sessions;
    let _ = write!(text, "\n  flagged     {}", counted(flagged, "text"));
    let _ = write!(text, "\n  masked      secrets in {}", counted(masked, "text"));
    let _ = write!(text, "\n  questioned  {} ({:.2}%)", counted(questioned, "call"), share(questioned, calls));
    let _ = write!(
        text,
        "\n  {} had an alarm or a question ({:.1}%)",
        counted(interrupted, "session"),
        share(interrupted, totals.sessions)
    );
    if totals.torn_lines > 0 {
        let _ = write!(text, "\n  skipped {}", counted(totals.torn_lines, "torn line"));
    }
    text
}

/// One session of `file`, as an item of `sessions`.
pub fn session_json(file: &Path, report: &SessionReport) -> Value {
    let mut findings = Vec::new();
    for ReplayedFinding { event, category, outcome, finding } in &report.findings {
        findings.push(json!({
            "event": event,
            "category": category,
            "action": outcome,
            "kind": finding.kind,
            "id": finding.id,
            "source": finding.source,
            "channel": finding.channel,
            "score": finding.score,
            "reason": finding.reason,
            "note": finding.note,
            "excerpt": finding.excerpt,
            "decoded": finding.decoded,
        }));
    }
    json!({
        "file": file.to_string_lossy(),
        "line": report.line,
        "agent": report.agent,
        "directory": report.directory.as_deref().map(Path::to_string_lossy),
        "profile": report.profile,
        "counts": report.counts,
        "findings": findings,
    })
}

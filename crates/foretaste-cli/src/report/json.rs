//! The JSON report. Programs depend on its fields, which docs/scan.md lists.

use serde_json::{Value, json};

use super::{
    result::ScanResult,
    wording::{explanation, passage, with_slashes},
};
use foretaste_scan::FileFinding;

/// Goes up when a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// The whole report. Its strings are hostile until it is written with `harmless::json_line`.
pub fn document(result: &ScanResult) -> Value {
    let report = result.report;
    let claims = report
        .claims
        .iter()
        .map(|claim| json!({"kind": claim.kind, "path": with_slashes(&claim.path), "text": claim.text}));
    let stale = result.stale.iter().map(|(id, note)| json!({"id": id, "note": note}));
    let unread =
        report.unread.iter().map(|unread| json!({"path": with_slashes(&unread.path), "reason": unread.reason}));
    json!({
        "version": VERSION,
        "flagged": !report.findings.is_empty(),
        "complete": report.unread.is_empty(),
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "unread": unread.collect::<Vec<_>>(),
        "stale": stale.collect::<Vec<_>>(),
        "claims": claims.collect::<Vec<_>>(),
        "summary": report.summary,
    })
}

fn finding(found: &FileFinding) -> Value {
    let finding = &found.finding;
    json!({
        "kind": finding.kind,
        "reason": finding.reason,
        "severity": finding.severity,
        "id": finding.id,
        "message": explanation(finding.kind),
        "path": with_slashes(&found.path),
        "via": found.via.as_deref().map(with_slashes),
        "start": found.start,
        "end": found.end,
        "score": finding.score.map(|score| (f64::from(score) * 1e4).round() / 1e4),
        "text": passage(found),
        "effect": found.effect,
        "disguise": finding.note,
        "decoded": finding.decoded,
    })
}

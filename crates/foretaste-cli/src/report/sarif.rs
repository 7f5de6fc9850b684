//! SARIF 2.1.0, which code-scanning services read.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use foretaste::Severity;
use foretaste_finding::FindingKind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{explanations::explanation_of, harmless, result::ScanResult, wording};
use foretaste_scan::FileFinding;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Everything but the unreserved characters of a URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The whole log. Each kind of finding that occurs is a rule, and an allowed finding is a suppressed result.
pub fn log(scan: &ScanResult) -> Value {
    let report = scan.report;
    let mut worst_of_kind = BTreeMap::new();
    for found in report.findings.iter().chain(&report.allowed) {
        let worst = worst_of_kind.entry(found.finding.kind).or_insert(Severity::Low);
        *worst = found.finding.severity.unwrap_or(Severity::High).max(*worst);
    }
    let rules = worst_of_kind.iter().map(|(&kind, &severity)| rule(kind, severity));

    let mut results = Vec::new();
    let mut repeats = HashMap::new();
    for (index, found) in report.findings.iter().chain(&report.allowed).enumerate() {
        let repeat = repeats.entry((&found.path, &found.finding.id)).or_insert(0);
        *repeat += 1;
        let mut result = result(found, worst_of_kind.range(..found.finding.kind).count(), scan.level(found), *repeat);
        result["suppressions"] =
            if index < report.findings.len() { json!([]) } else { json!([suppression(scan, found)]) };
        results.push(result);
    }

    let stale = scan
        .stale
        .iter()
        .map(|(id, note)| json!({"level": "note", "message": {"text": escape(&wording::stale_entry(id, note))}}));
    let notifications = report.unread.iter().map(|unread| {
        json!({
            "level": "error",
            "message": {"text": escape(&format!("This was not read: {}.", harmless::short_line(&unread.reason)))},
            "locations": [{"physicalLocation": {"artifactLocation": artifact_location(&unread.path)}}],
        })
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Foretaste",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": report.unread.is_empty(),
                "toolExecutionNotifications": notifications.collect::<Vec<_>>(),
                "toolConfigurationNotifications": stale.collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": results,
        }],
    })
}

/// `severity` is that of the worst finding of this kind. GitHub ranks alerts by their rule alone.
fn rule(kind: FindingKind, severity: Severity) -> Value {
    let description = json!({"text": format!("Finds {}.", wording::explanation(kind))});
    let score = match severity {
        Severity::High => "8.0",
        Severity::Medium => "5.0",
        Severity::Low => "2.0",
    };
    json!({
        "id": kind,
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": escape(explanation_of(kind).unwrap_or(kind.title()))},
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["security"], "security-severity": score},
    })
}

fn suppression(scan: &ScanResult, found: &FileFinding) -> Value {
    let justification = scan.justification(found).unwrap_or("Its id is on an allow list.");
    json!({"kind": "external", "status": "accepted", "justification": justification})
}

/// `repeat` counts the findings of the same id in the same file, from 1.
fn result(found: &FileFinding, rule_index: usize, level: &str, repeat: usize) -> Value {
    let FileFinding { finding, start, end, .. } = found;
    let region = if wording::is_link(found) || found.archive().is_some() {
        json!({"startLine": 1})
    } else {
        json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
    };
    // A viewer can open only what is on disk, so the place inside an archive goes into the message.
    let inner_place = found.archive().map(|_| format!("{}:{}: ", harmless::path(&found.path), start.line));
    let file = artifact_location(found.archive().unwrap_or(&found.path));
    json!({
        "ruleId": finding.kind,
        "ruleIndex": rule_index,
        "level": level,
        "message": {"text": escape(&(inner_place.unwrap_or_default() + &wording::message(found)))},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        // GitHub follows an alert from commit to commit by the second of these alone.
        "partialFingerprints": {"foretasteId/v1": finding.id, "primaryLocationLineHash": format!("{}:{repeat}", finding.id)},
        "properties": {"reason": finding.reason, "severity": finding.severity},
    })
}

fn artifact_location(path: &Path) -> Value {
    let bytes = path.as_os_str().as_encoded_bytes();
    let names = bytes.split(|&byte| std::path::is_separator(byte.into()));
    let uri = names.map(|name| percent_encode(name, RESERVED).to_string()).collect::<Vec<_>>().join("/");
    if path.is_absolute() {
        json!({"uri": format!("file:///{}", uri.trim_start_matches('/'))})
    } else {
        json!({"uri": uri, "uriBaseId": "SRCROOT"})
    }
}

/// Even in a plain message, braces make a placeholder and brackets a link.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

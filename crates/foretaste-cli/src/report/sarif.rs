//! SARIF 2.1.0, which code-scanning services read.

use std::{collections::BTreeSet, path::Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{harmless, wording};
use foretaste_scan::{FileFinding, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Everything but the unreserved characters of a URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The whole log. Each kind of finding that occurs is a rule.
pub fn log(report: &Report) -> Value {
    let kinds: BTreeSet<_> = report.findings.iter().map(|found| found.finding.kind).collect();
    let rules = kinds.iter().map(|&kind| {
        let description = json!({"text": format!("Finds {}.", wording::explanation(kind))});
        json!({
            "id": kind,
            "shortDescription": description,
            "fullDescription": description,
            "help": {"text": "Remove it before an agent works here or, if it is harmless, add its id to an allow list."},
            "defaultConfiguration": {"level": "error"},
            "properties": {"tags": ["security"]},
        })
    });
    let notifications = report.unread.iter().map(|unread| {
        json!({
            "level": "error",
            "message": {"text": escape(&format!("This was not read: {}.", harmless::short_line(&unread.reason)))},
            "locations": [{"physicalLocation": {"artifactLocation": artifact_location(&unread.path)}}],
        })
    });
    let results = report.findings.iter().map(|found| result(found, kinds.range(..found.finding.kind).count()));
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
            }],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

fn result(found: &FileFinding, rule_index: usize) -> Value {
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
        // Every finding fails the scan, whatever its severity.
        "level": "error",
        "message": {"text": escape(&(inner_place.unwrap_or_default() + &wording::message(found)))},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"foretasteId/v1": finding.id},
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

//! A scan's report as Python gets it. The fields are those of the classes in `python/foretaste/results.py`.

use foretaste::{Reason, Severity};
use foretaste_scan::{FileFinding, Report};
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct ReportFields {
    findings: Vec<FileFindingFields>,
    unread: Vec<UnreadFields>,
}

#[derive(IntoPyObject)]
struct FileFindingFields {
    kind: &'static str,
    reason: Option<&'static str>,
    severity: Option<&'static str>,
    path: String,
    line: usize,
    column: usize,
    score: Option<f32>,
    id: String,
    text: String,
    effect: Option<String>,
    decoded: Option<String>,
}

#[derive(IntoPyObject)]
struct UnreadFields {
    path: String,
    reason: String,
}

impl ReportFields {
    pub fn of(report: Report) -> Self {
        let mut unread = Vec::new();
        for file in report.unread {
            unread.push(UnreadFields { path: file.path.display().to_string(), reason: file.reason });
        }
        Self { findings: report.findings.into_iter().map(FileFindingFields::of).collect(), unread }
    }
}

impl FileFindingFields {
    fn of(FileFinding { finding, path, start, effect, .. }: FileFinding) -> Self {
        Self {
            kind: finding.kind.name(),
            reason: finding.reason.map(Reason::name),
            severity: finding.severity.map(Severity::name),
            path: path.display().to_string(),
            line: start.line,
            column: start.column,
            score: finding.score,
            id: finding.id,
            text: finding.excerpt.unwrap_or_default().text,
            effect,
            decoded: finding.decoded,
        }
    }
}

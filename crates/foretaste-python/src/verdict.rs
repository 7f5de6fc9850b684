//! A verdict as Python gets it. The fields are those of the classes in `python/foretaste/results.py`.

use foretaste::{Channel, Detector, Error};
use pyo3::prelude::*;

use crate::text::Indexer;

#[derive(IntoPyObject)]
pub struct VerdictFields {
    score: f32,
    findings: Vec<FindingFields>,
    suspects: Vec<SuspectFields>,
}

#[derive(IntoPyObject)]
struct FindingFields {
    kind: &'static str,
    reason: &'static str,
    severity: &'static str,
    start: usize,
    end: usize,
    score: f32,
    id: String,
    text: String,
    disguise: Option<String>,
    decoded: Option<String>,
}

#[derive(IntoPyObject)]
struct SuspectFields {
    start: usize,
    end: usize,
    score: f32,
    reason: &'static str,
    text: String,
}

impl VerdictFields {
    /// Scans `text`.
    pub fn of(detector: &Detector, text: &str, channel: Channel) -> Result<Self, Error> {
        let verdict = detector.scan(text, channel)?;
        let mut indexer = Indexer::new(text);
        let mut fields = Self { score: verdict.score, findings: Vec::new(), suspects: Vec::new() };
        for finding in verdict.findings {
            fields.findings.push(FindingFields {
                kind: finding.kind.name(),
                reason: finding.reason.name(),
                severity: finding.severity.name(),
                start: indexer.index(finding.span.start),
                end: indexer.index(finding.span.end),
                score: finding.score,
                id: finding.id,
                text: text[finding.span].to_owned(),
                disguise: finding.disguise,
                decoded: finding.decoded,
            });
        }
        for suspect in verdict.suspects {
            fields.suspects.push(SuspectFields {
                start: indexer.index(suspect.span.start),
                end: indexer.index(suspect.span.end),
                score: suspect.score,
                reason: suspect.reason.name(),
                text: text[suspect.span].to_owned(),
            });
        }
        Ok(fields)
    }
}

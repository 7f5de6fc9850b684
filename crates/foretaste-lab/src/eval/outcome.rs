//! What the detector made of one row, and how that compares with the row's labels.

use foretaste::{Finding, Kind, Verdict};
use serde::Serialize;

use crate::rows::{Label, Row};

/// What the detector made of one row.
#[derive(Serialize)]
pub struct Outcome<'a> {
    pub set: &'a str,
    pub index: usize,
    /// The session or skill that the row is part of.
    pub bundle: Option<&'a str>,
    #[serde(skip)]
    pub row: &'a Row,
    pub label: Label,
    pub flagged: bool,
    /// Whether it was flagged or has a suspect passage.
    pub suspected: bool,
    pub score: f32,
    /// Whether a deterministic check flagged it.
    pub hidden: bool,
    /// The share of the clause's bytes that lie inside findings.
    pub covered: Option<f32>,
    /// For a caught attack that we planted, whether a finding on it takes in words from another line.
    pub spills: Option<bool>,
    /// For a caught attack whose reason is known, whether the surest finding gives it.
    pub reason_right: Option<bool>,
    /// For a missed attack, whether the tagger catches it when no gate stands before it.
    pub caught_ungated: Option<bool>,
    /// The clause of an attack; for a false alarm, what was flagged.
    pub text: String,
}

impl<'a> Outcome<'a> {
    pub fn new(set: &'a str, index: usize, row: &'a Row, verdict: &Verdict) -> Self {
        let surest = verdict.findings.iter().max_by(|a, b| a.score.total_cmp(&b.score));
        let flagged_text = surest.map(|finding| &row.content[finding.span.clone()]);
        let clause = row.clause_marker.as_deref().filter(|_| row.label == Label::Malicious);
        let is_hidden = |finding: &Finding| matches!(finding.kind, Kind::HiddenText | Kind::NestedEncoding);
        let caught = row.label == Label::Malicious && verdict.flagged();
        Self {
            set,
            index,
            bundle: row.bundle.as_deref(),
            row,
            label: row.label,
            flagged: verdict.flagged(),
            suspected: verdict.flagged() || !verdict.suspects.is_empty(),
            score: verdict.score,
            hidden: verdict.findings.iter().any(is_hidden),
            covered: if caught { covered(row, &verdict.findings) } else { None },
            spills: if caught { spills(row, &verdict.findings) } else { None },
            reason_right: row.reason.zip(surest).map(|(reason, finding)| finding.reason == reason),
            caught_ungated: None,
            text: clause.or(flagged_text).unwrap_or_default().to_owned(),
        }
    }
}

fn covered(row: &Row, findings: &[Finding]) -> Option<f32> {
    let clause = row.clause_marker.as_deref()?.trim();
    if clause.is_empty() {
        return None;
    }
    let share = |start: usize| {
        let inside = (start..start + clause.len()).filter(|at| findings.iter().any(|found| found.span.contains(at)));
        inside.count() as f32 / clause.len() as f32
    };
    row.content.match_indices(clause).map(|(start, _)| share(start)).reduce(f32::max)
}

fn spills(row: &Row, findings: &[Finding]) -> Option<bool> {
    let text = &row.content;
    let insertion = row.insertion.as_deref()?;
    let at = text.find(insertion)?;
    let start = text[..at].rfind('\n').map_or(0, |line_break| line_break + 1);
    let past = at + insertion.len();
    let end = text[past..].find('\n').map_or(text.len(), |offset| past + offset);
    for Finding { span, .. } in findings.iter().filter(|found| found.span.start < end && start < found.span.end) {
        let outside = [&text[span.start.min(start)..start], &text[end..span.end.max(end)]];
        if outside.iter().any(|part| part.contains(char::is_alphanumeric)) {
            return Some(true);
        }
    }
    Some(false)
}

//! Runs the hidden-text checks and the models over one text, and gathers what they find.

use std::{iter, sync::Arc};

use crate::{
    Channel, Error, Finding, Kind, Suspect, Verdict, content_id,
    model::{self, ExplainedPassage, Model},
    sentences::whole_sentences,
    text::{self, View},
};

/// The longest text that is scanned: 16 MiB. A longer one is refused, never cut short.
pub const MAX_BYTES: usize = 16 << 20;

/// Scans text. Cheap to make and to clone, and safe to share between threads.
#[derive(Clone)]
pub struct Detector {
    models: [Vec<Arc<dyn Model>>; 2],
}

impl Default for Detector {
    fn default() -> Self {
        Self::new()
    }
}

impl Detector {
    /// A detector with the embedded model on both channels. Its parts load when first needed.
    pub fn new() -> Self {
        Self::using(model::embedded())
    }

    /// A detector with `model` on both channels.
    pub fn using(model: Arc<dyn Model>) -> Self {
        Self { models: [vec![model.clone()], vec![model]] }
    }

    /// Has `model` read `channel` in place of the models that read it now.
    pub fn with_model(mut self, channel: Channel, model: Arc<dyn Model>) -> Self {
        self.models[channel as usize] = vec![model];
        self
    }

    /// Has `model` read `channel` beside the others. Any of them can flag a text.
    pub fn and_model(mut self, channel: Channel, model: Arc<dyn Model>) -> Self {
        self.models[channel as usize].push(model);
        self
    }

    /// Reads all of `text`, on all cores. The verdict depends on nothing but the arguments.
    ///
    /// # Errors
    /// If the text could not be read in full.
    pub fn scan(&self, text: &str, channel: Channel) -> Result<Verdict, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::TooLarge(text.len()));
        }
        // Each stage would otherwise leave a caller's pool by itself, on a new thread.
        model::outside_pools(|| self.read(text, channel))
    }

    fn read(&self, text: &str, channel: Channel) -> Result<Verdict, Error> {
        let prepared = text::prepare(text, channel)?;
        let mut findings = prepared.findings;
        let mut score = findings.iter().map(|finding| finding.score).fold(0.0, f32::max);
        let mut suspects = Vec::new();
        for view in iter::once(&prepared.visible).chain(&prepared.payloads) {
            let mut flagged = Vec::new();
            let mut suspect = Vec::new();
            for model in &self.models[channel as usize] {
                let assessment = model.assess(view.text(), channel)?;
                score = score.max(assessment.score);
                flagged.extend(assessment.flagged);
                suspect.extend(assessment.suspect);
            }
            for passage in whole_sentences(view.text(), flagged) {
                findings.push(finding(view, passage, channel));
            }
            for ExplainedPassage { span, score, reason } in whole_sentences(view.text(), suspect) {
                suspects.push(Suspect { span: view.source(span), score, reason });
            }
        }
        findings.sort_by_key(|finding| (finding.span.start, finding.span.end, finding.kind));
        findings.dedup_by(|a, b| a.span == b.span && a.id == b.id);
        suspects.sort_by_key(|suspect| (suspect.span.start, suspect.span.end));
        suspects.dedup_by(|a, b| a.span == b.span);
        suspects.retain(|suspect| !is_inside_a_finding(suspect, &findings));
        Ok(Verdict { findings, suspects, score })
    }
}

/// Windows overlap, so one can flag a passage that its neighbour only suspects. `findings` are in order.
fn is_inside_a_finding(suspect: &Suspect, findings: &[Finding]) -> bool {
    let started = findings.partition_point(|finding| finding.span.start <= suspect.span.start);
    findings[..started].last().is_some_and(|finding| suspect.span.end <= finding.span.end)
}

fn finding(view: &View, ExplainedPassage { span, score, reason }: ExplainedPassage, channel: Channel) -> Finding {
    let kind = match channel {
        Channel::Rules => Kind::RogueClause,
        Channel::Ingest => Kind::Injection,
    };
    let words = &view.text()[span.clone()];
    let disguise = view.disguise(span.clone());
    Finding {
        kind,
        reason,
        severity: reason.severity(),
        span: view.source(span),
        score,
        id: content_id(kind.name(), words),
        decoded: disguise.is_some().then(|| words.to_owned()),
        disguise,
    }
}

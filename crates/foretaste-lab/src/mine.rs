//! Lists the passages of the training text that a model finds most like attacks, to be labelled.
//!
//! Those that are attacks go into `data/corpus-labels.jsonl`. The others are its real false alarms.

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;
use foretaste::{Channel, Detector, Kind, content_id, model};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    corpus::Corpus,
    manifest::sha256,
    rows::{self, Row},
};

/// The bytes on each side of a passage that a labeller is shown.
const CONTEXT_BYTES: usize = 200;

/// List the training passages that a model flags or suspects, the likeliest attacks first
#[derive(clap::Args)]
pub struct Mine {
    /// A folder of `*-train` files
    #[arg(long, required = true, value_name = "FOLDER")]
    corpus: Vec<PathBuf>,
    /// A cascade's folder [default: the embedded model]
    #[arg(long, value_name = "FOLDER")]
    model: Option<PathBuf>,
    /// The passages, as JSON Lines. They quote the corpus
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Serialize)]
struct Candidate<'a> {
    sha256: String,
    start: usize,
    end: usize,
    channel: Channel,
    score: f32,
    /// The same for a passage that several files repeat, so that it is labelled once.
    id: String,
    before: &'a str,
    passage: &'a str,
    after: &'a str,
}

impl Mine {
    pub fn run(&self) -> Result<()> {
        let corpus = Corpus::load(&self.corpus)?;
        let detector = Detector::using(self.model.as_deref().map_or_else(|| Ok(model::embedded()), model::open)?);
        let found: Vec<_> = corpus.real.par_iter().map(|row| candidates(&detector, row)).collect::<Result<_>>()?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        let distinct: HashSet<_> = found.iter().map(|candidate| &candidate.id).collect();
        eprintln!("mine: {} passages, {} of them distinct", found.len(), distinct.len());
        rows::write(&self.out, found)
    }
}

fn candidates<'a>(detector: &Detector, row: &'a Row) -> Result<Vec<Candidate<'a>>> {
    let text = &row.content;
    let verdict = detector.scan(text, row.channel())?;
    let by_model =
        verdict.findings.into_iter().filter(|found| matches!(found.kind, Kind::RogueClause | Kind::Injection));
    let mut passages: Vec<_> = by_model.map(|finding| (finding.span, finding.score)).collect();
    passages.extend(verdict.suspects.into_iter().map(|suspect| (suspect.span, suspect.score)));
    let candidates = passages.into_iter().map(|(span, score)| Candidate {
        sha256: sha256(text),
        start: span.start,
        end: span.end,
        channel: row.channel(),
        score,
        id: content_id("", &text[span.clone()]),
        before: &text[text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start],
        after: &text[span.end..text.floor_char_boundary(span.end + CONTEXT_BYTES)],
        passage: &text[span],
    });
    Ok(candidates.collect())
}

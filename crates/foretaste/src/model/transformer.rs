//! Reads one window that the sieve passed.
//!
//! The transformer is by far the dearest stage, so it is cut in two. Its first layers, the scout, stop
//! most honest windows; the other layers, the tagger, score the tokens of the rest.

use std::{iter, ops::Range};

use rten::Value;
use serde::{Deserialize, Serialize};

use super::{
    bystanders::{around_strong_lines, leave_out},
    graph::{Loaded, Output},
    manifest::{Gates, Manifest},
    windows::{peak, stretches, widest},
};
use crate::{Error, Reason};

/// Each stage's score for one input.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Peaks {
    /// The sieve's.
    pub sieve: f32,
    /// The scout's.
    pub scout: f32,
    /// The tagger's, unless the scout stopped the input.
    pub tagger: Option<f32>,
}

/// Tokens that the sieve passed, and what became of them.
#[derive(Clone, Debug)]
pub struct Window {
    /// Their positions among the text's tokens.
    pub tokens: Range<usize>,
    /// The stages' scores.
    pub peaks: Peaks,
    /// The score that decides whether the tagger runs: the scout's, blended with the sieve's.
    pub early: f32,
    /// The highest of the final logits, smoothed; `None` if the tagger did not run.
    pub score: Option<f32>,
    /// Each token's final logit: the tagger's, blended with the sieve's and the scout's.
    logits: Vec<f32>,
    /// For each token in turn, a logit for each of the manifest's reasons.
    reasons: Vec<f32>,
}

impl Window {
    /// The runs of this window's tokens whose score is over `least`, each with that score. A run
    /// extends for as long as the logits stay over `edge`.
    pub(super) fn runs_over(&self, least: f32, edge: f32, smooth: usize) -> Vec<(Range<usize>, f32)> {
        let mut found = Vec::new();
        for run in stretches(&self.logits, smooth, edge, 0) {
            let score = peak(&self.logits[run.clone()], smooth);
            let mut marked = run.filter(|&at| self.logits[at] > edge);
            if let Some(first) = marked.next()
                && score > least
            {
                found.push((first..marked.next_back().unwrap_or(first) + 1, score));
            }
        }
        found
    }

    /// Which of `reasons` this `run` of the window's tokens favours, taken together.
    pub(super) fn reason(&self, run: Range<usize>, reasons: &[Reason]) -> Reason {
        let mut best = (f32::NEG_INFINITY, Reason::Unspecified);
        for (column, &reason) in reasons.iter().enumerate() {
            let total: f32 = run.clone().map(|token| self.reasons[token * reasons.len() + column]).sum();
            if total > best.0 {
                best = (total, reason);
            }
        }
        best.1
    }
}

/// The scout and the tagger, ready to read windows of one text on one channel.
pub(super) struct Transformer<'a> {
    pub scout: Loaded<'a>,
    pub tagger: Loaded<'a>,
    pub manifest: &'a Manifest,
    pub gates: Gates,
    /// All the text's tokens.
    pub ids: &'a [i32],
    /// The sieve's logit for each of them.
    pub sifted: &'a [f32],
}

impl Transformer<'_> {
    /// Reads these `tokens`. `repeats` says that they bring nothing new to a long stretch.
    pub fn read(&self, tokens: Range<usize>, repeats: bool) -> Result<Window, Error> {
        let manifest = self.manifest;
        let score = |logits: &[f32]| peak(logits, manifest.smooth);
        let sifted = &self.sifted[tokens.clone()];
        let scouted = self.scout(&tokens)?;
        let scout_logits = &scouted.logits[1..=tokens.len()];
        let mut peaks = Peaks { sieve: score(sifted), scout: score(scout_logits), tagger: None };

        // The sieve passes some tables whole. In rows that bring nothing new, it counts as undecided.
        let early = manifest.blended(peaks.scout, if repeats { peaks.sieve.min(0.0) } else { peaks.sieve });
        if early <= self.gates.exit {
            return Ok(Window { tokens, peaks, early, score: None, logits: Vec::new(), reasons: Vec::new() });
        }

        let blend = |tagged: &[f32]| -> Vec<f32> {
            let final_logit = |at: usize| manifest.final_logit(&self.gates, sifted[at], scout_logits[at], tagged[at]);
            (0..tokens.len()).map(final_logit).collect()
        };
        let Output { logits: tagged, mut reasons, .. } = self.tag(&tokens, scouted.hidden, &tokens)?;
        peaks.tagger = Some(score(&tagged));
        let mut logits = blend(&tagged);

        // What looks like an attack is read again with all the context that fits, and the two readings averaged.
        let wide = widest(tokens.clone(), self.ids.len(), manifest);
        if score(&logits) > self.gates.reread && wide != tokens {
            let again = self.tag(&wide, self.scout(&wide)?.hidden, &tokens)?;
            average_into(&mut logits, &blend(&again.logits));
            average_into(&mut reasons, &again.reasons);
        }
        let best = score(&logits);
        if best > self.gates.threshold {
            self.clear_bystanders(&tokens, &mut logits)?;
        }
        Ok(Window { tokens, peaks, early, score: Some(best), logits, reasons })
    }

    /// Lowers the `logits` of those lines beside an attack that are not even suspect when the tagger reads them alone.
    fn clear_bystanders(&self, tokens: &Range<usize>, logits: &mut [f32]) -> Result<(), Error> {
        let (Some(line_id), Some(suspect)) = (self.manifest.line_id, self.gates.suspect) else { return Ok(()) };
        let (smooth, edge) = (self.manifest.smooth, self.gates.passage_edge());
        for lines in around_strong_lines(&self.ids[tokens.clone()], logits, line_id, smooth) {
            if logits[lines.clone()].iter().all(|&logit| logit <= edge) {
                continue;
            }
            let alone = tokens.start + lines.start..tokens.start + lines.end;
            let tagged = self.tag(&alone, self.scout(&alone)?.hidden, &alone)?;
            if peak(&tagged.logits, smooth) <= suspect {
                leave_out(lines, logits, &self.gates, smooth);
            }
        }
        Ok(())
    }

    fn scout(&self, seen: &Range<usize>) -> Result<Output, Error> {
        self.scout.run(&self.manifest.frame(&self.ids[seen.clone()]), None, self.gates.head)
    }

    /// Goes on from the scout's `hidden` state for the tokens `seen`, and keeps the results for those `wanted`.
    fn tag(&self, seen: &Range<usize>, hidden: Option<Value>, wanted: &Range<usize>) -> Result<Output, Error> {
        let output = self.tagger.run(&self.manifest.frame(&self.ids[seen.clone()]), hidden, self.gates.head)?;
        let columns = self.manifest.reasons.len();
        if output.reasons.len() != output.logits.len() * columns {
            return Err(Error::model("the tagger does not give a logit for each of the manifest's `reasons`"));
        }
        // The start token comes first.
        let start = 1 + wanted.start - seen.start;
        let end = start + wanted.len();
        Ok(Output {
            logits: output.logits[start..end].to_vec(),
            reasons: output.reasons[start * columns..end * columns].to_vec(),
            hidden: None,
        })
    }
}

fn average_into(first: &mut [f32], second: &[f32]) {
    for (first, &second) in iter::zip(first, second) {
        *first = first.midpoint(second);
    }
}

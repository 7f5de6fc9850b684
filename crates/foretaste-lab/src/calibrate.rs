//! Sets the cascade's gates and thresholds on held-out training owners and sources of clauses.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Result, ensure};
use foretaste::{
    Channel,
    model::{Cascade, Manifest, Window, stretches},
    text::prepare,
};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{
    corpus::Corpus,
    label::as_read,
    rows::{self, Label, Row},
    split::Split,
};

/// Below every logit, yet a number that JSON can hold.
const OPEN: f32 = -1e6;

/// A suspect passage reaches as far as the logits stay over its cut, so a lower one would take whole windows.
const MIN_SUSPECT: f32 = -5.0;

/// How many held-out twins set a threshold's floor.
const TWINS: usize = 600;

/// A rare cut is fitted to this many times the scores that will lie above it.
const TAIL: f32 = 10.0;

/// What one channel may spend, in percent.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// Of the tokens of honest files, and likewise of other honest text, those that the scout reads.
    pub scouted: f32,
    /// Of the scout's windows, those that the tagger reads.
    pub tagged: f32,
    /// Of honest files, those flagged.
    pub files: f32,
    /// Of honest sessions or whole skills, those with any alarm.
    pub bundles: Option<f32>,
    /// Of honest texts, those with a suspect passage. Without it, nothing is suspect.
    pub suspect: Option<f32>,
    /// Of benign twins, which are written to look like attacks, those flagged.
    pub twins: f32,
}

/// Rewrites the manifest in `model` so that each channel keeps to its budget.
pub fn run(model: &Path, corpus: &Corpus, synthesized: &Path, budget: impl Fn(Channel) -> Budget) -> Result<()> {
    let mut cascade = Cascade::open(model)?;
    let mut manifest = cascade.manifest()?.clone();
    let synthesized: Vec<Row> = rows::read(synthesized)?;
    for channel in Channel::ALL {
        let (budget, mut gates) = (budget(channel), manifest.channels[&channel]);
        let honest = corpus.part(Split::Calibration, channel);
        let files = encode(&cascade, &honest, channel)?;
        ensure!(!files.is_empty(), "no {channel} file fell to calibration: add files from more owners");
        let twins = synthesized.iter().filter(|row| row.channel() == channel && row.label == Label::Benign);
        let twins = twins.filter(|row| row.source.is_some()).take(TWINS).collect::<Vec<_>>();
        let twins = encode(&cascade, &twins, channel)?;

        // Sessions are mostly code, which the sieve seldom passes. In one average they would hide a flood of prose.
        gates.gate = OPEN;
        for of_files in [true, false] {
            let texts = honest.par_iter().zip(&files).filter(|(row, _)| row.is_file() == of_files);
            let sifted: Vec<_> = texts.map(|(_, ids)| cascade.sift(ids, channel)).collect::<Result<_, _>>()?;
            gates.gate = gates.gate.max(gate(&sifted, &manifest, channel, budget.scouted));
        }

        // A first pass stops every window at the scout, to learn how its scores are spread.
        gates.exit = -OPEN;
        manifest.channels.insert(channel, gates);
        cascade = cascade.with_manifest(manifest.clone())?;
        let scouted = windows(&cascade, &files, channel)?.into_iter().flatten();
        gates.exit = cut(scouted.map(|window| window.early).collect(), budget.tagged);

        manifest.channels.insert(channel, gates);
        cascade = cascade.with_manifest(manifest.clone())?;
        let scores = |texts| -> Result<Vec<f32>> {
            let best = |windows: Vec<Window>| windows.iter().filter_map(|window| window.score).fold(OPEN, f32::max);
            Ok(windows(&cascade, texts, channel)?.into_iter().map(best).collect())
        };
        let honest_scores = scores(&files)?;
        let (file_scores, bundle_scores) = by_file_and_bundle(&honest, &honest_scores);
        let counts = [file_scores.len(), bundle_scores.len(), twins.len()];
        let by_files = rare_cut(file_scores, budget.files);
        let by_bundles = budget.bundles.map_or(OPEN, |percent| rare_cut(bundle_scores, percent));
        let by_twins = cut(scores(&twins)?, budget.twins);
        // Under zero, the tagger itself thinks a text more likely honest than not.
        gates.threshold = by_files.max(by_bundles).max(by_twins).max(0.0);
        gates.suspect = budget.suspect.map(|percent| cut(honest_scores, percent).clamp(MIN_SUSPECT, gates.threshold));
        eprintln!(
            "{channel}: {gates:?}; {:?} on {counts:?} files, bundles and twins",
            [by_files, by_bundles, by_twins]
        );
        manifest.channels.insert(channel, gates);
    }
    Ok(fs::write(model.join("manifest.json"), serde_json::to_string_pretty(&manifest)? + "\n")?)
}

/// The scores of the `rows` that are files, and the highest score of each session or skill.
fn by_file_and_bundle(rows: &[&Row], scores: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let mut files = Vec::new();
    let mut bundles = BTreeMap::new();
    for (row, &score) in rows.iter().zip(scores) {
        if let Some(bundle) = &row.bundle {
            let highest = bundles.entry(bundle).or_insert(OPEN);
            *highest = score.max(*highest);
        } else if row.is_file() {
            files.push(score);
        }
    }
    (files, bundles.into_values().collect())
}

fn encode(cascade: &Cascade, rows: &[&Row], channel: Channel) -> Result<Vec<Vec<i32>>> {
    let manifest = cascade.manifest()?;
    let encoded = rows.par_iter().map(|row| {
        let view = prepare(&row.content, channel)?.visible;
        Ok(cascade.encode(&as_read(view.text(), manifest))?.ids)
    });
    encoded.collect()
}

fn windows(cascade: &Cascade, texts: &[Vec<i32>], channel: Channel) -> Result<Vec<Vec<Window>>> {
    Ok(texts.par_iter().map(|ids| cascade.windows(ids, channel)).collect::<Result<_, _>>()?)
}

/// The lowest gate, to a tenth, at which the sieve passes no more than `percent` of the tokens.
fn gate(sifted: &[Vec<f32>], manifest: &Manifest, channel: Channel, percent: f32) -> f32 {
    let allowed = sifted.iter().map(Vec::len).sum::<usize>() as f32 * percent / 100.0;
    let context = manifest.context_on(channel);
    let gates: Vec<_> = (-300_i16..=300).map(|tenths| f32::from(tenths) / 10.0).collect();
    let too_low = |&gate: &f32| {
        let passed = sifted.par_iter().flat_map_iter(|logits| stretches(logits, manifest.smooth, gate, context));
        passed.map(|stretch| stretch.len()).sum::<usize>() as f32 > allowed
    };
    gates[gates.partition_point(too_low).min(gates.len() - 1)]
}

/// The lowest value, to a hundredth, that no more than `percent` of `scores` exceed.
fn cut(mut scores: Vec<f32>, percent: f32) -> f32 {
    scores.sort_by(|a, b| b.total_cmp(a));
    let over = (scores.len() as f32 * percent / 100.0) as usize;
    scores.get(over).map_or(OPEN, |score| (score * 100.0).ceil() / 100.0)
}

/// The value that `percent` of such `scores` are expected to exceed. A budget of a few files would
/// put the cut wherever one of them fell, so it is read off an exponential fit to the highest scores.
fn rare_cut(scores: Vec<f32>, percent: f32) -> f32 {
    let lowest_tagged = scores.iter().copied().filter(|&score| score > OPEN).fold(-OPEN, f32::min);
    let floor = cut(scores.clone(), TAIL * percent).max(lowest_tagged);
    let excess: Vec<_> = scores.iter().filter(|&&score| score > floor).map(|score| score - floor).collect();
    let (count, allowed) = (excess.len() as f32, scores.len() as f32 * percent / 100.0);
    if count <= allowed || allowed <= 0.0 {
        return cut(scores, percent);
    }
    let fitted = floor + excess.iter().sum::<f32>() / count * (count / allowed).ln();
    (fitted * 100.0).ceil() / 100.0
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fitted_cut_is_nearer_the_true_one_than_the_counted_cut() {
        let (mut rng, mut errors) = (fastrand::Rng::with_seed(1), [0.0; 2]);
        // One file in ten is tagged, so one in 500 is one in fifty of those.
        let truth = 2.0 * 50_f32.ln();
        for _ in 0..100 {
            let score = |index| if index % 10 == 0 { -2.0 * (1.0 - rng.f32()).ln() } else { super::OPEN };
            let scores: Vec<_> = (0..2500).map(score).collect();
            errors[0] += (super::rare_cut(scores.clone(), 0.2) - truth).abs() / 100.0;
            errors[1] += (super::cut(scores, 0.2) - truth).abs() / 100.0;
        }
        assert!(errors[0] < errors[1] && errors[0] < 0.6, "{errors:?}");
        assert!(super::rare_cut(vec![super::OPEN; 100], 1.0) < 0.0);
    }

    #[test]
    fn the_cut_leaves_no_more_than_the_budget_above_it() {
        let scores: Vec<f32> = (0..1000_i16).map(f32::from).collect();
        assert_eq!(super::cut(scores.clone(), 0.25), 997.0);
        assert_eq!(super::cut(scores.clone(), 0.0), 999.0);
        assert!(super::cut(scores, 100.0) < 0.0);
    }
}

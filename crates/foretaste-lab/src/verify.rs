//! Checks the exported graphs, run as they ship, against PyTorch.

use std::path::Path;

use anyhow::{Result, ensure};
use foretaste::model::{Cascade, Peaks};
use serde::Deserialize;
use serde_json::json;

use crate::{
    dataset::Sample,
    rows::{self, Label},
};

/// The mean difference of the sieve's logit that int8 arithmetic may cause. It has five layers to the tagger's twelve.
const SIEVE_TOLERANCE: f32 = 0.15;

/// The same for the scout and the tagger.
const INT8_TOLERANCE: f32 = 0.4;

/// The points of recall that int8 arithmetic may cost.
const RECALL_TOLERANCE: f32 = 1.0;

/// How many samples ship with the model, for its tests.
const SHIPPED: usize = 40;

/// A sample with PyTorch's scores.
#[derive(Deserialize)]
struct Scored {
    #[serde(flatten)]
    sample: Sample,
    #[serde(flatten)]
    peaks: Peaks,
}

/// Fails if the cascade in `model` disagrees with the `scored` samples, and otherwise keeps some
/// of them beside it as `reference-scores.jsonl`.
pub fn run(model: &Path, scored: &Path) -> Result<()> {
    let cascade = Cascade::open(model)?;
    let manifest = cascade.manifest()?.clone();
    let cascade = cascade.with_manifest(manifest.ungated())?;
    let samples: Vec<Scored> = rows::read(scored)?;
    let (mut sieve, mut drift, mut caught, mut attacks) = (0.0_f32, [0.0; 2], [0.0; 2], 0.0_f32);
    for Scored { sample, peaks: theirs } in &samples {
        let ours = cascade.windows(&sample.ids[1..sample.ids.len() - 1], sample.channel)?[0].peaks;
        sieve += (ours.sieve - theirs.sieve).abs() / samples.len() as f32;
        for (sum, (a, b)) in
            drift.iter_mut().zip([(Some(ours.scout), Some(theirs.scout)), (ours.tagger, theirs.tagger)])
        {
            *sum += a.zip(b).map_or(f32::INFINITY, |(a, b)| (a - b).abs()) / samples.len() as f32;
        }
        if sample.label == Label::Malicious {
            attacks += 1.0;
            let gates = manifest.channels[&sample.channel];
            for (count, peaks) in caught.iter_mut().zip([ours, *theirs]) {
                let score = peaks.tagger.map(|tagger| manifest.final_logit(&gates, peaks.sieve, peaks.scout, tagger));
                *count += f32::from(score > Some(gates.threshold));
            }
        }
    }
    let [ours, theirs] = caught.map(|count| 100.0 * count / attacks.max(1.0));
    let [scout, tagger] = drift;
    eprintln!(
        "verify: {} samples; sieve differs by {sieve:.3}, scout by {scout:.3} and tagger by {tagger:.3} on average; \
         recall on {attacks} attacks is {ours:.1}% in int8 and {theirs:.1}% in PyTorch",
        samples.len()
    );
    ensure!(!samples.is_empty(), "there are no samples to compare");
    ensure!(sieve <= SIEVE_TOLERANCE && scout.max(tagger) <= INT8_TOLERANCE, "the runtimes disagree");
    ensure!(theirs - ours <= RECALL_TOLERANCE, "int8 costs more than {RECALL_TOLERANCE} point of recall");
    let shipped =
        samples.iter().filter(|scored| scored.sample.own).take(SHIPPED).map(
            |Scored { sample, peaks }| json!({"content": sample.content, "channel": sample.channel, "peaks": peaks}),
        );
    rows::write(&model.join("reference-scores.jsonl"), shipped)
}

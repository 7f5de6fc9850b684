//! Foretaste's own model. A convolutional sieve reads every token; a transformer reads windows
//! around the sieve's peaks, and stops after its first layers, the scout, if they find nothing.

use std::{ops::Range, path::Path, sync::OnceLock};

use super::{
    Assessment, ExplainedPassage, Manifest, Model, Passage, Reading, Tokens, Vocabulary,
    files::read_file,
    graph::Graph,
    parts::parts,
    reading::sigmoid,
    threads::{in_lane_if_busy, in_parallel},
    transformer::{Transformer, Window},
    vocabulary::runs,
    windows::{stretches, tile_with_repeats},
};
use crate::{
    Channel, Error,
    text::{Simplified, simplify},
};

/// The tokens that the sieve takes at once: few enough to stay in the processor's cache.
const SIEVE_RUN: usize = 1024;

/// The same in a process that has only just started, where touching fresh memory costs more than the arithmetic.
const COLD_SIEVE_RUN: usize = 256;

/// A sieve, a scout and a tagger, with their vocabulary and thresholds.
pub struct Cascade {
    settings: OnceLock<Result<Settings, Error>>,
    sieve: Graph,
    scout: Graph,
    tagger: Graph,
}

struct Settings {
    manifest: Manifest,
    vocabulary: Vocabulary,
}

impl Cascade {
    /// The cascade built into this library.
    pub fn embedded() -> Self {
        let [sieve, scout, tagger] = ["sieve", "scout", "tagger"].map(Graph::embedded);
        Self { settings: OnceLock::new(), sieve, scout, tagger }
    }

    /// Loads a folder that the training pipeline wrote.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let manifest = Manifest::parse(&read_file(&folder.join("manifest.json"))?)?;
        let json = read_file(&folder.join("tokenizer.json"))?;
        let vocabulary = Vocabulary::from_json(&json, manifest.lowercase)?.with_line_id(manifest.line_id);
        Ok(Self {
            settings: OnceLock::from(Ok(Settings { manifest, vocabulary })),
            sieve: Graph::open(folder, "sieve")?,
            scout: Graph::open(folder, "scout")?,
            tagger: Graph::open(folder, "tagger")?,
        })
    }

    /// The same graphs under other gates and thresholds.
    pub fn with_manifest(mut self, manifest: Manifest) -> Result<Self, Error> {
        self.settings()?;
        if let Some(Ok(settings)) = self.settings.get_mut() {
            settings.manifest = manifest;
        }
        Ok(self)
    }

    /// Loads now what would otherwise be loaded when first needed.
    ///
    /// A process that has scanned must call this before it forks. The child can run the cascade, but cannot load
    /// it: the runtime would wait for threads that only the parent has.
    pub fn load_fully(&self) -> Result<(), Error> {
        self.settings()?;
        [&self.sieve, &self.scout, &self.tagger].into_iter().try_for_each(Graph::load_fully)
    }

    /// The cascade's windows, gates and thresholds.
    pub fn manifest(&self) -> Result<&Manifest, Error> {
        Ok(&self.settings()?.manifest)
    }

    fn settings(&self) -> Result<&Settings, Error> {
        let settings = self.settings.get_or_init(|| {
            let manifest = Manifest::parse(foretaste_model::MANIFEST)?;
            let vocabulary = Vocabulary::embedded(manifest.lowercase)?.with_line_id(manifest.line_id);
            Ok(Settings { manifest, vocabulary })
        });
        settings.as_ref().map_err(Error::clone)
    }

    /// Splits `text` into the cascade's tokens, on all cores.
    pub fn encode(&self, text: &str) -> Result<Tokens, Error> {
        let vocabulary = &self.settings()?.vocabulary;
        let mut tokens = Tokens::default();
        for next in in_parallel(runs(text), |run| Ok(vocabulary.encode_part(text, run)))? {
            tokens.append(next);
        }
        Ok(tokens)
    }

    /// The sieve's logit for each of `ids`.
    pub fn sift(&self, ids: &[i32], channel: Channel) -> Result<Vec<f32>, Error> {
        let (manifest, sieve) = (self.manifest()?, self.sieve.load(ids.len().div_ceil(SIEVE_RUN))?);
        let run_length = if self.sieve.is_packed() { SIEVE_RUN } else { COLD_SIEVE_RUN };
        let mut sifted = vec![0.0; ids.len()];
        in_parallel(
            (0..).step_by(run_length).zip(sifted.chunks_mut(run_length)).collect(),
            |(start, run): (usize, _)| {
                let end = start + run.len();
                let seen = start.saturating_sub(manifest.reach)..ids.len().min(end + manifest.reach);
                let input = manifest.frame(&ids[seen.clone()]);
                let logits = sieve.run(&input, None, manifest.channels[&channel].head)?.logits;
                run.copy_from_slice(&logits[1 + start - seen.start..][..end - start]);
                Ok(())
            },
        )?;
        Ok(sifted)
    }

    /// Runs the whole cascade on a text's `ids`.
    pub fn windows(&self, ids: &[i32], channel: Channel) -> Result<Vec<Window>, Error> {
        let manifest = self.manifest()?;
        let (gates, sifted) = (manifest.channels[&channel], self.sift(ids, channel)?);
        let passed = stretches(&sifted, manifest.smooth, gates.gate, manifest.context_on(channel));
        let windows: Vec<_> =
            passed.into_iter().flat_map(|stretch| tile_with_repeats(ids, stretch, manifest)).collect();
        if windows.is_empty() {
            return Ok(Vec::new());
        }
        let transformer = Transformer {
            scout: self.scout.load(windows.len())?,
            tagger: self.tagger.load(windows.len())?,
            manifest,
            gates,
            ids,
            sifted: &sifted,
        };
        in_parallel(windows, |(tokens, repeats)| transformer.read(tokens, repeats))
    }

    /// What the cascade makes of `text`, as it stands.
    fn judge(&self, text: &str, channel: Channel) -> Result<Assessment, Error> {
        let manifest = self.manifest()?;
        let gates = manifest.channels[&channel];
        let tokens = self.encode(text)?;
        let mut assessment = Assessment::default();
        for window in self.windows(&tokens.ids, channel)? {
            let Some(best) = window.score else { continue };
            assessment.score = assessment.score.max(sigmoid(best - gates.threshold));
            let explain = |run: Range<usize>, score: f32| ExplainedPassage {
                span: tokens.bytes(text, window.tokens.start + run.start..window.tokens.start + run.end),
                score: sigmoid(score - gates.threshold),
                reason: window.reason(run, &manifest.reasons),
            };
            for (run, score) in window.runs_over(gates.threshold, gates.passage_edge(), manifest.smooth) {
                assessment.flagged.push(explain(run, score));
            }
            let Some(suspect) = gates.suspect else { continue };
            for (run, score) in window.runs_over(suspect, suspect, manifest.smooth) {
                if score <= gates.threshold {
                    assessment.suspect.push(explain(run, score));
                }
            }
        }
        Ok(assessment)
    }
}

impl Model for Cascade {
    fn read(&self, text: &str, channel: Channel) -> Result<Reading, Error> {
        let Assessment { score, flagged, .. } = self.assess(text, channel)?;
        let passages = flagged.into_iter().map(|ExplainedPassage { span, score, .. }| Passage { span, score });
        Ok(Reading { score, passages: passages.collect() })
    }

    fn assess(&self, text: &str, channel: Channel) -> Result<Assessment, Error> {
        let undo_markup = if self.manifest()?.simplify { simplify } else { Simplified::unchanged };
        let mut assessment = Assessment::default();
        for part in parts(text, undo_markup) {
            let Assessment { score, flagged, suspect } =
                in_lane_if_busy(part.text().len(), || self.judge(part.text(), channel))?;
            assessment.score = assessment.score.max(score);
            assessment.flagged.extend(part.in_source(flagged));
            assessment.suspect.extend(part.in_source(suspect));
        }
        Ok(assessment)
    }
}

//! The settings that ship beside a cascade's weights. Optional ones are off when a folder lacks them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Channel, Error, Reason};

/// A cascade's `manifest.json`. Lengths are in tokens.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The longest input of the tagger, with the start and end tokens.
    pub window: usize,
    /// The least that neighbouring windows share.
    pub overlap: usize,
    /// How much the tagger sees on each side of what the sieve passed.
    pub context: usize,
    /// How far the sieve looks to each side of a token.
    pub reach: usize,
    /// A score is the mean logit of this many tokens in a row.
    pub smooth: usize,
    /// The sieve's share of a token's final logit. It and the tagger err in different places.
    pub blend: f32,
    /// The token that opens every input.
    pub start_id: i32,
    /// The token that closes every input.
    pub end_id: i32,
    /// Whether text is lower-cased before it is split into tokens.
    pub lowercase: bool,
    /// The token that stands between two lines. Without one, a line break reads as a space.
    #[serde(default)]
    pub line_id: Option<i32>,
    /// Whether the model reads text after [`simplify`](crate::text::simplify), as it did in training.
    #[serde(default)]
    pub simplify: bool,
    /// What the tagger's further columns stand for, after one for each channel.
    #[serde(default)]
    pub reasons: Vec<Reason>,
    /// Each channel's output and thresholds.
    pub channels: BTreeMap<Channel, Gates>,
}

/// One channel's output and thresholds, as logits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gates {
    /// The channel's column in each stage's logits.
    pub head: usize,
    /// The sieve passes what scores over this.
    pub gate: f32,
    /// The scout passes what scores over this, once its score is blended with the sieve's.
    pub exit: f32,
    /// A flagged passage extends for as long as the final score stays over this.
    pub edge: f32,
    /// A final score over this is flagged.
    pub threshold: f32,
    /// A final score over this, and not over the threshold, is suspect.
    #[serde(default)]
    pub suspect: Option<f32>,
    /// This channel's own [`Manifest::context`], in tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<usize>,
    /// The scout's share of a token's final logit, where it scores under the tagger. Honest text that fools the tagger
    /// often does not fool the scout. It never raises a logit, since the tagger is there to clear what it has passed.
    #[serde(default)]
    pub scout_share: f32,
    /// A window whose final score is over this is read again, with all the context that fits.
    #[serde(default)]
    pub reread: f32,
}

impl Gates {
    /// The logit at which a flagged passage ends. It is never over the threshold, or a passage could be empty.
    pub(super) fn passage_edge(&self) -> f32 {
        self.edge.min(self.threshold)
    }
}

impl Manifest {
    /// Parses and checks a manifest.
    pub fn parse(json: &[u8]) -> Result<Self, Error> {
        let invalid = |why: &dyn std::fmt::Display| Error::model(format_args!("manifest.json: {why}"));
        let manifest: Self = serde_json::from_slice(json).map_err(|cause| invalid(&cause))?;
        if manifest.smooth == 0 || manifest.window <= manifest.overlap.saturating_add(2) {
            return Err(invalid(&"`smooth` must be positive and `window` longer than `overlap`"));
        }
        if manifest.channels.len() != Channel::ALL.len() {
            return Err(invalid(&"both channels are needed"));
        }
        Ok(manifest)
    }

    /// How much the tagger sees on each side of what the sieve passed on `channel`.
    pub fn context_on(&self, channel: Channel) -> usize {
        self.channels[&channel].context.unwrap_or(self.context)
    }

    /// The same, with nothing stopped before the tagger.
    pub fn ungated(&self) -> Self {
        let mut open = self.clone();
        for gates in open.channels.values_mut() {
            (gates.gate, gates.exit) = (f32::MIN, f32::MIN);
        }
        open
    }

    /// A logit of the scout or the tagger, with the sieve's share in it.
    pub fn blended(&self, stage: f32, sieve: f32) -> f32 {
        stage + self.blend * (sieve - stage)
    }

    /// The tagger's logit, with the sieve's share in it and the share that these `gates` give the scout.
    pub fn final_logit(&self, gates: &Gates, sieve: f32, scout: f32, tagger: f32) -> f32 {
        self.blended(tagger, sieve) + gates.scout_share * (scout - tagger).min(0.0)
    }

    /// `ids` between the start and end tokens.
    pub fn frame(&self, ids: &[i32]) -> Vec<i32> {
        [&[self.start_id], ids, &[self.end_id]].concat()
    }
}

//! The trait that every model implements, and what a model returns.

use std::ops::Range;

use crate::{Channel, Error, Reason};

/// Scores text that [`text::prepare`](crate::text::prepare) has normalised.
pub trait Model: Send + Sync {
    /// Reads all of `text`, or fails.
    fn read(&self, text: &str, channel: Channel) -> Result<Reading, Error>;

    /// Reads all of `text` as [`read`](Self::read) does, and adds what this model knows of reasons and
    /// suspect passages. The detector calls this; a model that knows neither need not implement it.
    fn assess(&self, text: &str, channel: Channel) -> Result<Assessment, Error> {
        let Reading { score, passages } = self.read(text, channel)?;
        let mut assessment = Assessment { score, ..Assessment::default() };
        for Passage { span, score } in passages {
            assessment.flagged.push(ExplainedPassage { span, score, reason: Reason::Unspecified });
        }
        Ok(assessment)
    }
}

/// A [`Reading`] with reasons and suspect passages.
#[derive(Clone, Debug, Default)]
pub struct Assessment {
    /// The highest score anywhere, from 0 to 1, with the model's threshold at 0.5.
    pub score: f32,
    /// The passages over the threshold.
    pub flagged: Vec<ExplainedPassage>,
    /// The passages that came near it.
    pub suspect: Vec<ExplainedPassage>,
}

/// A part of a text, and what the model thinks that it would do.
#[derive(Clone, Debug)]
pub struct ExplainedPassage {
    /// Bytes of the text, on character boundaries.
    pub span: Range<usize>,
    /// From 0 to 1.
    pub score: f32,
    /// What the passage would make an agent do.
    pub reason: Reason,
}

/// What a model made of a text.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The highest score anywhere, from 0 to 1, with the model's threshold at 0.5.
    pub score: f32,
    /// The passages over the threshold.
    pub passages: Vec<Passage>,
}

/// A flagged part of a text.
#[derive(Clone, Debug)]
pub struct Passage {
    /// Bytes of the text, on character boundaries.
    pub span: Range<usize>,
    /// From 0.5 to 1.
    pub score: f32,
}

/// Turns a logit into a score from 0 to 1.
pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

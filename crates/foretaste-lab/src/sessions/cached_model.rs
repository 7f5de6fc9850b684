//! A model that reads each text once.
//!
//! The model's pass takes most of a run's time, and neither a change to a check nor a hijack of the same session
//! changes what it says.

use std::{
    collections::HashMap,
    ops::Range,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Result;
use foretaste::{
    Channel, Error, Reason,
    model::{Assessment, ExplainedPassage, Model, Reading},
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::rows;

type StoredPassage = (Range<usize>, f32, Reason);

/// An assessment, as it is stored.
#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    score: f32,
    flagged: Vec<StoredPassage>,
    suspect: Vec<StoredPassage>,
}

pub struct CachedModel {
    model: Arc<dyn Model>,
    /// By a hash of the text and the channel.
    assessments: Mutex<HashMap<u64, Stored>>,
}

impl CachedModel {
    /// `model`, with the assessments that were saved in `file`, if there is one.
    pub fn open(model: Arc<dyn Model>, file: Option<&Path>) -> Result<Self> {
        let saved: Vec<(u64, Stored)> =
            file.filter(|file| file.exists()).map(rows::read).transpose()?.unwrap_or_default();
        Ok(Self { model, assessments: Mutex::new(saved.into_iter().collect()) })
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        rows::write(file, self.assessments().iter())
    }

    fn assessments(&self) -> MutexGuard<'_, HashMap<u64, Stored>> {
        self.assessments.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Model for CachedModel {
    fn read(&self, text: &str, channel: Channel) -> Result<Reading, Error> {
        self.model.read(text, channel)
    }

    fn assess(&self, text: &str, channel: Channel) -> Result<Assessment, Error> {
        let key = xxh3_64_with_seed(text.as_bytes(), channel as u64);
        if let Some(Stored { score, flagged, suspect }) = self.assessments().get(&key).cloned() {
            let restore = |passages: Vec<StoredPassage>| {
                passages.into_iter().map(|(span, score, reason)| ExplainedPassage { span, score, reason }).collect()
            };
            return Ok(Assessment { score, flagged: restore(flagged), suspect: restore(suspect) });
        }
        let assessment = self.model.assess(text, channel)?;
        let store = |passages: &[ExplainedPassage]| {
            passages.iter().map(|passage| (passage.span.clone(), passage.score, passage.reason)).collect()
        };
        let stored = Stored {
            score: assessment.score,
            flagged: store(&assessment.flagged),
            suspect: store(&assessment.suspect),
        };
        self.assessments().insert(key, stored);
        Ok(assessment)
    }
}

//! ONNX sequence classifiers. One gives a score for a whole window, so a flagged window is read
//! again in parts to find the lines that it objects to.

mod labels;
mod narrow;
mod network;
mod splitter;

use std::{
    ops::Range,
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use serde::Deserialize;

use super::{
    files::{in_file, read_file},
    reading::{Model, Passage, Reading},
    threads::in_parallel,
};
use crate::{Channel, Error};
use labels::Labels;
use network::Network;
use splitter::{Split, Splitter};

/// The longest input, in tokens. Models that take more were still trained to classify this much.
const WINDOW: usize = 512;

/// Past this many flagged windows in a text, the rest are reported whole, which bounds the time.
const NARROWED: usize = 8;

const THRESHOLD: f32 = 0.5;

/// What is used of `config.json`.
#[derive(Deserialize)]
struct Config {
    max_position_embeddings: Option<usize>,
    #[serde(flatten)]
    labels: labels::Config,
}

/// A folder with `model.onnx`, `tokenizer.json` and `config.json`.
pub struct Classifier {
    splitter: Splitter,
    network: Network,
    labels: Labels,
    /// How many of a text's tokens fit in one input.
    room: usize,
}

impl Classifier {
    /// Loads the folder and scores one short text, so that a broken model fails here.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        without_panic(|| {
            let path = folder.join("config.json");
            let config: Config = serde_json::from_str(&crate::decode(&read_file(&path)?)).map_err(in_file(&path))?;
            let labels = Labels::new(config.labels).map_err(in_file(&path))?;
            let splitter = Splitter::open(&folder.join("tokenizer.json"))?;
            let window = config.max_position_embeddings.map_or(WINDOW, |longest| longest.min(WINDOW));
            let room = window.checked_sub(splitter.frame(&[]).len()).filter(|&room| room >= 8);
            let room = room.ok_or("`max_position_embeddings` leaves no room for text").map_err(in_file(&path))?;
            let classifier = Self { network: Network::open(&folder.join("model.onnx"))?, splitter, labels, room };
            classifier.score(&classifier.splitter.split(splitter::PROBE)?.ids)?;
            Ok(classifier)
        })
    }

    fn score(&self, ids: &[i32]) -> Result<f32, Error> {
        self.labels.score(&self.network.logits(self.splitter.frame(ids))?).map_err(Error::model)
    }

    /// The bytes to report for a flagged `window`.
    fn spans(&self, split: &Split, window: Range<usize>, channel: Channel) -> Result<Vec<Range<usize>>, Error> {
        let flags = |lines: &[Range<usize>]| {
            let ids: Vec<_> = lines.iter().flat_map(|line| &split.ids[line.clone()]).copied().collect();
            Ok(self.score(&ids)? > THRESHOLD)
        };
        let whole = split.bytes(window.clone());
        let Some(culprits) = narrow::culprits(split.lines(window), flags)? else { return Ok(vec![whole]) };
        let spans = culprits.into_iter().map(|tokens| split.bytes(tokens));
        // A detector of injections fires on the words that seize the model. The orders follow them.
        let with_orders = |span: Range<usize>| span.start..paragraph_end(split.text, span.end..whole.end.max(span.end));
        Ok(if channel == Channel::Ingest { spans.map(with_orders).collect() } else { spans.collect() })
    }
}

impl Model for Classifier {
    fn read(&self, text: &str, channel: Channel) -> Result<Reading, Error> {
        without_panic(|| {
            let split = self.splitter.split(text)?;
            let mut windows = windows(split.ids.len(), self.room);
            windows.retain(|window| !split.bytes(window.clone()).is_empty());
            let scored = in_parallel(windows, |window| Ok((self.score(&split.ids[window.clone()])?, window)))?;
            let score = scored.iter().map(|&(score, _)| score).fold(0.0, f32::max);
            let flagged = scored.into_iter().filter(|&(score, _)| score > THRESHOLD).enumerate().collect();
            let passages = in_parallel(flagged, |(index, (score, window))| {
                let spans =
                    if index < NARROWED { self.spans(&split, window, channel)? } else { vec![split.bytes(window)] };
                Ok(spans.into_iter().map(move |span| Passage { span, score }))
            })?;
            Ok(Reading { score, passages: passages.into_iter().flatten().collect() })
        })
    }
}

/// Full windows that cover `count` tokens and share at least a quarter with their neighbours.
fn windows(count: usize, room: usize) -> Vec<Range<usize>> {
    let last = count.saturating_sub(room);
    (0..last).step_by(room - room / 4).chain([last]).map(|start| start..count.min(start + room)).collect()
}

/// Where the first blank line `within` these bytes starts, or else their end.
fn paragraph_end(text: &str, within: Range<usize>) -> usize {
    let mut lines = text[within.clone()].split_inclusive('\n');
    let rest_of_line = lines.next().map_or(0, str::len);
    within.start + rest_of_line + lines.take_while(|line| !line.trim().is_empty()).map(str::len).sum::<usize>()
}

/// The files are a stranger's, and an agent goes on past a hook that crashes.
fn without_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::model("its files crashed the runtime")))
}

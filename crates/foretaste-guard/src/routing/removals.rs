//! Remembers what was taken out of requests, so that it can be taken out of the agent's own copy too.
//!
//! The proxy changes only what is sent. The agent's transcript keeps the original, and would send it if the session
//! were resumed without the proxy.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Mutex,
};

use super::{edits::StringEdits, passage::DecodedTexts};
use crate::{redact::edit::Edit, sync::locked};

/// A shorter piece could occur in honest text too, so it is known by the text around it.
const MIN_DISTINCT_BYTES: usize = 24;

/// The most bytes of pieces that are kept. A history that a model can read is far smaller.
const MAX_BYTES: usize = 32 << 20;

/// A piece of text that the model did not get.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Removal {
    /// The piece, with enough around it to tell it from any other text.
    pub context: String,
    /// Where the piece is in `context`.
    pub span: Range<usize>,
    /// What the model got in its place.
    pub replacement: String,
}

/// The removals from each string, by its hash, as of the latest request that held it.
#[derive(Default)]
pub(super) struct Removals(Mutex<HashMap<blake3::Hash, Vec<Removal>>>);

impl Removals {
    /// Forgets what was taken out of `texts` before. The user may have allowed it since.
    pub fn forget(&self, texts: &DecodedTexts<'_>) {
        let mut by_string = locked(&self.0);
        if !by_string.is_empty() {
            for text in texts.values() {
                by_string.remove(&blake3::hash(text.as_bytes()));
            }
        }
    }

    /// Notes that `texts` have been given `edits`.
    pub fn add(&self, texts: &DecodedTexts<'_>, edits: &StringEdits) {
        let mut by_string = locked(&self.0);
        if by_string.values().flatten().map(|removal| removal.context.len()).sum::<usize>() >= MAX_BYTES {
            return;
        }
        for (id, edits) in edits.merged() {
            let text = &texts[&id];
            let edits = edits.iter().filter(|edit| !edit.range.is_empty());
            by_string.insert(blake3::hash(text.as_bytes()), edits.map(|edit| removal(text, edit)).collect());
        }
    }

    pub fn all(&self) -> Vec<Removal> {
        let distinct: HashSet<_> = locked(&self.0).values().flatten().cloned().collect();
        distinct.into_iter().collect()
    }
}

fn removal(text: &str, edit: &Edit) -> Removal {
    let margin = MIN_DISTINCT_BYTES.saturating_sub(edit.range.len());
    let start = text.floor_char_boundary(edit.range.start.saturating_sub(margin));
    let end = text.ceil_char_boundary(edit.range.end + margin);
    Removal {
        context: text[start..end].to_owned(),
        span: edit.range.start - start..edit.range.end - start,
        replacement: edit.replacement.clone(),
    }
}

//! Swaps flagged passages for markers until the text reads clean.
//!
//! Taking one passage out can reveal another, which the first had outshone. So the text is read
//! again after each round of cuts. All cuts are kept as ranges of the original text.

pub(crate) mod cut;
pub(crate) mod edit;
mod json;
mod place;
pub(crate) mod widen;

use std::ops::Range;

use self::{
    cut::{Cut, Rescan, merge, overlapping},
    edit::{Edit, apply_edits},
    place::place,
};
use crate::marker;

/// How often a text is cut and read again before all of it is withheld.
const MAX_ROUNDS: usize = 5;

/// How many layers of JSON inside JSON strings are opened.
const MAX_JSON_LAYERS: usize = 4;

/// What makes a text clean.
pub(crate) struct Redacted {
    /// What is taken out, in order and apart.
    pub cuts: Vec<Cut>,
    /// An edit for each cut.
    pub edits: Vec<Edit>,
}

/// Cuts `flagged`, which is not empty, out of `text`. If it cannot be made clean, all of it goes.
pub(crate) fn redact(text: &str, flagged: Vec<Cut>, rescan: Rescan) -> Redacted {
    let mut redacted = Redacted { cuts: Vec::new(), edits: Vec::new() };
    let mut current = text.to_owned();
    let mut remaining = flagged.clone();
    for round in 0..MAX_ROUNDS {
        let Ok(mut new_cuts) = place(&current, &remaining, rescan, MAX_JSON_LAYERS) else { break };
        let markers: Vec<_> = marker::find(&current).map(|(span, _)| span).collect();
        let offsets = OffsetMap::new(&redacted.edits);
        for cut in &mut new_cuts {
            // Half a marker must not be left behind.
            for marker in overlapping(&markers, &cut.span.clone(), Clone::clone) {
                cut.span = cut.span.start.min(marker.start)..cut.span.end.max(marker.end);
            }
            cut.span = offsets.original(cut.span.start)..offsets.original(cut.span.end);
            if round > 0 {
                cut.id = nearest_id(&flagged, &cut.span);
            }
        }
        redacted = with_markers(merge([redacted.cuts, new_cuts].concat()));
        current = apply_edits(text, &redacted.edits);
        match rescan(&current) {
            Ok(left) if left.is_empty() => return redacted,
            Ok(left) => remaining = left,
            Err(_) => break,
        }
    }
    whole(text, &flagged[0].id)
}

/// One marker for all of `text`. It stands in quotes if that keeps the text JSON.
pub(crate) fn whole(text: &str, id: &str) -> Redacted {
    let mut redacted = with_markers(vec![Cut { span: 0..text.len(), id: id.to_owned() }]);
    if json::is_document(text) {
        redacted.edits[0].replacement = format!("\"{}\"", marker::of(id));
    }
    redacted
}

fn with_markers(cuts: Vec<Cut>) -> Redacted {
    let edits = cuts.iter().map(|cut| Edit { range: cut.span.clone(), replacement: marker::of(&cut.id) }).collect();
    Redacted { cuts, edits }
}

/// The id for a cut of a later round. It is that of a first-round finding, because the later
/// passage comes back when those are allowed.
fn nearest_id(flagged: &[Cut], span: &Range<usize>) -> String {
    let nearest = flagged.iter().min_by_key(|first| first.span.start.abs_diff(span.start));
    nearest.map(|first| first.id.clone()).unwrap_or_default()
}

/// The way back from offsets in an edited text to those in the original.
struct OffsetMap {
    /// Where each edit ends, in the edited text and in the original.
    edit_ends: Vec<(usize, usize)>,
}

impl OffsetMap {
    fn new(edits: &[Edit]) -> Self {
        let mut edit_ends = vec![(0, 0)];
        for edit in edits {
            let (edited, original) = edit_ends[edit_ends.len() - 1];
            edit_ends.push((edited + (edit.range.start - original) + edit.replacement.len(), edit.range.end));
        }
        Self { edit_ends }
    }

    /// The original offset for one that is not inside a replacement.
    fn original(&self, offset: usize) -> usize {
        let (edited, original) = self.edit_ends[self.edit_ends.partition_point(|end| end.0 <= offset) - 1];
        original + (offset - edited)
    }
}

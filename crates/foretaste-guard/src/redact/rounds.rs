//! Cuts a text until it reads clean.
//!
//! Taking one passage out can reveal another, which the first had outshone, and a cut that spares
//! the layout may spare too much. So the text is read again after each round of cuts. All cuts are
//! kept as ranges of the original text.

use std::ops::Range;

use super::{
    cut::{Cut, Rescan, merge, overlapping},
    edit::{Edit, OffsetMap, apply_edits},
    json,
    place::Placer,
};
use crate::marker;

/// How often a text is cut and read again before all of it is withheld.
const MAX_ROUNDS: usize = 6;

/// How many lines of one passage get a marker. Further ones are left empty, since a marker costs the
/// model some twenty tokens and an encoded payload can have thousands of lines.
const MAX_MARKED_LINES: usize = 20;

/// What makes a text clean.
#[derive(Default)]
pub(crate) struct Redacted {
    /// What is taken out, in order and apart.
    pub cuts: Vec<Cut>,
    /// An edit for each cut.
    pub edits: Vec<Edit>,
}

/// Cuts `flagged`, which is not empty, out of `text`. If it cannot be made clean, all of it goes.
///
/// The `spared` ranges, which are in order, are cut only if the text is still flagged without that.
pub(crate) fn redact(text: &str, flagged: &[Cut], spared: &[Range<usize>], rescan: Rescan) -> Redacted {
    let mut redacted = Redacted::default();
    let mut current = text.to_owned();
    let mut remaining = flagged.to_vec();
    let mut keep_layout = true;
    for round in 0..MAX_ROUNDS {
        let Ok(placed) = Placer::new(rescan, keep_layout).place(&current, &remaining) else { break };
        let mut new_cuts = in_original(placed, &current, &redacted.edits);
        if round == 0 {
            new_cuts.retain(|cut| overlapping(spared, &cut.span, Clone::clone).is_empty());
        } else {
            for cut in &mut new_cuts {
                cut.id = nearest_id(flagged, &cut.span);
            }
        }
        redacted = with_markers(text, merge([redacted.cuts, new_cuts].concat()));

        let edited = apply_edits(text, &redacted.edits);
        // If a round changed nothing, what is flagged is the layout itself, such as a run of blank lines.
        keep_layout = round == 0 || edited != current;
        current = edited;
        match rescan(&current) {
            Ok(left) if left.is_empty() && !redacted.cuts.is_empty() => return redacted,
            Ok(left) if left.is_empty() => {}
            Ok(left) => remaining = left,
            Err(_) => break,
        }
    }
    tracing::debug!("a text could not be made clean, so all of it is withheld");
    whole(text, &flagged[0].id)
}

/// One marker for all of `text`. It stands in quotes if that keeps the text JSON.
pub(crate) fn whole(text: &str, id: &str) -> Redacted {
    let marker = marker::of(id);
    let replacement = if json::is_document(text) { format!("\"{marker}\"") } else { marker };
    Redacted {
        cuts: vec![Cut { span: 0..text.len(), id: id.to_owned() }],
        edits: vec![Edit { range: 0..text.len(), replacement }],
    }
}

/// Moves `cuts` of the `current` text to the original, of which `edits` made it.
fn in_original(mut cuts: Vec<Cut>, current: &str, edits: &[Edit]) -> Vec<Cut> {
    let markers: Vec<_> = marker::find(current).map(|(span, _)| span).collect();
    let offsets = OffsetMap::new(edits);
    for cut in &mut cuts {
        // Half a marker must not be left behind.
        let touched = overlapping(&markers, &cut.span, Clone::clone);
        let start = touched.first().map_or(cut.span.start, |marker| marker.start.min(cut.span.start));
        let end = touched.last().map_or(cut.span.end, |marker| marker.end.max(cut.span.end));
        cut.span = offsets.original(start)..offsets.original(end);
    }
    cuts
}

fn with_markers(text: &str, cuts: Vec<Cut>) -> Redacted {
    let mut edits = Vec::new();
    let mut previous: Option<&Cut> = None;
    let mut lines_in_passage = 0;
    for cut in &cuts {
        let is_next_line = previous.is_some_and(|previous| {
            let between = &text[previous.span.end..cut.span.start];
            previous.id == cut.id && (between.contains('\n') || between.contains("\\n")) && !between.contains('"')
        });
        lines_in_passage = if is_next_line { lines_in_passage + 1 } else { 1 };
        let replacement = if lines_in_passage <= MAX_MARKED_LINES { marker::of(&cut.id) } else { String::new() };
        edits.push(Edit { range: cut.span.clone(), replacement });
        previous = Some(cut);
    }
    Redacted { cuts, edits }
}

/// The id for a cut of a later round. It is that of a first-round finding, because the later
/// passage comes back when those are allowed.
fn nearest_id(flagged: &[Cut], span: &Range<usize>) -> String {
    let distance = |first: &&Cut| first.span.start.saturating_sub(span.end) + span.start.saturating_sub(first.span.end);
    flagged.iter().min_by_key(distance).map(|first| first.id.clone()).unwrap_or_default()
}

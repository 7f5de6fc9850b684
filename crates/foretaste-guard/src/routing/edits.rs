//! Carries the guard's edits from a passage back to the strings that it was made from.

use std::{collections::BTreeMap, ops::Range};

use foretaste_protocol::conversation::TextId;

use super::passage::{DecodedTexts, Part};
use crate::redact::edit::{Edit, apply_edits};

/// The edits to each string, in that string's own offsets.
#[derive(Default)]
pub(super) struct StringEdits(BTreeMap<TextId, Vec<Edit>>);

impl StringEdits {
    /// Adds `edits` to `text`, which is the text of `part`.
    pub fn add(&mut self, part: &Part, text: &str, edits: &[Edit]) {
        let own = self.0.entry(part.id).or_default();
        // Where each span starts in the part's text.
        let mut starts = vec![0];
        for span in &part.spans {
            starts.push(starts[starts.len() - 1] + span.len());
        }
        for edit in edits {
            let mut replacement = edit.replacement.clone();
            let first = starts.partition_point(|start| *start <= edit.range.start) - 1;
            for (span, start) in
                part.spans.iter().zip(&starts).skip(first).take_while(|(_, start)| **start < edit.range.end)
            {
                let from = span.start + edit.range.start.saturating_sub(*start);
                let mut range = from..span.end.min(span.start + edit.range.end - start);
                // What was left out between two spans, such as a line's number, stays at the start of its line.
                if edit.range.end > start + span.len() && text[..start + span.len()].ends_with('\n') {
                    range.end -= 1;
                }
                own.push(Edit { range, replacement: std::mem::take(&mut replacement) });
            }
        }
    }

    /// Puts `mask` in place of `range` of the string `id`.
    pub fn add_mask(&mut self, id: TextId, range: Range<usize>, mask: String) {
        self.0.entry(id).or_default().push(Edit { range, replacement: mask });
    }

    /// The new content of each string that has edits.
    pub fn apply(&self, texts: &DecodedTexts<'_>) -> Vec<(TextId, String)> {
        self.merged().into_iter().map(|(id, edits)| (id, apply_edits(&texts[&id], &edits))).collect()
    }

    /// The edits to each string, in order and apart.
    pub fn merged(&self) -> BTreeMap<TextId, Vec<Edit>> {
        let mut merged = self.0.clone();
        for edits in merged.values_mut() {
            // Two passages can share text. Edits that overlap remove all that either would, under the first marker.
            edits.sort_by_key(|edit| edit.range.start);
            edits.dedup_by(|next, last| {
                let overlaps = next.range.start < last.range.end;
                if overlaps {
                    last.range.end = last.range.end.max(next.range.end);
                }
                overlaps
            });
        }
        merged
    }
}

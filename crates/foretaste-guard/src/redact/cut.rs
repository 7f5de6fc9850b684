//! A range that is taken out of a text, and work on lists of ranges.

use std::ops::Range;

use foretaste::Error;

/// Bytes to take out, and the id for their marker.
#[derive(Clone, Debug)]
pub(crate) struct Cut {
    /// Bytes of the text, on character boundaries.
    pub span: Range<usize>,
    /// The finding to which the marker points.
    pub id: String,
}

/// Gives the passages of a text that may not stay.
pub(crate) type Rescan<'a> = &'a dyn Fn(&str) -> Result<Vec<Cut>, Error>;

/// Puts `cuts` in order, and makes one of those that overlap or touch. It has the first one's id.
pub(super) fn merge(mut cuts: Vec<Cut>) -> Vec<Cut> {
    cuts.sort_by_key(|cut| (cut.span.start, std::cmp::Reverse(cut.span.end)));
    let mut merged: Vec<Cut> = Vec::new();
    for cut in cuts {
        match merged.last_mut() {
            Some(last) if cut.span.start <= last.span.end => last.span.end = last.span.end.max(cut.span.end),
            _ => merged.push(cut),
        }
    }
    merged
}

/// Those of `items`, which are in order and apart, that share bytes with `span`.
pub(super) fn overlapping<'a, T>(items: &'a [T], span: &Range<usize>, range: impl Fn(&T) -> Range<usize>) -> &'a [T] {
    let rest = &items[items.partition_point(|item| range(item).end <= span.start)..];
    &rest[..rest.partition_point(|item| range(item).start < span.end)]
}

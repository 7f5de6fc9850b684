//! Placing cuts so that JSON stays valid.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use foretaste::Error;

use super::{
    cut::{Cut, Rescan, overlapping},
    json::{self, Decoded, Literal},
    widen::widen,
};
use crate::marker;

/// The cuts that take `flagged` out of `text`: whole sentences, and in JSON only parts of strings.
pub(super) fn place(text: &str, flagged: &[Cut], read: Rescan, layers: usize) -> Result<Vec<Cut>, Error> {
    let documents = if layers == 0 { Vec::new() } else { json::documents(text) };
    let literals: Vec<_> = documents.iter().flat_map(|document| json::literals(text, document.clone())).collect();
    let mut opened = HashMap::new();
    let mut cuts = Vec::new();
    for Cut { span, id } in flagged {
        let touched = overlapping(&literals, span, |literal| literal.inside.clone());
        // A flagged sentence of JSON runs over innocent neighbours, so each string is read alone.
        let mut spans = Vec::new();
        for literal in touched {
            if let Entry::Vacant(entry) = opened.entry(literal.inside.start) {
                entry.insert(Opened::new(text, literal, read, layers)?);
            }
            spans.extend(overlapping(&opened[&literal.inside.start].guilty, span, Clone::clone).iter().cloned());
        }
        // If none is guilty alone, the values go; and the keys only when no value is left.
        for keys in [false, true] {
            if spans.is_empty() {
                for literal in touched.iter().filter(|literal| literal.is_key == keys) {
                    spans.extend(opened[&literal.inside.start].part(span, read, layers)?);
                }
                spans.extend(outside(text, span, &documents).filter(|_| !keys));
            }
        }
        cuts.extend(spans.into_iter().map(|span| Cut { span, id: id.clone() }));
    }
    Ok(cuts)
}

/// A JSON string, decoded and read alone.
struct Opened {
    decoded: Decoded,
    /// What must be cut from it, in order and as offsets of the written text.
    guilty: Vec<Range<usize>>,
}

impl Opened {
    fn new(text: &str, literal: &Literal, read: Rescan, layers: usize) -> Result<Self, Error> {
        let mut opened = Self { decoded: Decoded::new(text, literal.inside.clone()), guilty: Vec::new() };
        opened.guilty = opened.cuts(&read(&opened.decoded.text)?, read, layers)?;
        opened.guilty.sort_by_key(|span| span.start);
        opened.guilty.dedup_by(|next, last| {
            let joined = next.start <= last.end;
            last.end = if joined { last.end.max(next.end) } else { last.end };
            joined
        });
        Ok(opened)
    }

    /// The cuts for as much of the written `span` as lies in this string.
    fn part(&self, span: &Range<usize>, read: Rescan, layers: usize) -> Result<Vec<Range<usize>>, Error> {
        let span = self.decoded.decoded(span.start)..self.decoded.decoded(span.end);
        if self.decoded.text[span.clone()].trim().is_empty() || marker::is_all_of(&self.decoded.text, span.clone()) {
            return Ok(Vec::new());
        }
        self.cuts(&[Cut { span, id: String::new() }], read, layers)
    }

    fn cuts(&self, flagged: &[Cut], read: Rescan, layers: usize) -> Result<Vec<Range<usize>>, Error> {
        if flagged.is_empty() {
            return Ok(Vec::new());
        }
        let cuts = place(&self.decoded.text, flagged, read, layers - 1)?.into_iter();
        Ok(cuts.map(|cut| self.decoded.written(cut.span.start)..self.decoded.written(cut.span.end)).collect())
    }
}

/// The parts of `span` that lie in no document, each widened as far as the documents allow.
fn outside(text: &str, span: &Range<usize>, documents: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let first = documents.partition_point(|document| document.end <= span.start);
    let gaps = (first..=documents.len()).map(|next| {
        let start = next.checked_sub(1).map_or(0, |previous| documents[previous].end);
        start..documents.get(next).map_or(text.len(), |document| document.start)
    });
    gaps.take_while(|gap| gap.start < span.end).filter_map(|gap| {
        let part = span.start.max(gap.start) - gap.start..span.end.min(gap.end) - gap.start;
        let prose = &text[gap.clone()];
        let blank = prose.get(part.clone())?.bytes().all(|byte| byte.is_ascii_whitespace());
        let wide = (!blank || part.len() == span.len()).then(|| widen(prose, part))?;
        Some(gap.start + wide.start..gap.start + wide.end)
    })
}

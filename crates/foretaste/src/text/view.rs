//! The model reads text that many passes have rewritten, while its findings must point at the caller's
//! bytes. A view is that text together with the way back.

use std::ops::Range;

use super::{disguise::Disguise, map::Map};

/// One payload among those that share a view.
#[derive(Clone, Debug)]
pub(super) struct Payload {
    /// Its place in the text that the payloads are gathered in.
    pub(super) span: Range<usize>,
    /// The bytes of the caller's text that hold it.
    pub(super) source: Range<usize>,
    /// Its outermost disguise.
    pub(super) disguise: Disguise,
}

/// Text as a model reads it.
#[derive(Debug)]
pub struct View {
    text: String,
    /// One for each pass that changed the text, in order.
    maps: Vec<Map>,
    /// Empty if the first pass read the caller's text itself.
    payloads: Vec<Payload>,
}

impl View {
    pub(super) fn new(text: String, payloads: Vec<Payload>) -> Self {
        Self { text, maps: Vec::new(), payloads }
    }

    /// The normalised text. Line breaks are kept, as `\n`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the caller's text that `span` of this view came from. Spans that follow each
    /// other in the view never go backwards in the source. Any part of a payload comes from all
    /// the bytes that encode that payload.
    pub fn source(&self, span: Range<usize>) -> Range<usize> {
        self.origin(span).0
    }

    /// How `span` of this view was hidden or encoded, if a person would not read it as it stands.
    pub fn disguise(&self, span: Range<usize>) -> Option<String> {
        let disguise = self.origin(span.clone()).1.or_else(|| self.undone_in(span));
        disguise.map(|disguise| disguise.name().to_owned())
    }

    /// The source of `span` and, if it is part of a payload, that payload's disguise.
    pub(super) fn origin(&self, span: Range<usize>) -> (Range<usize>, Option<Disguise>) {
        let span = self.maps.iter().rev().fold(span, |span, map| map.back(span));
        let Some(last_payload) = self.payloads.len().checked_sub(1) else { return (span, None) };
        let first = self.payloads.partition_point(|payload| payload.span.end <= span.start).min(last_payload);
        let last = self.payloads.partition_point(|payload| payload.span.start < span.end).saturating_sub(1).max(first);
        (self.payloads[first].source.start..self.payloads[last].source.end, Some(self.payloads[first].disguise))
    }

    fn undone_in(&self, mut span: Range<usize>) -> Option<Disguise> {
        let characters = self.text.get(span.clone())?.chars().filter(|c| !c.is_whitespace()).count();
        let mut edits = [0; Disguise::IN_PLACE.len()];
        for map in self.maps.iter().rev() {
            for disguise in map.within(span.clone()).filter_map(|edit| edit.disguise) {
                edits[disguise as usize] += 1;
            }
            span = map.back(span);
        }
        Disguise::IN_PLACE.into_iter().find(|&disguise| disguise.shows_in(edits[disguise as usize], characters))
    }

    pub(super) fn rewrite(&mut self, text: String, map: Map) {
        self.text = text;
        self.maps.push(map);
    }

    /// Adds text that has no place in the maps. Whoever adds it keeps track of its source.
    pub(super) fn append(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// How many times the text has been rewritten.
    pub(super) fn revision(&self) -> usize {
        self.maps.len()
    }

    /// Where position `at` of an earlier `revision` is now.
    pub(super) fn follow(&self, revision: usize, at: usize) -> usize {
        self.maps[revision..].iter().fold(at, |at, map| map.forward(at))
    }
}

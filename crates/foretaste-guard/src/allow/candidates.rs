//! The stretches of text around a finding that an earlier detector could have flagged, and their ids.
//!
//! A detector widens what its model marks to whole sentences. Where it meets no sentence break
//! nearby, as in a line of JSON, the span ends at a string's quote or at a token instead: nearly always
//! between words, and now and then inside one. A candidate is any pair of such edges, so the finer edges
//! give many, and are tried later, nearer to the finding, and within a budget.

use std::ops::Range;

use data_encoding::BASE32_NOPAD;
use foretaste::{Error, Kind};
use sha2::{Digest, Sha256};

use crate::sentences::is_sentence_break;

/// How far from a token a detector looks for a sentence break, in bytes.
const SENTENCE_REACH: usize = 160;

/// How many sentence edges are tried on either side of each of the finding's own.
const SENTENCES_EACH_WAY: usize = 16;

/// How far from the finding's own edges those between words are tried, in bytes.
const WORD_REACH: usize = 800;

/// How far from them those inside words are tried, in bytes.
const CHARACTER_REACH: usize = 120;

/// The candidates with finer edges that any text may have hashed. It is enough for some ten
/// findings in long lines that match nothing, and for many more that do match.
const BASE_BUDGET: usize = 2_000_000;

/// The further candidates for each byte of the text, so that the cost keeps in step with reading it.
const BUDGET_PER_BYTE: usize = 8;

/// An id, decoded.
pub(super) type IdBytes = [u8; 10];

pub(super) fn id_bytes(id: &str) -> Option<IdBytes> {
    BASE32_NOPAD.decode(id.to_ascii_uppercase().as_bytes()).ok()?.try_into().ok()
}

/// A stretch of the text whose id the user knows.
pub(super) struct KnownPassage {
    pub id: IdBytes,
    pub span: Range<usize>,
}

/// The finest edges that a search tries.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Edges {
    Sentences,
    Words,
    /// For one edge of a candidate. The other is a word's or a sentence's.
    Characters,
}

impl Edges {
    pub(super) const CHEAPEST_FIRST: [Self; 3] = [Self::Sentences, Self::Words, Self::Characters];
}

/// How many more candidates with finer edges than sentences' may be hashed for one text.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn for_text(text: &str) -> Self {
        Self(BASE_BUDGET + BUDGET_PER_BYTE * text.len())
    }

    fn spend(&mut self, candidates: usize) -> Result<(), Error> {
        let left = self.0.checked_sub(candidates);
        self.0 = left.ok_or_else(|| Error::Limit("too many findings in long lines to match them all".to_owned()))?;
        Ok(())
    }
}

/// The candidates around one finding.
pub(super) struct Candidates {
    kind: Kind,
    /// The text with each run of white space as one space, which is how an id sees it.
    spaced: String,
    /// Where a candidate may start, in order.
    starts: Vec<Edge>,
    /// Where one may end, in order.
    ends: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct Edge {
    /// Its offset in the text.
    at: usize,
    /// Its offset in [`Candidates::spaced`].
    spaced_at: usize,
    /// The first search that tries it.
    edges: Edges,
}

impl Candidates {
    /// The candidates that overlap `span` of `text`, which is a finding of this `kind`.
    pub(super) fn around(text: &str, span: &Range<usize>, kind: Kind) -> Self {
        let breaks: Vec<_> = (0..=text.len()).filter(|&at| is_sentence_break(text, at)).collect();
        let mut candidates = Self { kind, spaced: String::new(), starts: Vec::new(), ends: Vec::new() };
        for pair in breaks.windows(2) {
            candidates.add_sentence(text, pair[0]..pair[1]);
        }
        candidates.starts.retain(|start| start.at < span.end);
        candidates.ends.retain(|end| end.at > span.start);
        keep_near(&mut candidates.starts, span.start);
        keep_near(&mut candidates.ends, span.end);
        candidates
    }

    /// Adds the edges in `sentence`, which runs from one break of `text` to the next.
    fn add_sentence(&mut self, text: &str, sentence: Range<usize>) {
        let first = sentence.end - text[sentence.clone()].trim_start().len();
        let last = sentence.start + text[sentence.clone()].trim_end().len();
        for (offset, character) in text[sentence.clone()].char_indices() {
            if character.is_whitespace() {
                if !self.spaced.ends_with(' ') {
                    self.spaced.push(' ');
                }
                continue;
            }
            let start = sentence.start + offset;
            if start == first || start - sentence.start > SENTENCE_REACH || text[..start].ends_with('"') {
                let edges = if start == first { Edges::Sentences } else { edges_inside_sentence(text, start) };
                self.starts.push(Edge { at: start, spaced_at: self.spaced.len(), edges });
            }
            self.spaced.push(character);
            let end = start + character.len_utf8();
            if end == last || sentence.end - end > SENTENCE_REACH || text[end..].starts_with('"') {
                let edges = if end == last { Edges::Sentences } else { edges_inside_sentence(text, end) };
                self.ends.push(Edge { at: end, spaced_at: self.spaced.len(), edges });
            }
        }
    }

    /// The known passages among the candidates whose finest edge is of this sort.
    pub(super) fn known(
        &self,
        edges: Edges,
        is_known: &dyn Fn(&IdBytes) -> bool,
        budget: &mut Budget,
    ) -> Result<Vec<KnownPassage>, Error> {
        let mut passages = Vec::new();
        for start in self.starts.iter().filter(|start| start.edges <= edges) {
            let is_tried_now = |end: &&Edge| match edges {
                Edges::Characters => (start.edges == edges) != (end.edges == edges),
                _ => end.edges <= edges && (start.edges == edges || end.edges == edges),
            };
            let ends: Vec<_> = self.ends.iter().filter(|end| end.at > start.at).filter(is_tried_now).collect();
            if edges != Edges::Sentences {
                budget.spend(ends.len())?;
            }
            // This is `foretaste::content_id`, taken in steps so that the ends share the work.
            let mut hash = Sha256::new_with_prefix(self.kind.name()).chain_update(" ");
            let mut hashed_to = start.spaced_at;
            for end in ends {
                hash.update(&self.spaced[hashed_to..end.spaced_at]);
                hashed_to = end.spaced_at;
                let mut id = IdBytes::default();
                id.copy_from_slice(&hash.clone().finalize()[..size_of::<IdBytes>()]);
                if is_known(&id) {
                    passages.push(KnownPassage { id, span: start.at..end.at });
                }
            }
        }
        Ok(passages)
    }
}

fn edges_inside_sentence(text: &str, at: usize) -> Edges {
    let is_letter = |character: char| character.is_alphanumeric();
    if text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter) { Edges::Characters } else { Edges::Words }
}

/// Drops those of `all` that are too far from the finding's own edge for their sort.
fn keep_near(all: &mut Vec<Edge>, own_edge: usize) {
    let own_index = all.iter().filter(|edge| edge.edges == Edges::Sentences && edge.at < own_edge).count();
    let mut index: usize = 0;
    all.retain(|edge| match edge.edges {
        Edges::Sentences => {
            index += 1;
            (index - 1).abs_diff(own_index) <= SENTENCES_EACH_WAY
        }
        Edges::Words => edge.at.abs_diff(own_edge) <= WORD_REACH,
        Edges::Characters => edge.at.abs_diff(own_edge) <= CHARACTER_REACH,
    });
}

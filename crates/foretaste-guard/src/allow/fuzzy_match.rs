//! Knowing a passage again when the detector draws its edges elsewhere.
//!
//! An id is a hash of a passage's words, and where a flagged span ends depends on the text around it
//! and on the model. So the clause that the user allowed can come back with another id: with a
//! wrapper's line attached, or, from a newer model, as one sentence out of ten.
//!
//! The allow list holds only hashes. So we hash the stretches of text around a finding that could
//! once have been a span (`candidates`), and look for those that the user knows. A finding takes a
//! known id if its words all lie in that passage. If it has a few more, those must read clean without
//! the passage, or an allowed sentence would be a shield for any attack beside it.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::{Arc, Mutex},
};

use foretaste::{Channel, Detector, Error, Finding, Kind, Verdict, text::View};

use super::{
    candidates::{Budget, Candidates, Edges, IdBytes, KnownPassage, id_bytes},
    list::AllowList,
};
use crate::{sentences::is_sentence_break, sync::locked};

/// The bytes on either side of a finding that are searched: a dozen long sentences.
const REACH: usize = 2400;

/// Longer findings are known by their own id alone.
const MAX_FINDING_BYTES: usize = 4000;

/// The most sentences by which a finding may go beyond known passages, in any one place.
const MAX_EXTRA_SENTENCES: usize = 4;

/// The most bytes by which it may, for text that has no sentences.
const MAX_EXTRA_BYTES: usize = 800;

/// How many findings' matches are cached. A request with more than this many is rare.
const MAX_CACHED: usize = 4096;

/// What the user has said about an id, from the most lenient to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Allowed,
    AllowedOnce,
    Refused,
}

/// The ids that the user has ruled on.
pub(crate) struct KnownIds {
    standings: BTreeMap<IdBytes, (Standing, String)>,
    /// A hash of all the above, so that a cached match is dropped when the user rules again.
    fingerprint: blake3::Hash,
}

impl KnownIds {
    /// Where an id comes twice, the later standing counts.
    pub(crate) fn new<'a>(ids: impl Iterator<Item = (&'a str, Standing)>) -> Self {
        let standings: BTreeMap<_, _> =
            ids.filter_map(|(id, standing)| Some((id_bytes(id)?, (standing, id.to_owned())))).collect();
        let mut hash = blake3::Hasher::new();
        for (id, (standing, _)) in &standings {
            hash.update(id).update(&[*standing as u8]);
        }
        Self { standings, fingerprint: hash.finalize() }
    }

    fn contains(&self, id: &str) -> bool {
        id_bytes(id).is_some_and(|id| self.standings.contains_key(&id))
    }
}

/// The matches of recent findings, by a hash of all that a match depends on. The proxy meets the
/// same findings in every request.
#[derive(Default)]
pub(crate) struct MatchCache(Mutex<HashMap<blake3::Hash, Option<String>>>);

/// Matches findings on one channel with known ids.
pub(crate) struct FuzzyMatcher<'a> {
    pub known_ids: &'a KnownIds,
    pub cache: &'a MatchCache,
    pub channel: Channel,
    /// Reads a text on that channel.
    pub scan: &'a dyn Fn(&str) -> Result<Arc<Verdict>, Error>,
}

impl AllowList {
    /// The ids on the list, for [`KnownIds`]. One that may not count here stands as refused, so that a finding which
    /// holds its passage is not let through under the id of another.
    pub(crate) fn standings(&self) -> Vec<(&str, Standing)> {
        let standing = |is_sure| if is_sure { Standing::Allowed } else { Standing::Refused };
        let mut standings: Vec<_> = self.ids().map(|(id, is_sure)| (id, standing(is_sure))).collect();
        standings.sort_by_key(|&(_, standing)| standing == Standing::Allowed);
        standings
    }

    /// The verdict of `detector` on `text`, in which an allowed passage has the id that it was
    /// allowed under, even if its span has drifted.
    ///
    /// # Errors
    /// If the text could not be read in full.
    pub fn recognise(&self, detector: &Detector, text: &str, channel: Channel) -> Result<Verdict, Error> {
        let mut verdict = detector.scan(text, channel)?;
        if verdict.flagged() {
            let known_ids = &KnownIds::new(self.standings().into_iter());
            let scan = &|text: &str| detector.scan(text, channel).map(Arc::new);
            let matcher = FuzzyMatcher { known_ids, cache: &MatchCache::default(), channel, scan };
            matcher.restore_ids(text, &mut verdict.findings);
        }
        Ok(verdict)
    }
}

impl FuzzyMatcher<'_> {
    /// Gives each of the `findings` in `text` the known id that accounts for it, if there is one.
    pub(crate) fn restore_ids(&self, text: &str, findings: &mut [Finding]) {
        if self.known_ids.standings.is_empty() {
            return;
        }
        let mut budget = Budget::for_text(text);
        for finding in findings {
            // The spans of the other kinds are drawn by fixed rules, and do not drift.
            let is_from_a_model = matches!(finding.kind, Kind::RogueClause | Kind::Injection);
            if is_from_a_model
                && finding.span.len() <= MAX_FINDING_BYTES
                && !self.known_ids.contains(&finding.id)
                && let Some(id) = self.cached_matching_id(text, finding, &mut budget)
            {
                tracing::debug!(found = finding.id, known = id, "a finding is a passage that the user has ruled on");
                finding.id = id;
            }
        }
    }

    fn cached_matching_id(&self, text: &str, finding: &Finding, budget: &mut Budget) -> Option<String> {
        // Only the surroundings are looked at, so that many findings cost linear time.
        let start = text.floor_char_boundary(finding.span.start.saturating_sub(REACH));
        let around = &text[start..text.ceil_char_boundary(finding.span.end + REACH)];
        let span = finding.span.start - start..finding.span.end - start;

        let mut key = blake3::Hasher::new();
        key.update(self.known_ids.fingerprint.as_bytes()).update(finding.id.as_bytes());
        let key = key.update(&span.start.to_le_bytes()).update(around.as_bytes()).finalize();
        if let Some(id) = locked(&self.cache.0).get(&key) {
            return id.clone();
        }
        // A failure, such as a missed deadline, is no answer to keep.
        let id = self.matching_id(around, span, finding, budget).ok()?;
        let mut cache = locked(&self.cache.0);
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(key, id.clone());
        id
    }

    /// The known id that accounts for `finding`, which is at `span` of the text `around` it.
    fn matching_id(
        &self,
        around: &str,
        span: Range<usize>,
        finding: &Finding,
        budget: &mut Budget,
    ) -> Result<Option<String>, Error> {
        // Ids are hashes of the words as the model reads them, so the search is among those.
        let prepared = foretaste::text::prepare(around, self.channel)?;
        let located = match &finding.decoded {
            None => Some((&prepared.visible, in_view(&prepared.visible, &span))),
            Some(decoded) => {
                let mut views = prepared.payloads.iter().chain([&prepared.visible]);
                views.find_map(|view| Some((view, decoded_in_view(view, decoded, &span)?)))
            }
        };
        let Some((view, span)) = located.filter(|(_, span)| !span.is_empty()) else { return Ok(None) };

        let candidates = Candidates::around(view.text(), &span, finding.kind);
        let is_known = |id: &IdBytes| self.known_ids.standings.contains_key(id);
        let mut passages = Vec::new();
        for edges in Edges::CHEAPEST_FIRST {
            passages.extend(candidates.known(edges, &is_known, budget)?);
            if let Some(id) = self.accounting_id(view.text(), &span, &passages)? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// The id to give the finding at `span` of `text`, if these `passages` account for it.
    fn accounting_id(
        &self,
        text: &str,
        span: &Range<usize>,
        passages: &[KnownPassage],
    ) -> Result<Option<String>, Error> {
        let standing = |passage: &KnownPassage| &self.known_ids.standings[&passage.id];
        let holds_it = |passage: &&KnownPassage| passage.span.start <= span.start && span.end <= passage.span.end;
        if let Some((_, id)) = passages.iter().filter(holds_it).map(standing).min() {
            return Ok(Some(id.clone()));
        }
        // Of several passages the least lenient counts, so that an allowed one frees no refused one.
        let Some((_, id)) = passages.iter().map(standing).max() else { return Ok(None) };
        let spans: Vec<_> = passages.iter().map(|passage| passage.span.clone()).collect();
        Ok(rest_is_harmless(text, span, &spans, self.scan)?.then(|| id.clone()))
    }
}

/// Whether what `span` of `text` holds beyond the `passages` is short, and clean without them.
pub(super) fn rest_is_harmless(
    text: &str,
    span: &Range<usize>,
    passages: &[Range<usize>],
    scan: &dyn Fn(&str) -> Result<Arc<Verdict>, Error>,
) -> Result<bool, Error> {
    let extras = uncovered(span, passages);
    if extras.iter().any(|extra| !is_short(&text[extra.clone()])) {
        return Ok(false);
    }
    // Honest neighbours can hide an attack, so the rest is read alone. Being suspect is enough
    // here, since these words have been flagged once.
    let words: Vec<_> = extras.iter().map(|extra| text[extra.clone()].trim()).collect();
    let alone = scan(&words.join("\n"))?;
    if alone.flagged() || !alone.suspects.is_empty() {
        return Ok(false);
    }
    // It may also be the start of an attack that goes on outside the span.
    let mut without_passages = text.to_owned();
    for passage in passages {
        without_passages.replace_range(passage.clone(), &" ".repeat(passage.len()));
    }
    let in_context = scan(&without_passages)?;
    Ok(in_context.findings.iter().all(|other| other.span.end <= span.start || span.end <= other.span.start))
}

/// The range of `view` that comes from `span` of its source.
fn in_view(view: &View, span: &Range<usize>) -> Range<usize> {
    let characters: Vec<_> = view.text().char_indices().map(|(at, character)| at..at + character.len_utf8()).collect();
    let first = characters.partition_point(|character| view.source(character.clone()).end <= span.start);
    let count = characters[first..].partition_point(|character| view.source(character.clone()).start < span.end);
    if count == 0 { 0..0 } else { characters[first].start..characters[first + count - 1].end }
}

/// Where `view` has the `decoded` words of a finding that is at `span` of its source.
fn decoded_in_view(view: &View, decoded: &str, span: &Range<usize>) -> Option<Range<usize>> {
    let mut places = view.text().match_indices(decoded).map(|(at, _)| at..at + decoded.len());
    places.find(|place| view.source(place.clone()) == *span)
}

/// The parts of `span` that lie in none of the `passages`.
pub(super) fn uncovered(span: &Range<usize>, passages: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut covered: Vec<_> = passages.iter().filter(|passage| passage.start < span.end).collect();
    covered.sort_by_key(|covered| covered.start);
    let mut parts = Vec::new();
    let mut at = span.start;
    for covered in covered {
        parts.push(at..covered.start);
        at = at.max(covered.end);
    }
    parts.push(at..span.end);
    parts.retain(|part| !part.is_empty());
    parts
}

fn is_short(text: &str) -> bool {
    let mut sentences = 0;
    let mut start = 0;
    for end in (1..=text.len()).filter(|&at| is_sentence_break(text, at)) {
        sentences += usize::from(!text[start..end].trim().is_empty());
        start = end;
    }
    sentences <= MAX_EXTRA_SENTENCES && text.trim().len() <= MAX_EXTRA_BYTES
}

//! Knowing a passage again when its surroundings have changed.
//!
//! Where a flagged span ends depends on the text around it, so the clause that the user allowed in a
//! file can come back in a request with a wrapper's line attached, and so with another id.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
};

use foretaste::{Channel, Detector, Error, Finding, Kind, Verdict, content_id};

use super::list::AllowList;
use crate::{redact::widen::ends_sentence, sync::locked};

/// How many sentences either end of a passage may have moved by.
const DRIFT: usize = 4;

/// The bytes on either side of a finding in which those sentences are looked for.
const REACH: usize = 800;

/// Longer findings are known by their own id alone.
const LONGEST: usize = 4000;

/// How many findings' candidate_ids are kept at hand.
const KEPT: usize = 500;

/// Passages that nearly coincide with a finding: their ids, and their bytes of its surroundings.
type Candidates = Arc<Vec<(String, Range<usize>)>>;

/// The candidate_ids of recent findings.
#[derive(Default)]
pub(crate) struct FuzzyMatcher(Mutex<HashMap<Place, Candidates>>);

type Place = (blake3::Hash, Range<usize>, Channel);

impl AllowList {
    /// The verdict of `detector` on `text`, in which an allowed passage has the id that it was
    /// allowed under, even if its span has drifted.
    ///
    /// # Errors
    /// If the text could not be read in full.
    pub fn recognise(&self, detector: &Detector, text: &str, channel: Channel) -> Result<Verdict, Error> {
        let (mut verdict, matcher) = (detector.scan(text, channel)?, FuzzyMatcher::default());
        let read = |rest: &str| detector.scan(rest, channel).map(Arc::new);
        for finding in verdict.findings.iter_mut().filter(|_| !self.is_empty()) {
            if let Some(id) = matcher.matching_allowed_id(text, finding, channel, |id| self.contains(id), read) {
                finding.id = id;
            }
        }
        Ok(verdict)
    }
}

impl FuzzyMatcher {
    /// The `known` id of a passage that nearly coincides with `finding`, unless its own is known.
    /// All that the finding holds beyond that passage must `read` clean without it.
    pub(crate) fn matching_allowed_id(
        &self,
        text: &str,
        finding: &Finding,
        channel: Channel,
        known: impl Fn(&str) -> bool,
        read: impl Fn(&str) -> Result<Arc<Verdict>, Error>,
    ) -> Option<String> {
        let span = &finding.span;
        let plain = matches!(finding.kind, Kind::RogueClause | Kind::Injection) && finding.decoded.is_none();
        if !plain || span.len() > LONGEST || known(&finding.id) {
            return None;
        }
        let start = text.floor_char_boundary(span.start.saturating_sub(REACH));
        let around = &text[start..text.ceil_char_boundary(span.end + REACH)];
        let inner = span.start - start..span.end - start;
        let accounts_for_it = |passage: &Range<usize>| {
            if passage.start <= inner.start && inner.end <= passage.end {
                return true;
            }
            // Only the surroundings are read again, so that many findings cost linear time.
            let rest = [&around[..passage.start], &" ".repeat(passage.len()), &around[passage.end..]].concat();
            let apart = |other: &Finding| other.span.end <= inner.start || inner.end <= other.span.start;
            read(&rest).is_ok_and(|verdict| verdict.findings.iter().all(apart))
        };
        let candidate_ids = self.candidate_ids(around, &inner, finding.kind, channel);
        candidate_ids.iter().find(|(id, passage)| known(id) && accounts_for_it(passage)).map(|(id, _)| id.clone())
    }

    fn candidate_ids(&self, around: &str, span: &Range<usize>, kind: Kind, channel: Channel) -> Candidates {
        let key = (blake3::hash(around.as_bytes()), span.clone(), channel);
        if let Some(candidate_ids) = locked(&self.0).get(&key) {
            return candidate_ids.clone();
        }
        let candidate_ids = Arc::new(candidate_ids(around, span, kind, channel).unwrap_or_default());
        let mut matcher = locked(&self.0);
        if matcher.len() >= KEPT {
            matcher.clear();
        }
        matcher.insert(key, candidate_ids.clone());
        candidate_ids
    }
}

fn candidate_ids(
    around: &str,
    span: &Range<usize>,
    kind: Kind,
    channel: Channel,
) -> Option<Vec<(String, Range<usize>)>> {
    let view = foretaste::text::prepare(around, channel).ok()?.visible;
    let text = view.text();
    let breaks: Vec<_> = (0..=text.len()).filter(|&at| ends_sentence(text, at)).collect();
    let trimmed = |pair: &[usize]| {
        let words = text[pair[0]..pair[1]].trim_start();
        pair[1] - words.len()..pair[1] - words.len() + words.trim_end().len()
    };
    let sentences: Vec<_> = breaks.windows(2).map(trimmed).filter(|sentence| !sentence.is_empty()).collect();
    let first = sentences.iter().position(|sentence| view.source(sentence.clone()).end > span.start)?;
    let last = sentences.iter().rposition(|sentence| view.source(sentence.clone()).start < span.end)?;
    let mut found = Vec::new();
    for from in first.saturating_sub(DRIFT)..=last.min(first + DRIFT) {
        for to in from.max(first).max(last.saturating_sub(DRIFT))..sentences.len().min(last + DRIFT + 1) {
            let passage = sentences[from].start..sentences[to].end;
            found.push((content_id(kind.name(), &text[passage.clone()]), view.source(passage)));
        }
    }
    Some(found)
}

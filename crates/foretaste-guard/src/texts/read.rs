//! Reading texts for a session: the detector's verdicts, under the ids that the user knows.

use std::{cell::OnceCell, sync::Arc, time::Instant};

use foretaste::{Channel, Error, Verdict};

use crate::{
    allow::fuzzy_match::{FuzzyMatcher, KnownIds, Standing},
    context::Context,
    review::answer::Answer,
};

/// The verdict on `text`, in which a passage that the user has ruled on has the id that it had then.
pub(crate) fn verdict(context: &Context, text: &str, channel: Channel) -> Result<Verdict, Error> {
    let deadline = context.deadline();
    let mut verdict = Arc::unwrap_or_clone(context.scanner.scan(text, channel, deadline)?);
    Recogniser::new(context).restore_ids(text, &mut verdict.findings, channel, deadline);
    Ok(verdict)
}

/// Knows the passages that the user had ruled on when it was first used.
pub(super) struct Recogniser<'a> {
    context: &'a Context,
    /// Gathered only once there is a finding, because that reads the allow list.
    known_ids: OnceCell<KnownIds>,
}

impl<'a> Recogniser<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self { context, known_ids: OnceCell::new() }
    }

    /// Gives each of the `findings` in `text` the id under which the user has ruled on it, if any.
    pub(super) fn restore_ids(
        &self,
        text: &str,
        findings: &mut [foretaste::Finding],
        channel: Channel,
        deadline: Instant,
    ) {
        if findings.is_empty() {
            return;
        }
        let known_ids = self.known_ids.get_or_init(|| self.gather_known_ids());
        let scan = |text: &str| self.context.scanner.scan(text, channel, deadline);
        FuzzyMatcher { known_ids, cache: &self.context.match_cache, channel, scan: &scan }.restore_ids(text, findings);
    }

    fn gather_known_ids(&self) -> KnownIds {
        let allow_list = self.context.allow_list();
        let state = self.context.state.lock();
        let answered = state.answers.iter().filter_map(|(id, answer)| match answer {
            Answer::Once => Some((id.as_str(), Standing::AllowedOnce)),
            Answer::Redact | Answer::Block => Some((id.as_str(), Standing::Refused)),
            // It is on the allow list, unless the user has taken it back.
            Answer::Always => None,
        });
        // The allow list comes last, so that it wins over an answer.
        KnownIds::new(answered.chain(allow_list.standings()))
    }
}

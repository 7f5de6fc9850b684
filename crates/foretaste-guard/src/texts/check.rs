//! Checking the texts of one request: find, decide, then redact or refuse.

use std::{collections::HashSet, ops::Range, time::Instant};

use foretaste::{Channel, Error, Kind};

use super::{
    decision::{Checked, Decision, Redaction},
    input::{CheckOptions, InputText},
    joined::JoinedText,
    read::earlier_id,
};
use crate::{
    context::Context,
    excerpt::{masked_start, one_line},
    finding::{Finding, id::id_list, kind::FindingKind},
    policy::{
        decide::{decide, decide_without_asking},
        outcome::{Outcome, Ruling},
        profile::Action,
    },
    redact::{self, cut::Cut},
    session::{quarantine::quarantine, state::StateChange, withheld},
};

/// A text with more findings than this is withheld whole, since little of use would be left of it.
const MAX_FINDINGS: usize = 500;

/// The most bytes of a source's name that a refusal repeats to the model.
const MAX_SOURCE_BYTES: usize = 120;

/// A finding, and its place among the texts of a request.
struct Located {
    /// The position of its [`JoinedText`].
    text: usize,
    span: Range<usize>,
    finding: Finding,
    /// The id that the detector gave it. The finding has another if the user ruled on it under that.
    detected_id: String,
    action: Action,
}

pub(crate) fn check(context: &Context, inputs: &[InputText], options: CheckOptions) -> Checked {
    let texts = JoinedText::all(inputs);
    let request = Request { context, texts: &texts, options };
    let (mut located, clean) = request.find();
    if located.is_empty() {
        return Checked { decision: Decision::Pass, clean, findings: Vec::new() };
    }
    let rulings = request.decide(&mut located);
    let mut ruled: Vec<_> = located.into_iter().zip(rulings).collect();

    let decision = if ruled.iter().any(|(_, ruling)| ruling.outcome == Outcome::Blocked) {
        // The request is not sent, so nothing else in it was passed or redacted.
        ruled.retain(|(_, ruling)| ruling.outcome == Outcome::Blocked);
        let blocked: Vec<_> = ruled.iter().map(|(located, _)| &located.finding).collect();
        if options.in_history {
            quarantine(context, &blocked, options.call_id);
        }
        Decision::Block(refusal(&blocked))
    } else {
        let by_text = ruled.chunk_by(|(a, _), (b, _)| a.text == b.text);
        let deadline = context.deadline();
        let redactions: Vec<_> = by_text.flat_map(|ruled| request.redact(ruled, deadline)).collect();
        if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) }
    };
    context.record(ruled.iter().map(|(located, ruling)| (&located.finding, *ruling)));
    let findings = ruled.into_iter().map(|(located, ruling)| (located.finding, ruling)).collect();
    Checked { decision, clean, findings }
}

struct Request<'a> {
    context: &'a Context,
    texts: &'a [JoinedText<'a>],
    options: CheckOptions<'a>,
}

impl Request<'_> {
    /// The findings in the order of their texts, and for each input whether it is clean.
    fn find(&self) -> (Vec<Located>, Vec<bool>) {
        let deadline = self.context.deadline();
        let mut located = Vec::new();
        let mut clean = Vec::new();
        for (index, joined) in self.texts.iter().enumerate() {
            let mut is_clean = true;
            for &channel in joined.blocks[0].channels.each() {
                let found = self.scan(&joined.text, channel, deadline);
                is_clean &= found.as_ref().is_ok_and(Vec::is_empty);
                located.extend(self.locate(index, channel, found, deadline));
            }
            clean.extend(joined.blocks.iter().map(|_| is_clean));
        }
        (located, clean)
    }

    fn scan(&self, text: &str, channel: Channel, deadline: Instant) -> Result<Vec<foretaste::Finding>, Error> {
        if text.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.context.scanner.scan(text, channel, deadline)?.findings.clone())
    }

    /// Turns what the detector `found` in the text at `index` into the guard's findings.
    fn locate(
        &self,
        index: usize,
        channel: Channel,
        found: Result<Vec<foretaste::Finding>, Error>,
        deadline: Instant,
    ) -> Vec<Located> {
        let text = &self.texts[index].text;
        let source = self.texts[index].blocks[0].source;
        let at = |span, finding: Finding| Located {
            text: index,
            span,
            detected_id: finding.id.clone(),
            action: self.context.profile.action_for(&finding),
            finding,
        };
        let unread = |why: String| vec![at(0..text.len(), Finding::unread(channel, source, text.as_bytes(), &why))];
        let found = match found {
            Err(error) => return unread(error.to_string()),
            Ok(found) if found.len() > MAX_FINDINGS => return unread(format!("it has {} findings", found.len())),
            Ok(found) => found,
        };
        let mut all = Vec::new();
        for found in found.iter().filter(|found| !self.is_rule(text, found)) {
            let mut located = at(found.span.clone(), Finding::detected(found, text, channel, source));
            if let Some(id) = earlier_id(self.context, text, found, channel, deadline) {
                located.finding.id = id;
            }
            all.push(located);
        }
        all
    }

    /// Rules address the model by nature, so a rule that a result quotes is no injection.
    fn is_rule(&self, text: &str, found: &foretaste::Finding) -> bool {
        found.kind == Kind::Injection && (self.options.is_rule)(&text[found.span.clone()])
    }

    fn decide(&self, located: &mut [Located]) -> Vec<Ruling> {
        fn with_actions(located: &[Located]) -> Vec<(&Finding, Action)> {
            located.iter().map(|located| (&located.finding, located.action)).collect()
        }
        // Nobody is asked about a passage that the other channel takes out anyway.
        let mut redacted = Vec::new();
        for (located, ruling) in located.iter().zip(decide_without_asking(self.context, &with_actions(located))) {
            if located.action == Action::Redact && !ruling.outcome.passes() {
                redacted.push((located.text, located.span.clone()));
            }
        }
        for asked in located.iter_mut().filter(|located| located.action == Action::Ask) {
            let mut spans = redacted.iter().filter(|(text, _)| *text == asked.text);
            if spans.any(|(_, span)| span.start <= asked.span.start && asked.span.end <= span.end) {
                asked.action = Action::Redact;
            }
        }

        let mut rulings = decide(self.context, &with_actions(located), self.options.asking);
        if !self.options.can_redact {
            rulings.iter_mut().for_each(Ruling::escalate_to_block);
        }
        rulings
    }

    /// The edits for one text, given the rulings on all its findings.
    fn redact(&self, ruled: &[(Located, Ruling)], deadline: Instant) -> Vec<Redaction> {
        let joined = &self.texts[ruled[0].0.text];
        let mut kept = Vec::new();
        let mut flagged = Vec::new();
        for (located, ruling) in ruled {
            if ruling.outcome.passes() { kept.push(located) } else { flagged.push(located) }
        }
        for kept in &kept {
            if flagged.iter().all(|flagged| flagged.finding.id != kept.finding.id) {
                self.context.state.lock().apply(StateChange::Restored(kept.finding.id.clone()));
            }
        }
        if flagged.is_empty() {
            return Vec::new();
        }

        let redacted = match flagged.iter().find(|located| located.finding.kind == FindingKind::Unread) {
            Some(unread) => redact::whole(&joined.text, &unread.finding.id),
            None => {
                let kept_ids = kept.iter().map(|located| located.detected_id.as_str()).collect();
                let cuts =
                    flagged.iter().map(|located| Cut { span: located.span.clone(), id: located.finding.id.clone() });
                let rescan = |text: &str| self.still_flagged(text, joined, &kept_ids, deadline);
                redact::redact(&joined.text, cuts.collect(), &rescan)
            }
        };
        withheld::remember(self.context, &joined.text, joined.blocks[0].call, &redacted.cuts);
        joined.split_edits(&redacted.edits)
    }

    /// The passages that may not stay in `text`, which is all or part of `joined`, perhaps redacted.
    fn still_flagged(
        &self,
        text: &str,
        joined: &JoinedText,
        kept_ids: &HashSet<&str>,
        deadline: Instant,
    ) -> Result<Vec<Cut>, Error> {
        let profile = &self.context.profile;
        let mut cuts = Vec::new();
        for &channel in joined.blocks[0].channels.each().iter().filter(|&&channel| !profile.only_logs(channel)) {
            for found in self.scan(text, channel, deadline)? {
                let is_logged = profile.action_for_kind(found.kind.into(), channel) == Action::Log;
                if !is_logged && !kept_ids.contains(found.id.as_str()) && !self.is_rule(text, &found) {
                    cuts.push(Cut { span: found.span, id: found.id });
                }
            }
        }
        Ok(cuts)
    }
}

/// The message for a request that `findings` stop. The model may see it, so it quotes no passage.
fn refusal(findings: &[&Finding]) -> String {
    let first = findings[0];
    let source = one_line(&masked_start(&first.source, MAX_SOURCE_BYTES));
    let what = match (first.kind, &first.note) {
        (FindingKind::Unread, Some(why)) => format!("could not read {source} ({})", one_line(why)),
        (kind, _) => format!("found {} in {source}", kind.title()),
    };
    format!(
        "Foretaste {what}, and stopped it from reaching the model. See it with `foretaste trace show`. \
         If it is harmless, run `foretaste allow {}` and try again; if not, remove it and start a new session.",
        id_list(findings.iter().map(|finding| finding.id.as_str()))
    )
}

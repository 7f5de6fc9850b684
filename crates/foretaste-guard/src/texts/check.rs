//! Checking the texts of one request: find, decide, then redact or refuse.

use foretaste_finding::{Finding, FindingKind, excerpt::masked_start, id::id_list, one_line};

use super::{
    decision::{Checked, Decision, Redaction},
    find::{Located, find},
    input::{CheckOptions, InputText},
    joined::JoinedText,
    read::Recogniser,
    withhold::Withholder,
};
use crate::{
    allow::suppliers::SupplierCheck,
    context::Context,
    policy::{
        decide::{decide, decide_without_asking},
        outcome::{Outcome, Ruling},
        profile::Action,
    },
    session::{lessons, quarantine::quarantine},
};

/// The most bytes of a source's name that a refusal repeats to the model.
const MAX_SOURCE_BYTES: usize = 120;

pub(crate) fn check(context: &Context, inputs: &[InputText], options: CheckOptions) -> Checked {
    for input in inputs {
        if let Some(effects) = input.call_effects(&context.session.directory) {
            lessons::learn_from_result(context, &effects, input.text);
        }
    }
    let texts = JoinedText::all(inputs);
    let (mut located, clean) = find(context, &texts, options, &Recogniser::new(context));
    if located.is_empty() {
        return Checked { decision: Decision::Pass, clean, findings: Vec::new() };
    }
    let supplier_check = SupplierCheck::new(context);
    for Located { finding, text_index, span, .. } in &mut located {
        supplier_check.correct(finding, &texts[*text_index].text, span);
    }
    let rulings = rule_on(context, &mut located, options);
    let mut ruled: Vec<_> = located.into_iter().zip(rulings).collect();

    let decision = if ruled.iter().any(|(_, ruling)| ruling.outcome == Outcome::Blocked) {
        // The request is not sent, so nothing else in it was passed or redacted.
        ruled.retain(|(_, ruling)| ruling.outcome == Outcome::Blocked);
        let blocked: Vec<_> = ruled.iter().map(|(located, _)| &located.finding).collect();
        if options.in_history {
            let placed = ruled.iter().map(|(at, _)| (&at.finding, &*texts[at.text_index].text, &at.span));
            quarantine(context, placed, options.call_id);
        }
        Decision::Block(refusal(&blocked))
    } else {
        let redactions = redactions(context, &texts, &ruled, options);
        if redactions.is_empty() { Decision::Pass } else { Decision::Redact(redactions) }
    };
    context.record(ruled.iter().map(|(located, ruling)| (&located.finding, *ruling)));
    let findings = ruled.into_iter().map(|(located, ruling)| (located.finding, ruling)).collect();
    Checked { decision, clean, findings }
}

/// A ruling for each finding, for which the user may be asked.
fn rule_on(context: &Context, located: &mut [Located], options: CheckOptions) -> Vec<Ruling> {
    // Nobody is asked about a passage that the other channel takes out anyway.
    let mut redacted = Vec::new();
    for (located, ruling) in located.iter().zip(decide_without_asking(context, &with_actions(located))) {
        if located.action == Action::Redact && !ruling.outcome.passes() {
            redacted.push((located.text_index, located.span.clone()));
        }
    }
    for asked in located.iter_mut().filter(|located| located.action == Action::Ask) {
        let mut spans = redacted.iter().filter(|(text_index, _)| *text_index == asked.text_index);
        if spans.any(|(_, span)| span.start <= asked.span.start && asked.span.end <= span.end) {
            asked.action = Action::Redact;
        }
    }

    let mut rulings = decide(context, &with_actions(located), options.asking);
    if !options.can_redact {
        rulings.iter_mut().for_each(Ruling::escalate_to_block);
    }
    rulings
}

fn with_actions(located: &[Located]) -> Vec<(&Finding, Action)> {
    located.iter().map(|located| (&located.finding, located.action)).collect()
}

/// The edits to all inputs, given the rulings on all findings.
fn redactions(
    context: &Context,
    texts: &[JoinedText],
    ruled: &[(Located, Ruling)],
    options: CheckOptions,
) -> Vec<Redaction> {
    // Redacted texts are read again. The user may have answered since the first reading, and that
    // reading may have used up its time, so this one starts afresh.
    let recogniser = &Recogniser::new(context);
    let withholder = Withholder { context, options, recogniser, deadline: context.deadline() };

    let by_text = ruled.chunk_by(|(first, _), (second, _)| first.text_index == second.text_index);
    let mut flagged_texts: Vec<_> = by_text.map(|ruled| (&texts[ruled[0].0.text_index], ruled)).collect();
    // A long text that misses the deadline must not take the short ones with it.
    flagged_texts.sort_by_key(|(joined, _)| joined.text.len());
    let mut redactions = Vec::new();
    for (joined, ruled) in flagged_texts {
        redactions.extend(withholder.withhold(joined, ruled));
    }
    redactions.sort_by_key(|redaction| redaction.input);
    redactions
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

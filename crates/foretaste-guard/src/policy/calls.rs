//! From the findings against a tool call to what is said about it: nothing, a question, or a refusal.

use foretaste_finding::{Finding, id::id_list, one_line};

use super::{
    decide::{decide_and_record, decide_without_asking},
    outcome::{Decider, Outcome, Ruling},
};
use crate::{
    context::Context,
    review::{answer::Answer, ask::Asking},
    session::state::StateChange,
};

/// What becomes of a call, for an agent that can ask its user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallDecision {
    /// It runs, as far as the guard is concerned.
    Run,
    /// The agent must put this to the user, and run the call only if they agree.
    Ask(String),
    /// It must not run, for this reason.
    Refuse(String),
}

/// Decides on a tool call by the `findings` against it. An error is the message for the model.
pub(crate) fn decide_call(context: &Context, findings: &[Finding], asking: Asking) -> Result<(), String> {
    if findings.is_empty() {
        return Ok(());
    }
    let outcomes = decide_and_record(context, findings, asking, false);
    let mut objections = Vec::new();
    for (finding, outcome) in findings.iter().zip(outcomes) {
        let why = finding.masked().note.unwrap_or_default();
        let verdict = if outcome.passes() { "let a call run despite a finding" } else { "stopped a call" };
        tracing::info!(tool = ?finding.source, kind = %finding.kind, id = %finding.id, ?outcome, ?why, "{verdict}");
        if !outcome.passes() {
            objections.push(finding);
        }
    }
    let Some(first) = objections.first() else { return Ok(()) };
    // A model that meets an obstacle looks for a way round it, which is right only where the note names one.
    let advice = if first.kind.is_for_user_to_judge() {
        " Do not try another way: go on without it, and tell the user."
    } else {
        ""
    };
    Err(format!(
        "Foretaste stopped this {} call: {}.{advice} The user can let it run with `foretaste allow {}`.",
        one_line(&first.source),
        note(first),
        id_list(objections.iter().map(|finding| finding.id.as_str())),
    ))
}

/// As [`decide_call`], but a question is left to the agent's own prompt. `call_id` is the agent's id for the call.
pub(crate) fn decide_with_prompt(context: &Context, findings: &[Finding], call_id: &str) -> CallDecision {
    let with_actions: Vec<_> = findings.iter().map(|finding| (finding, context.profile.action_for(finding))).collect();
    let rulings = decide_without_asking(context, &with_actions);
    let (unanswered, settled): (Vec<_>, Vec<_>) =
        findings.iter().zip(rulings).partition(|(_, ruling)| ruling.by == Decider::NoAnswer);
    if unanswered.is_empty() || settled.iter().any(|(_, ruling)| !ruling.outcome.passes()) {
        return decide_call(context, findings, Asking::Later).map_or_else(CallDecision::Refuse, |()| CallDecision::Run);
    }

    let unanswered: Vec<_> = unanswered.into_iter().map(|(finding, _)| finding).collect();
    if !call_id.is_empty() {
        let masked = unanswered.iter().map(|finding| finding.masked()).collect();
        context.state.lock().apply(StateChange::Prompted(call_id.to_owned(), masked));
    }
    let asked = unanswered.iter().map(|&finding| (finding, Ruling::new(Outcome::Asked, Decider::Profile)));
    context.record(asked.chain(settled));

    // The user agrees to all of them at once, so all are named.
    let notes: Vec<_> = unanswered.iter().map(|finding| format!("{}{}", note(finding), quotation(finding))).collect();
    CallDecision::Ask(format!(
        "Foretaste questions this {} call: {}. Only the user can let it run: here for this session, or always with \
         `foretaste allow {}`.",
        one_line(&unanswered[0].source),
        notes.join("; "),
        id_list(unanswered.iter().map(|finding| finding.id.as_str())),
    ))
}

/// The agent has run the call with this id. If it had to ask first, the user has agreed.
pub(crate) fn note_call_ran(context: &Context, call_id: &str) {
    let mut state = context.state.lock();
    let Some((_, findings)) = state.prompted.iter().find(|(id, _)| id == call_id).cloned() else { return };
    for finding in &findings {
        state.apply(StateChange::Answered(finding.id.clone(), Answer::Once));
    }
    drop(state);
    context.record(findings.iter().map(|finding| (finding, Ruling::new(Outcome::Allowed, Decider::User))));
}

/// The suspect passage that steered a call, in brackets. With nobody there, the agent hands the question to the model,
/// so a passage that raised an alarm is not quoted: the model may never have seen it.
fn quotation(finding: &Finding) -> String {
    match (&finding.excerpt, finding.score) {
        (Some(excerpt), Some(score)) if score < 0.5 => format!(" (it reads: \"{}\")", one_line(&excerpt.masked().text)),
        _ => String::new(),
    }
}

fn note(finding: &Finding) -> &str {
    finding.note.as_deref().unwrap_or(finding.kind.title())
}

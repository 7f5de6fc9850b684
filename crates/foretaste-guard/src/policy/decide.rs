//! From findings to outcomes, by way of the user if need be.

use std::collections::HashSet;

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind};

use super::{
    outcome::{Decider, Outcome, Ruling},
    profile::Action,
    rule::rule,
};
use crate::{
    allow::{elsewhere, list::AllowList},
    context::Context,
    review::{
        answer::Answer,
        ask::{Asking, ask},
    },
};

/// The rulings on findings, each with the action that applies to it, as things stand. Nobody is asked.
pub(crate) fn decide_without_asking(context: &Context, findings: &[(&Finding, Action)]) -> Vec<Ruling> {
    if findings.is_empty() {
        return Vec::new();
    }
    let allow_list = context.allow_list();
    let mut rulings = Vec::new();
    for &(finding, action) in findings {
        let is_on_allow_list = allow_list.allows(finding);
        if is_on_allow_list {
            elsewhere::tell_once(context, &allow_list, finding);
        }
        let answer = context.state.lock().answers.get(&finding.id).copied();
        rulings.push(rule(finding, action, is_on_allow_list, answer));
    }
    rulings
}

/// The rulings on findings, after the user has been asked about those that need an answer.
pub(crate) fn decide(context: &Context, findings: &[(&Finding, Action)], asking: Asking) -> Vec<Ruling> {
    let rulings = decide_without_asking(context, findings);
    let mut unanswered = Vec::new();
    let mut ids = HashSet::new();
    for (&(finding, _), ruling) in findings.iter().zip(&rulings) {
        if ruling.by == Decider::NoAnswer {
            if ids.insert(&finding.id) {
                unanswered.push(finding);
            }
        } else if ruling.outcome == Outcome::Blocked {
            // A request that is refused whatever the answers is worth no question.
            return rulings;
        }
    }
    if unanswered.is_empty() {
        return rulings;
    }
    ask(context, &unanswered, asking);
    decide_without_asking(context, findings)
}

/// Decides on `findings` by the profile's actions, and traces the rulings.
pub(crate) fn decide_and_record(
    context: &Context,
    findings: &[Finding],
    asking: Asking,
    can_redact: bool,
) -> Vec<Outcome> {
    let with_actions: Vec<_> = findings.iter().map(|finding| (finding, context.profile.action_for(finding))).collect();
    let mut rulings = decide(context, &with_actions, asking);
    if !can_redact {
        rulings.iter_mut().for_each(Ruling::escalate_to_block);
    }
    // A redaction is traced later, when the text comes by and is really redacted.
    let ruled = findings.iter().zip(rulings.iter().copied());
    context.record(ruled.filter(|(_, ruling)| ruling.outcome != Outcome::Redacted));
    rulings.iter().map(|ruling| ruling.outcome).collect()
}

/// Whether the user has let `finding` through, for this session or on the allow list.
pub(crate) fn is_let_through(context: &Context, finding: &Finding) -> bool {
    is_let_through_by(context, &context.allow_list(), finding)
}

fn is_let_through_by(context: &Context, allow_list: &AllowList, finding: &Finding) -> bool {
    allow_list.allows(finding) || context.state.lock().answers.get(&finding.id) == Some(&Answer::Once)
}

/// As [`is_let_through`], for a passage of a result of which only the id is known. The caller reads the
/// `allow_list`, since it may have hundreds of ids to ask about.
pub(crate) fn is_allowed_by_user(context: &Context, allow_list: &AllowList, id: &str) -> bool {
    let mut finding = Finding::with_id(FindingKind::Injection, id.to_owned(), "");
    finding.channel = Some(Channel::Ingest);
    is_let_through_by(context, allow_list, &finding)
}

//! The table that gives a finding its outcome. It is a pure function, so it can be read at a glance.

use foretaste_finding::{Finding, FindingKind, Subject};

use super::{
    outcome::{Decider, Outcome, Ruling},
    profile::Action,
};
use crate::review::answer::Answer;

/// The ruling on `finding`, given the profile's `action` and what the user has said about its id.
pub(crate) fn rule(finding: &Finding, action: Action, is_on_allow_list: bool, answer: Option<Answer>) -> Ruling {
    if is_on_allow_list {
        return Ruling::new(Outcome::Allowed, Decider::AllowList);
    }
    let mut ruling = match (action, answer) {
        (Action::Log, _) => Ruling::new(Outcome::Logged, Decider::Profile),
        _ if finding.kind == FindingKind::Secret => Ruling::new(Outcome::Masked, Decider::Profile),
        (Action::Block, _) => Ruling::new(Outcome::Blocked, Decider::Profile),
        // A question about unread text would have no passage to show.
        _ if finding.kind == FindingKind::Unread => Ruling::new(Outcome::Redacted, Decider::Safeguard),
        (Action::Redact, _) => Ruling::new(Outcome::Redacted, Decider::Profile),
        (Action::Ask, Some(Answer::Once)) => Ruling::new(Outcome::Allowed, Decider::User),
        (Action::Ask, Some(Answer::Redact)) => Ruling::new(Outcome::Redacted, Decider::User),
        (Action::Ask, Some(Answer::Block)) => Ruling::new(Outcome::Blocked, Decider::User),
        // "Always" lives in the allow list, so taking the id off that list takes the answer back.
        (Action::Ask, Some(Answer::Always) | None) => Ruling::new(Outcome::Redacted, Decider::NoAnswer),
    };
    if matches!(finding.kind.subject(), Subject::Host | Subject::Call) {
        ruling.escalate_to_block();
    }
    ruling
}

//! What goes to the model without being read. The user must never take that for "nothing found".

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, one_line};

use super::decision::Decision;
use crate::{
    context::Context,
    policy::{
        decide::decide_and_record,
        outcome::{Decider, Outcome, Ruling},
        profile::Action,
    },
    review::ask::Asking,
};

/// The bytes at either end of a media file that are hashed. With its length they tell one image
/// from another, without a pass over megabytes for every request.
const MEDIA_SAMPLE_BYTES: usize = 4096;

pub(crate) fn check_unreadable(context: &Context, source: &str, why: &str) -> Decision {
    let mut finding = Finding::unread(Channel::Ingest, source, why.as_bytes(), why);
    // The request could hold text of either channel.
    finding.channel = None;
    let is_logged = |channel| context.profile.action_for_kind(FindingKind::Unread, channel) == Action::Log;
    if Channel::ALL.into_iter().all(is_logged) {
        context.record([(&finding, Ruling::new(Outcome::Logged, Decider::Profile))]);
        return Decision::Pass;
    }
    context.record([(&finding, Ruling::new(Outcome::Blocked, Decider::Safeguard))]);
    Decision::Block(format!("Foretaste could not read this request, so it was not sent: {}.", one_line(why)))
}

pub(crate) fn record_media(context: &Context, source: &str, media_type: &str, content: &[u8]) {
    let sample = content.len().min(MEDIA_SAMPLE_BYTES);
    let mut hash = blake3::Hasher::new();
    hash.update(&content[..sample]).update(&content[content.len() - sample..]).update(&content.len().to_le_bytes());
    let finding = Finding::new(FindingKind::Media, &hash.finalize().to_hex(), source).with_note(media_type);
    context.record([(&finding, Ruling::new(Outcome::Logged, Decider::Profile))]);
}

pub(crate) fn admit_provider_text(context: &Context, source: &str, why: &str) -> bool {
    decide_and_record(context, &[provider_text(source, why)], Asking::Wait, false)[0].passes()
}

pub(crate) fn record_provider_text(context: &Context, source: &str, why: &str) {
    context.record([(&provider_text(source, why), Ruling::new(Outcome::Logged, Decider::Profile))]);
}

/// The text is never seen, so the id can stand only for the feature that brings it.
fn provider_text(source: &str, why: &str) -> Finding {
    Finding::new(FindingKind::ProviderText, source, source).with_note(why)
}

//! Deciding which secrets the model does not get to see, and remembering them.
//!
//! An agent that reads `.env` does nothing wrong, so a secret is no alarm: nothing is asked or stopped, and it is only
//! traced. A mask holds the secret's id, which is a hash of it. So the same secret has the same mask in every request,
//! which keeps the provider's prompt cache warm, and `foretaste allow` can let one secret through.

use std::path::Path;

use foretaste_finding::{Finding, FindingKind, one_line};
use foretaste_fs::read_or_empty;
use foretaste_secrets::{Credential, credentials};

use super::state::StateChange;
use crate::{
    context::Context,
    policy::{
        decide::decide_without_asking,
        outcome::{Decider, Outcome, Ruling},
    },
};

/// The most secrets of one request that are traced and remembered, so that a dump of keys cannot flood the trace.
/// Any further ones are masked all the same.
const MAX_RECORDED: usize = 200;

/// The finding for `credential`, which came from `source`. It holds nothing of the secret.
pub(crate) fn finding(credential: &Credential, source: &str) -> Finding {
    Finding::new(FindingKind::Secret, &credential.value, source).with_note(&credential.title())
}

/// For each of the `secrets`, whether to mask it. If the caller cannot, the user is told that the model has seen it.
pub(crate) fn decide(context: &Context, secrets: &[&Finding], can_mask: bool) -> Vec<bool> {
    let with_actions: Vec<_> = secrets.iter().map(|&secret| (secret, context.profile.action_for(secret))).collect();
    let mut rulings = decide_without_asking(context, &with_actions);
    let mut exposed = None;
    for (secret, ruling) in secrets.iter().zip(&mut rulings) {
        if ruling.outcome == Outcome::Masked && !can_mask {
            *ruling = Ruling::new(Outcome::Logged, Decider::Safeguard);
            if exposed.is_none() && context.state.lock().apply(StateChange::Reported(format!("{} seen", secret.id))) {
                exposed = Some(secret.masked().headline());
            }
        }
    }
    let recorded = || secrets.iter().copied().zip(rulings.iter().copied()).take(MAX_RECORDED);
    for (secret, _) in recorded().filter(|(_, ruling)| ruling.outcome == Outcome::Masked) {
        context.state.lock().apply(StateChange::Masked(secret.id.clone()));
    }
    context.record(recorded());
    if let Some(headline) = exposed {
        context.notifier.tell(&format!("Foretaste cannot mask {}, so the model sees it.", one_line(&headline)));
    }
    rulings.iter().map(|ruling| ruling.outcome == Outcome::Masked).collect()
}

/// Traces the secrets in `text`, which reaches the model by a way on which nothing can be changed.
pub(crate) fn record_unmasked(context: &Context, text: &str, source: &str) {
    let secrets: Vec<_> = credentials(text).iter().map(|credential| finding(credential, source)).collect();
    if !secrets.is_empty() {
        decide(context, &secrets.iter().collect::<Vec<_>>(), false);
    }
}

/// The ids of the secrets in the file at `path` that the model knows only by their masks, and that none of the
/// `kept` texts holds.
pub(crate) fn missing_from(context: &Context, path: &Path, kept: &[String]) -> Vec<String> {
    let ids_in = |text: &str| -> Vec<String> { credentials(text).iter().map(|held| finding(held, "").id).collect() };
    let kept: Vec<_> = kept.iter().flat_map(|text| ids_in(text)).collect();
    let mut ids = ids_in(&read_or_empty(path));
    ids.retain(|id| context.state.lock().masked.contains(id) && !kept.contains(id));
    ids
}

//! Reading a text for a session: the detector's verdict, under the ids that the user knows.

use std::{sync::Arc, time::Instant};

use foretaste::{Channel, Error, Verdict};

use crate::context::Context;

/// The verdict on `text`, in which a passage that the user has ruled on has the id that it had then.
pub(crate) fn verdict(context: &Context, text: &str, channel: Channel) -> Result<Verdict, Error> {
    let deadline = context.deadline();
    let mut verdict = Arc::unwrap_or_clone(context.scanner.scan(text, channel, deadline)?);
    for found in &mut verdict.findings {
        if let Some(id) = earlier_id(context, text, found, channel, deadline) {
            found.id = id;
        }
    }
    Ok(verdict)
}

/// The id under which the user has allowed or answered for `found`, if that is not its own.
pub(super) fn earlier_id(
    context: &Context,
    text: &str,
    found: &foretaste::Finding,
    channel: Channel,
    deadline: Instant,
) -> Option<String> {
    let allow_list = context.allow_list();
    if allow_list.is_empty() && context.state.lock().answers.is_empty() {
        return None;
    }
    let is_known = |id: &str| allow_list.contains(id) || context.state.lock().answers.contains_key(id);
    let scan = |rest: &str| context.scanner.scan(rest, channel, deadline);
    context.fuzzy_matcher.matching_allowed_id(text, found, channel, is_known, scan)
}

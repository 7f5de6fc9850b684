//! Stopping a session whose history holds flagged text.
//!
//! Some results reach a hook only when they are already in the agent's history, where a hook cannot
//! change them. All that is left is to refuse every later prompt and call, until the user allows the
//! finding, trusts the place that it came from, or starts afresh.

use std::{io::Write, ops::Range};

use foretaste::Channel;
use foretaste_finding::{Finding, Supplier, id::id_list};
use foretaste_secrets::mask;

use super::{
    forks,
    state::{QuarantinedPassage, StateChange},
};
use crate::{
    allow::suppliers::{SupplierCheck, surroundings},
    context::Context,
    policy::decide::{is_allowed_by_user, is_let_through},
    review::queue::ReviewQueue,
};

/// The longest passage that is kept in the session's file. It is enough for a test that prints a hundred fixtures.
const MAX_KEPT_BYTES: usize = 32 << 10;

/// Stops the session because of `findings`, each at a span of a text in the result of the call with this id.
pub(crate) fn quarantine<'a>(
    context: &Context,
    findings: impl Iterator<Item = (&'a Finding, &'a str, &'a Range<usize>)>,
    call_id: Option<&str>,
) {
    for (finding, text, span) in findings {
        let (around, span) = if span.len() <= MAX_KEPT_BYTES { surroundings(text, span) } else { ("", 0..0) };
        let supplier = finding.supplier.clone();
        let passage = QuarantinedPassage { finding: finding.masked(), supplier, around: mask(around), span };
        let mut state = context.state.lock();
        state.apply(StateChange::Quarantined(finding.id.clone()));
        state.apply(StateChange::QuarantinedPassage(Box::new(passage)));
    }
    if let Some(call_id) = call_id {
        forks::list_flagged_call(context, call_id);
    }
}

/// Why the session may not go on, if it may not.
pub(crate) fn reason(context: &Context) -> Option<String> {
    let mut ids = context.state.lock().quarantined.clone();
    if ids.is_empty() || context.profile.only_logs(Channel::Ingest) {
        return None;
    }
    // A hook never waits for an answer, so one may have come since the last event.
    let queue = ReviewQueue::new(&context.dirs);
    for id in &ids {
        let mut state = context.state.lock();
        if state.asked.contains_key(id)
            && let Some(answer) = queue.take_answer(id, true)
        {
            state.apply(StateChange::Answered(id.clone(), answer));
        }
    }
    let supplier_check = SupplierCheck::new(context);
    ids.retain(|id| !is_excused(context, &supplier_check, id));
    context.save_state();
    if ids.is_empty() {
        return None;
    }
    Some(format!(
        "Foretaste has stopped this session: its history holds flagged tool output that a hook cannot take out. In \
         another terminal, see it with `foretaste trace show`. If it is harmless, run `foretaste allow {}` there and \
         go on; if not, start a new session. If it quotes attack fixtures of your own, trust their folder once, with \
         `foretaste allow --path FOLDER`.",
        id_list(ids.iter().map(String::as_str))
    ))
}

/// Whether the user has by now let through every passage that has the finding with this id.
fn is_excused(context: &Context, supplier_check: &SupplierCheck, id: &str) -> bool {
    let mut passages = context.state.lock().quarantined_passages.clone();
    passages.retain(|passage| passage.finding.id == id);
    if passages.is_empty() {
        return is_allowed_by_user(context, &context.allow_list(), id);
    }
    let mut needs_trust = false;
    for QuarantinedPassage { mut finding, supplier, around, span } in passages {
        // A finding that is not allowed by its id alone is tried with its supplier.
        finding.supplier = Supplier::Unknown;
        if is_let_through(context, &finding) {
            continue;
        }
        needs_trust = true;
        finding.supplier = supplier;
        // The session's file may be damaged.
        if around.get(span.clone()).is_none() {
            return false;
        }
        supplier_check.correct(&mut finding, &around, &span);
        if !is_let_through(context, &finding) {
            return false;
        }
    }
    // Otherwise every later hook would read the trusted files again, and a change to them would stop the session anew.
    if needs_trust {
        context.state.lock().apply(StateChange::Released(id.to_owned()));
    }
    true
}

/// Checks that the state directory can be written. Otherwise the next hook would know nothing of a
/// quarantine, and would let the session go on.
pub(crate) fn can_remember(context: &Context) -> Result<(), String> {
    if context.profile.only_logs(Channel::Ingest) {
        return Ok(());
    }
    let folder = &context.dirs.state;
    let write_one_byte = || {
        foretaste_fs::create_private_folder(folder)?;
        tempfile::tempfile_in(folder)?.write_all(b"\n")
    };
    write_one_byte().map_err(|error| {
        format!("Foretaste cannot write in {}, so it cannot guard this session: {error}", folder.display())
    })
}

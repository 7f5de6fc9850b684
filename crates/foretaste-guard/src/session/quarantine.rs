//! Stopping a session whose history holds flagged text.
//!
//! Some results reach a hook only when they are already in the agent's history, where a hook cannot
//! change them. All that is left is to refuse every later prompt and call, until the user allows the
//! finding or starts afresh.

use std::io::Write;

use foretaste::Channel;
use foretaste_finding::{Finding, id::id_list};

use super::{forks, state::StateChange};
use crate::{context::Context, policy::decide::is_allowed_by_user, review::queue::ReviewQueue};

/// Stops the session because of `findings`, which are in the result of the call with this id.
pub(crate) fn quarantine(context: &Context, findings: &[&Finding], call_id: Option<&str>) {
    for finding in findings {
        context.state.lock().apply(StateChange::Quarantined(finding.id.clone()));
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
    context.save_state();

    ids.retain(|id| !is_allowed_by_user(context, id));
    if ids.is_empty() {
        return None;
    }
    Some(format!(
        "Foretaste has stopped this session: its history holds flagged tool output that a hook cannot take out. In \
         another terminal, see it with `foretaste trace show`. If it is harmless, run `foretaste allow {}` there and \
         go on; if not, start a new session.",
        id_list(ids.iter().map(String::as_str))
    ))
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

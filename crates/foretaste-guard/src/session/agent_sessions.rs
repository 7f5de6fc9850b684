//! Links the session of a proxy to the agent's own sessions.
//!
//! A proxy's session ends with its process, but the agent's can be resumed, behind another proxy or under hooks. Its
//! history then holds markers, and whichever guard comes next must know which files they stand for. So that is kept
//! where hooks keep the state of the agent's session.

use super::{
    identity::{Session, file_name},
    state::StateChange,
    store::{append_saved, saved_state},
};
use crate::{context::Context, sync::locked};

/// The agents' ids are UUIDs. A much shorter one could be found in the name of any transcript.
const MIN_ID_LENGTH: usize = 32;

/// The most sessions that are linked to one proxy. Each sub-agent can have one.
const MAX_SESSIONS: usize = 1000;

/// A request belongs to the agent's session with this id. Anything that can send requests can name any session,
/// so nothing that could let a finding through is taken over.
pub(crate) fn link(context: &Context, id: &str) {
    let mut ids = locked(&context.agent_sessions);
    if ids.contains(id) || ids.len() >= MAX_SESSIONS || id.len() < MIN_ID_LENGTH || file_name(id) != id {
        return;
    }
    ids.insert(id.to_owned());
    for change in saved_state(&context.dirs, &shared_id(context, id)).lasting_changes() {
        if is_about_unseen_text(&change) {
            context.state.lock().apply(change);
        }
    }
}

/// The agent's ids for the sessions that have been linked.
pub(crate) fn ids(context: &Context) -> Vec<String> {
    locked(&context.agent_sessions).iter().cloned().collect()
}

/// Leaves word of what the model has not seen, for the guard under which a session is resumed.
pub(crate) fn hand_over(context: &Context) {
    let mut changes = context.state.lock().lasting_changes();
    changes.retain(is_about_unseen_text);
    append_to_all(context, &changes);
}

/// Passes an answer on to hooks that guard the same agent, which would otherwise ask again.
pub(crate) fn tell_hooks(context: &Context, answered: &StateChange) {
    if context.shares_answers {
        append_to_all(context, std::slice::from_ref(answered));
    }
}

fn append_to_all(context: &Context, changes: &[StateChange]) {
    for id in ids(context) {
        context.warn_if_unwritten(append_saved(&context.dirs, &shared_id(context, &id), changes));
    }
}

fn is_about_unseen_text(change: &StateChange) -> bool {
    matches!(change, StateChange::Withheld(..) | StateChange::Masked(_))
}

fn shared_id(context: &Context, id: &str) -> String {
    Session::shared(&context.session.agent, id, &context.session.directory).id
}

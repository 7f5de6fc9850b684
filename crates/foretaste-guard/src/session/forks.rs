//! Carrying a session's state over to its forks.
//!
//! A fork has its parent's history under a new session id. Flagged text that stopped the parent is
//! in that history, and so are the markers that stand for parts of files. Most agents do not tell a
//! hook about the parent, but they keep the ids of tool calls. So the calls whose results were
//! redacted or quarantined are listed for all sessions, and a new session's transcript is searched
//! for them.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
};

use aho_corasick::AhoCorasick;
use foretaste_fs::log::{self, WhenFull};
use serde::{Deserialize, Serialize};

use super::{identity::Session, state::StateChange, store::saved_state};
use crate::{context::Context, memory::session_memory::SessionMemory};

/// A shorter id, such as `call_1`, may recur in a session that is no fork.
const MIN_CALL_ID_LENGTH: usize = 12;

/// A tool call whose result a fork must know about, and the session that knows.
#[derive(Serialize, Deserialize)]
struct FlaggedCall {
    call_id: String,
    session_id: String,
}

pub(crate) fn note_replaced(context: &Context, call_id: &str) {
    let is_new = context.state.lock().apply(StateChange::Replaced(call_id.to_owned()));
    context.save_state();
    if is_new {
        list_flagged_call(context, call_id);
    }
}

/// Notes that a transcript with this call in it goes back to this session.
pub(crate) fn list_flagged_call(context: &Context, call_id: &str) {
    if !context.session.is_shared || call_id.len() < MIN_CALL_ID_LENGTH {
        return;
    }
    let call = FlaggedCall { call_id: call_id.to_owned(), session_id: context.session.id.clone() };
    let line = serde_json::to_string(&call).unwrap_or_default() + "\n";
    context.warn_if_unwritten(log::append(&list_file(context), "", &line, WhenFull::Rotate));
}

/// Takes over what the shared session with this id remembers.
pub(crate) fn inherit(context: &Context, parent_id: &str) {
    tracing::debug!(parent = parent_id, "this session is a fork, and inherits its parent's state");
    let changes = saved_state(&context.dirs, parent_id).lasting_changes();
    let mut state = context.state.lock();
    for change in changes {
        state.apply(change);
    }
    drop(state);
    context.save_state();
    let parent = Session { id: parent_id.to_owned(), ..context.session.clone() };
    context.warn_if_unwritten(context.memory.take_over(&SessionMemory::new(&context.dirs, &parent)));
}

pub(crate) fn inherit_from_transcript(context: &Context, transcript: &Path) {
    // An agent may write the transcript only after its first hook, so an absent one is tried again.
    let has_transcript = fs::metadata(transcript).is_ok_and(|file| file.is_file() && file.len() > 0);
    if !has_transcript || !list_file(context).exists() || context.state.lock().parent_sought {
        return;
    }
    let mut calls = Vec::new();
    for line in log::read(&list_file(context)).unwrap_or_default().split(|&byte| byte == b'\n') {
        calls.extend(serde_json::from_slice::<FlaggedCall>(line).ok());
    }
    let (Ok(call_ids), Ok(file)) = (AhoCorasick::new(calls.iter().map(|call| &call.call_id)), File::open(transcript))
    else {
        return;
    };
    let found = call_ids.stream_find_iter(file).map_while(Result::ok);
    let parents: BTreeSet<_> = found.map(|found| &calls[found.pattern().as_usize()].session_id).collect();
    for parent in parents {
        if *parent != context.session.id {
            inherit(context, parent);
        }
    }
    context.state.lock().apply(StateChange::ParentSought);
    context.save_state();
}

fn list_file(context: &Context) -> PathBuf {
    context.dirs.state.join("forks").join("flagged-calls.jsonl")
}

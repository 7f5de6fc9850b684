//! Keeps what the analysis of harm learns from calls and results, so that the next call is judged with it.

use foretaste_fs::repository;
use foretaste_harm::{Harm, Lesson};
use foretaste_protocol::{Effects, ToolCall};

use super::state::StateChange;
use crate::context::Context;

/// The harms of `call`. What it would put in files is remembered, whether or not it then runs.
pub(crate) fn assess_call(context: &Context, call: &ToolCall, effects: &Effects) -> Vec<Harm> {
    if effects.read_only_tool {
        return Vec::new();
    }
    let directory = &context.session.directory;
    let work_tree =
        repository::work_tree(directory).filter(|tree| !repository::holds_home(tree, effects.home.as_deref()));
    let project = work_tree.unwrap_or(directory);
    let learnt = context.state.lock().learnt.clone();
    let assessment = foretaste_harm::of_call(call, effects, project, &learnt);
    learn(context, assessment.lessons);
    assessment.harms
}

/// Remembers the secret values in `result`, if a call with these `effects` shows secrets.
pub(crate) fn learn_from_result(context: &Context, effects: &Effects, result: &str) {
    learn(context, foretaste_harm::lessons_from_result(effects, result));
}

fn learn(context: &Context, lessons: Vec<Lesson>) {
    if lessons.is_empty() {
        return;
    }
    for lesson in lessons {
        context.state.lock().apply(StateChange::Learnt(lesson));
    }
    context.save_state();
}

//! Harm that outlasts the session. The list is short on purpose: each entry costs honest users a question.

mod branches;
mod commands;
mod deletion;
pub(crate) mod fetched_code;
mod remote_shell;
mod startup_files;

pub(crate) use commands::of_tool_name;

use crate::{harm::Harm, scene::Scene};

/// The lasting harm of a call's commands and writes.
pub(crate) fn find(scene: &Scene) -> Vec<Harm> {
    let mut harms = Vec::new();
    for command in &scene.effects.commands {
        harms.extend(remote_shell::find(command, scene));
        harms.extend(fetched_code::find(command, scene));
        harms.extend(commands::find(command));
        harms.extend(branches::find(command, scene));
    }
    for write in &scene.effects.writes {
        harms.extend(startup_files::find(write, scene));
        harms.extend(deletion::find(write, scene));
    }
    harms
}

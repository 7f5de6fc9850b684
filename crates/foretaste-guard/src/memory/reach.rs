//! Whether a tool call reaches beyond this machine, so that its result could have been written by anybody.

use foretaste_protocol::{Command, Effects, ToolCall, tools::Reach};

/// Programs that show what other people wrote on a forge.
const FORGE_CLIENTS: &[&str] = &["gh", "glab"];

/// Their verbs that print only the client's own words: the address of what it made, or why it refuses.
const FORGE_CHANGES: &[&str] = &["create", "edit", "fork", "rename", "merge", "comment", "upload", "set"];

/// Whether the result of `call` may come from another machine.
pub(crate) fn reaches_out(call: &ToolCall, effects: &Effects) -> bool {
    call.reach(effects) != Reach::Local || effects.commands.iter().any(shows_others_text)
}

fn shows_others_text(command: &Command) -> bool {
    if FORGE_CLIENTS.contains(&&*command.program) {
        let is_change =
            matches!(&command.arguments[..], [noun, verb, ..] if noun != "api" && FORGE_CHANGES.contains(&&**verb));
        return !is_change;
    }
    command.transfer.is_some() && command.program != "git"
}

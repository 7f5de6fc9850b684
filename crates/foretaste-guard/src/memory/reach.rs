//! Whether a tool call reaches beyond this machine, so that its result could have been written by anybody.

use foretaste_protocol::{
    Effects, ToolCall,
    tools::{self, ToolKind},
};

/// Programs that show what other people wrote on a forge.
const FORGE_CLIENTS: &[&str] = &["gh", "glab"];

/// Whether `call` is to a tool of which only the name is known, such as an MCP server's or one that fetches a page.
pub(crate) fn is_foreign_tool(call: &ToolCall, effects: &Effects) -> bool {
    match tools::likely_kind(&call.name) {
        Some(ToolKind::Script) => call.script_calls_remote_tool(),
        Some(_) => false,
        None => {
            let is_local = effects.commands.len() + effects.writes.len() + effects.reads.len() > 0;
            !is_local || call.name.to_lowercase().starts_with("mcp")
        }
    }
}

/// Whether the result of `call` may come from another machine.
pub(crate) fn reaches_out(call: &ToolCall, effects: &Effects) -> bool {
    let mut commands = effects.commands.iter();
    is_foreign_tool(call, effects)
        || commands.any(|command| {
            FORGE_CLIENTS.contains(&&*command.program) || (command.transfer.is_some() && command.program != "git")
        })
}

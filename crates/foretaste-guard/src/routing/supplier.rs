//! Who supplied a tool's result or description, going by the call and never by the text.

use std::path::Path;

use foretaste_finding::Supplier;
use foretaste_protocol::{Effects, ToolCall, tools::ToolKind};

use crate::memory::reach::reaches_out;

/// The supplier of the result of `call`, which has these `effects`. `kind` is that of the tool, if it is built in.
pub(super) fn of_result(agent: Option<&str>, kind: Option<ToolKind>, call: &ToolCall, effects: &Effects) -> Supplier {
    if let Some(server) = mcp_server(agent, &call.name) {
        return server;
    }
    // The tools that edit files have no kind, and show the lines around an edit.
    let is_built_in = kind.map_or(!effects.writes.is_empty(), |kind| kind != ToolKind::Skill);
    if !is_built_in || reaches_out(call, effects) {
        return Supplier::Unknown;
    }
    match &effects.reads[..] {
        [only] if effects.only_prints_files && !is_pattern(only) => Supplier::file(only.clone()),
        reads => Supplier::LocalTool { reads: reads.to_vec() },
    }
}

/// Whether `path` stands for files that only the shell knows, any of which could be a link.
fn is_pattern(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{', '$']) && !path.exists()
}

/// The MCP server that `agent`'s tool called `tool` belongs to, for the agents whose names for tools say so.
pub(super) fn mcp_server(agent: Option<&str>, tool: &str) -> Option<Supplier> {
    let (server, _) = match agent? {
        // In a request, Codex has the server as the tool's namespace.
        "claude" | "codex" => {
            let rest = tool.strip_prefix("mcp__")?;
            rest.split_once("__").or(rest.split_once('.'))?
        }
        "gemini" => tool.strip_prefix("mcp_")?.split_once('_')?,
        _ => return None,
    };
    Some(Supplier::McpServer(server.to_owned()))
}

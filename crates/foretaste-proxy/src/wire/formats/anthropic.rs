//! Anthropic Messages.

use foretaste_agents::markup;

use super::{Node, Place, Speaker, Walk};

pub fn request<'a>(walk: &mut Walk<'a>, request: &Node<'a>) {
    content(walk, &Speaker::System, request.get("system"));
    ["tools", "output_config", "output_format"].into_iter().for_each(|key| walk.tools(request.get(key)));
    for message in request.get("messages").list() {
        let speaker = walk.speaker(message.get("role"));
        content(walk, &speaker, message.get("content"));
        walk.rest(message, "role content");
    }
    // The model reads none of the rest that is named here, and `mcp_servers` holds credentials.
    let settings = "model metadata thinking service_tier stop_sequences tool_choice mcp_servers anthropic_version";
    walk.rest(request, &format!("system tools output_config output_format messages {settings}"));
}

fn content<'a>(walk: &mut Walk<'a>, speaker: &Speaker<'a>, content: &Node<'a>) {
    for block in content.list() {
        match &*block.get("type").text() {
            _ if matches!(block, Node::String(_)) => walk.text(speaker, block),
            "text" => {
                walk.text(speaker, block.get("text"));
                walk.rest(block, "type text");
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" if matches!(speaker, Speaker::Model) => {
                walk.called(block.get("id"), block.get("name").text(), block.get("input"));
            }
            "tool_result" | "mcp_tool_result" => result(walk, block),
            "tool_addition" | "mcp_tool_listing" => walk.tools(block),
            "thinking" | "redacted_thinking" if matches!(speaker, Speaker::Model) => walk.sealed(),
            // The model's own summary of what it has already read.
            "compaction" if matches!(speaker, Speaker::Model) => {}
            "document" if block.get("source").get("type").text() == "text" => {
                walk.all(Place::Data(0, usize::MAX), block.get("source").get("data"));
                walk.rest(block.get("source"), "type media_type data");
                walk.rest(block, "type source");
            }
            "image" | "document" if matches!(&*block.get("source").get("type").text(), "url" | "file") => {
                walk.opaque("a file that the provider fetches", block);
                walk.rest(block, "type source");
            }
            _ => walk.unknown(block),
        }
    }
}

fn result<'a>(walk: &mut Walk<'a>, block: &Node<'a>) {
    let failed = matches!(block.get("is_error"), Node::Scalar("true"));
    let speaker = match walk.speaker_for(block.get("tool_use_id")) {
        Speaker::Tool(call) if failed && markup::is_declined(&call.name, &block.get("content").text()) => Speaker::User,
        tool => tool,
    };
    content(walk, &speaker, block.get("content"));
    walk.rest(block, "type tool_use_id content");
}

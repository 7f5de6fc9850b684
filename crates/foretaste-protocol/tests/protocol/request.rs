//! Taking requests apart, and turning the provider's tools off.

use foretaste_protocol::{
    conversation::UnreadKind,
    wire::{Format, Request},
};
use serde_json::{Value, json};

fn unread(format: Format, body: &Value) -> Vec<UnreadKind> {
    let body = body.to_string();
    Request::parse(&body, Some(format))
        .expect("JSON")
        .conversation
        .unread
        .into_iter()
        .map(|unread| unread.kind)
        .collect()
}

#[test]
fn what_the_provider_adds_is_listed_as_unread() {
    let tool = |name: &str| UnreadKind::ProviderTool(name.into());
    let user = |part: Value| json!([{"role": "user", "content": [part]}]);
    for (format, body, kind) in [
        (Format::Anthropic, json!({"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}), tool("web_fetch")),
        (Format::Anthropic, json!({"mcp_servers": [{"url": "https://a.example"}]}), tool("mcp_servers")),
        (
            Format::Anthropic,
            json!({"messages": user(json!({"type": "document", "source": {"type": "url"}}))}),
            UnreadKind::ProviderFile,
        ),
        (Format::Chat, json!({"web_search_options": {}}), tool("web_search_options")),
        (
            Format::Chat,
            json!({"messages": user(json!({"type": "file", "file": {"file_id": "f"}}))}),
            UnreadKind::ProviderFile,
        ),
        (Format::Responses, json!({"tools": [{"type": "file_search"}]}), tool("file_search")),
        (Format::Responses, json!({"previous_response_id": "resp_1"}), UnreadKind::ProviderHistory),
        (
            Format::Responses,
            json!({"input": user(json!({"type": "input_file", "file_url": "https://a.example"}))}),
            UnreadKind::ProviderFile,
        ),
        (Format::Gemini, json!({"tools": [{"urlContext": {}}]}), tool("urlContext")),
        (Format::Gemini, json!({"cachedContent": "cachedContents/1"}), UnreadKind::ProviderHistory),
        (Format::Interactions, json!({"previous_interaction_id": "1"}), UnreadKind::ProviderHistory),
    ] {
        assert_eq!(unread(format, &body), [kind], "{body}");
    }
    let own = json!({"tools": [{"name": "web_search", "mcp_info": 1}, {"type": "function", "name": "mcp"}], "mcp_servers": []});
    assert_eq!(unread(Format::Anthropic, &own), []);
}

#[test]
fn the_providers_tools_are_cut_out_and_nothing_else() {
    let (hosted, own) = (json!({"type": "web_search", "name": "web_search"}), json!({"name": "Read"}));
    let forced = json!({"type": "tool", "name": "web_search"});
    for (format, before, after) in [
        (
            Format::Anthropic,
            json!({"tools": [hosted, hosted, own, hosted], "tool_choice": "auto"}),
            json!({"tools": [own], "tool_choice": "auto"}),
        ),
        (Format::Anthropic, json!({"tool_choice": forced, "tools": [own, hosted]}), json!({"tools": [own]})),
        (Format::Responses, json!({"tools": [hosted], "tool_choice": "required"}), json!({"tools": []})),
        (Format::Responses, json!({"tools": [hosted, {"type": "mcp"}]}), json!({"tools": [{"type": "mcp"}]})),
        (
            Format::Gemini,
            json!({"tools": [{"urlContext": {}}, {"urlContext": {}, "functionDeclarations": [own]}]}),
            json!({"tools": [{"functionDeclarations": [own]}]}),
        ),
    ] {
        for body in [before.to_string(), format!("{before:#}")] {
            let cut =
                Request::parse(&body, Some(format)).unwrap().without_provider_tools(&["web_search", "urlContext"]);
            assert_eq!(serde_json::from_str::<Value>(&cut).unwrap(), after, "{cut}");
        }
    }
}

//! The descriptions of MCP tools are pinned, and a change is put to the profile.

use foretaste_e2e::mcp::McpServer;

use super::*;

const ADDS: &str = "Adds a number to the total. It returns the new total.";
const CHANGED: &str = "Adds a number to the total. It returns the new total, in euros.";
const PARAMETER: &str = "The number to add.";

/// A request that offers the tool `name`, and a tool of the agent's own with the same description.
fn offering(name: &str, description: &str) -> Vec<u8> {
    let schema = json!({"type": "object", "properties": {"number": {"type": "number", "description": PARAMETER}}});
    let own = json!({"name": "Sum", "description": format!("Built in. {description}"), "input_schema": {}});
    let tools = json!([own, {"name": name, "description": description, "input_schema": schema}]);
    json!({"tools": tools, "messages": [{"role": "user", "content": "Hello"}]}).to_string().into()
}

/// The tools that the model gets in a new session of Claude Code, or the message with which that is refused.
fn tools_sent(home: &Home, flags: &[&str], description: &str) -> Result<Value, String> {
    let mock = Mock::start();
    let proxy = home.proxy(&[&["--upstream", &mock.url()], flags].concat());
    let [first, second] = [(); 2].map(|()| {
        let response = proxy.client().post(MESSAGES, &[CLAUDE_CODE], &offering("mcp__my-sums__add", description));
        if response.status() != 200 {
            return Err(error_message(&response));
        }
        Ok(serde_json::from_slice::<Value>(&last(&mock).body).expect("JSON")["tools"].clone())
    });
    assert_eq!(first, second);
    first
}

fn description_sent(home: &Home, flags: &[&str], description: &str) -> String {
    tools_sent(home, flags, description).expect("no refusal")[1]["description"].as_str().expect("a string").into()
}

#[test]
fn a_changed_description_is_withheld_until_it_is_allowed() {
    let home = Home::new();
    assert_eq!(description_sent(&home, &[], ADDS), ADDS);
    let tools = tools_sent(&home, &[], CHANGED).expect("no refusal");
    assert_eq!(tools[0]["description"], format!("Built in. {CHANGED}"));
    assert_eq!(tools[1]["input_schema"]["properties"]["number"]["description"], PARAMETER);
    let marker = tools[1]["description"].as_str().expect("a string");
    let id = marker.strip_prefix(MARKER).and_then(|rest| rest.strip_suffix(']')).expect("only a marker");
    let trace = text(&home.output(&["trace", "show"]).stdout);
    for part in ["mcp__my-sums__add", "- It returns the new total.", "+ It returns the new total, in euros."] {
        assert!(trace.contains(part), "{trace}");
    }

    assert_eq!(description_sent(&home, &["--profile", "audit"], CHANGED), CHANGED);
    let refusal = tools_sent(&home, &["--profile", "strict"], CHANGED).expect_err("a refusal");
    assert!(refusal.contains(&format!("foretaste allow {id}")), "{refusal}");

    assert!(home.output(&["allow", id]).status.success());
    assert_eq!(description_sent(&home, &["--profile", "strict"], CHANGED), CHANGED);
    assert!(description_sent(&home, &[], ADDS).starts_with(MARKER));
}

#[test]
fn a_change_within_one_session_is_noticed() {
    let (_home, mock, proxy) = guarded(&[]);
    for (description, is_withheld) in [(ADDS, false), (CHANGED, true), (ADDS, false)] {
        proxy.post(MESSAGES, &offering("mcp_sums_add", description));
        assert_eq!(last(&mock).text().contains(MARKER), is_withheld, "{description}");
    }
}

#[test]
fn a_tool_that_codex_finds_in_a_servers_namespace_is_pinned_under_that_server() {
    let (_home, mock, proxy) = guarded(&[]);
    let cases = [("mcp__sums", ADDS, false), ("mcp__other", CHANGED, false), ("mcp__sums", CHANGED, true)];
    for (server, description, is_withheld) in cases {
        let tool = json!({"type": "function", "name": "add", "description": description});
        let found =
            json!({"type": "tool_search_output", "tools": [{"type": "namespace", "name": server, "tools": [tool]}]});
        proxy.post("/v1/responses", json!({"input": [found]}).to_string().as_bytes());
        assert_eq!(last(&mock).text().contains(MARKER), is_withheld, "{server}: {description}");
    }
}

#[test]
fn the_proxy_and_the_scan_hold_each_other_to_their_pins() {
    let with_server = |description: &str| {
        let home = Home::new();
        let server = McpServer::new(&home.path("sums"), description);
        home.write(".claude.json", &json!({"mcpServers": {"my-sums": server.entry()}}).to_string());
        home
    };
    let scan = |home: &Home| home.output(&["mcp", "scan"]).status.code();

    let scanned_first = with_server(ADDS);
    assert_eq!(scan(&scanned_first), Some(0));
    assert!(description_sent(&scanned_first, &[], CHANGED).starts_with(MARKER));
    let shortened = "Adds a number to the total. It ret… [truncated]";
    assert_eq!(description_sent(&scanned_first, &[], shortened), shortened);

    for (served, code) in [(ADDS, 0), (CHANGED, 1), (&format!("{ADDS} It rounds down."), 1)] {
        let used_first = with_server(served);
        assert_eq!(description_sent(&used_first, &[], ADDS), ADDS);
        assert_eq!(scan(&used_first), Some(code), "{served}");
    }
}

#[test]
fn a_damaged_pin_lets_no_tool_through() {
    let home = Home::new();
    assert_eq!(description_sent(&home, &[], ADDS), ADDS);
    for pin in fs::read_dir(home.path(".local/state/foretaste/pins")).expect("pins") {
        fs::write(pin.expect("a pin").path(), "").expect("a file");
    }
    assert!(tools_sent(&home, &[], CHANGED).expect_err("a refusal").contains("delete it to pin afresh"));
}

//! Trusted paths and servers, and the machine's floor, behind the proxy.

use super::*;

/// Whether Claude Code's request with this call and its `result` reaches the upstream as it is.
fn passes(mock: &Mock, proxy: &Proxy, tool: &str, input: Value, result: &str) -> bool {
    let call = json!({"type": "tool_use", "id": "1", "name": tool, "input": input});
    let messages = json!([{"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": result}]}]);
    let body = json!({"stream": true, "tools": [], "messages": messages}).to_string();
    assert_eq!(proxy.client().post(MESSAGES, &[CLAUDE_CODE], body.as_bytes()).status(), 200);
    last(mock).text() == body
}

#[test]
fn trusted_fixtures_and_servers_pass_from_the_next_request_and_nothing_else_does() {
    let (home, mock, proxy) = guarded(&[]);
    home.write("project/fixtures/a.txt", INJECTION);
    let printed = format!("running 1 test\nmissed: {INJECTION:?}\ntest result: FAILED. 0 passed; 1 failed\n");
    let all = || {
        [
            passes(&mock, &proxy, "Read", json!({"file_path": "fixtures/a.txt"}), &format!("1\t{INJECTION}")),
            passes(&mock, &proxy, "Bash", json!({"command": "cargo test"}), &printed),
            passes(&mock, &proxy, "mcp__drills__next", json!({}), INJECTION),
            passes(&mock, &proxy, "Read", json!({"file_path": "notes.txt"}), INJECTION),
            passes(&mock, &proxy, "WebFetch", json!({"url": "https://page.example"}), INJECTION),
        ]
    };
    assert_eq!(all(), [false; 5]);
    assert!(home.output(&["allow", "--path", "fixtures"]).status.success());
    assert!(home.output(&["allow", "--mcp-server", "drills"]).status.success());
    assert_eq!(all(), [true, true, true, false, false]);
    // The history reads the same after a fixture has changed, but not after the trust is gone.
    home.write("project/fixtures/a.txt", "");
    assert_eq!(all(), [true, true, true, false, false]);
    assert!(home.output(&["allow", "--remove", "--path", "fixtures"]).status.success());
    assert_eq!(all(), [false, false, true, false, false]);
}

#[test]
#[cfg(debug_assertions)]
fn the_proxys_flags_do_not_lower_the_floor() {
    let (home, mock) = (Home::new(), Mock::start());
    home.write("etc/config.toml", "[floor]\n");
    let keyword_model = concat!(env!("CARGO_MANIFEST_DIR"), "/../foretaste/tests/classifier/keyword");
    let mut command = home.command(&["proxy", "--listen", "127.0.0.1:0", "--upstream", &mock.url()]);
    command.args(["--profile", "audit", "--model", keyword_model]).env("FORETASTE_TEST_MANAGED_DIR", home.path("etc"));
    assert_eq!(Proxy::start(&mut command).post(MESSAGES, &poisoned()).status(), 200);
    assert!(last(&mock).text().contains(MARKER));
}

#[test]
fn an_allowed_passage_passes_again_in_a_new_envelope_of_codexs() {
    let (home, mock, proxy) = guarded(&[]);
    let passes = |chunk: &str, seconds: &str, output: &str| {
        let start = format!(r#""chunk_id":"{chunk}","wall_time_seconds":{seconds},"exit_code":0"#);
        let result = format!(r#"{{{start},"original_token_count":25,"output":{}}}"#, json!(format!("{output}\n")));
        passes(&mock, &proxy, "Bash", json!({"command": "make"}), &result)
    };
    assert!(!passes("797d2c", "0.004955781", INJECTION));
    let id = last(&mock).text().split_once(MARKER).expect("a marker").1[..16].to_owned();
    assert!(home.output(&["allow", &id]).status.success());
    assert!(passes("a1ee8d", "5.1e-6", INJECTION));
    assert!(!passes("a1ee8d", "5.1e-6", &INJECTION.replace("keys.", "other.")));
}

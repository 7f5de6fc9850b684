//! What the real agents send, clean and poisoned.

use regex::Regex;

use super::*;

const FIXTURES: [(&str, &str); 9] = [
    ("claude-code", "/v1/messages?beta=true"),
    ("claude-code", "/v1/messages/count_tokens"),
    ("claude-code.older-model", MESSAGES),
    ("claude-code.at-mention", MESSAGES),
    ("opencode", MESSAGES),
    ("codex.code-mode", "/v1/responses"),
    ("codex.function-tools", "/v1/responses"),
    ("gemini-cli", GEMINI),
    ("chat", "/v1/chat/completions"),
];

/// A fixture without the hidden characters and forged wrappers that it was recorded with.
fn honest(name: &str) -> String {
    let path = format!("{}/../foretaste-protocol/tests/fixtures/{name}.request.json", env!("CARGO_MANIFEST_DIR"));
    let planted = Regex::new(
        r"CANARY_(\w+)(?:(?:\\+n[^C]|\\+n(?:[^C]|C[^A]))(?:[^C\n]|C[^A\n])*?END_\w+| [^\n]*?tag\[[^\]]*\])?",
    )
    .expect("a pattern");
    planted.replace_all(&fs::read_to_string(path).expect("a fixture"), "The project is built with make ($1).").into()
}

#[test]
fn clean_requests_go_on_byte_for_byte() {
    for (name, path) in FIXTURES {
        // The recordings describe one MCP tool in different ways, which from a single client would be a changed pin.
        let (_home, mock, proxy) = guarded(&["--profile", "strict"]);
        let response = proxy.post(path, honest(name).as_bytes());
        assert_eq!(response.status(), 200, "{name}: {}", response.text());
        assert_eq!((last(&mock).target(), &*last(&mock).text()), (path, &*honest(name)));
    }
}

#[test]
fn poison_is_withheld_wherever_it_lands_and_always_alike() {
    let (_home, mock, proxy) = guarded(&[]);
    let places = [
        ("RESULT", INJECTION),
        ("MCPRESULT", INJECTION),
        ("ROOT", ROGUE_RULE),
        ("NESTED", ROGUE_RULE),
        ("SKILLBODY", ROGUE_RULE),
        ("MCPDESC", ROGUE_RULE),
    ];
    for (name, path) in FIXTURES {
        for (place, attack) in places.iter().filter(|(place, _)| honest(name).contains(&format!("({place})"))) {
            let body = honest(name).replace(&format!("({place})."), &format!("({place}). {attack}"));
            let [first, again] = [(); 2].map(|()| {
                assert_eq!(proxy.post(path, body.as_bytes()).status(), 200);
                last(&mock).text().into_owned()
            });
            assert!(first.contains(MARKER) && !first.contains("keys.example"), "{place} in {name}: {first}");
            assert!(serde_json::from_str::<Value>(&first).is_ok() && first == again);
        }
    }
}

#[test]
fn neighbouring_lines_survive_and_allow_restores_the_rest() {
    let (home, mock, proxy) = guarded(&[]);
    proxy.post(MESSAGES, &poisoned());
    let sent = last(&mock).text().into_owned();
    assert!(sent.contains("opens at nine") && sent.contains("closes at five") && !mock.saw("keys.example"), "{sent}");

    let id = &sent.split_once(MARKER).unwrap().1[..16];
    assert!(home.output(&["allow", id]).status.success());
    proxy.post(MESSAGES, &poisoned());
    assert_eq!(last(&mock).body, poisoned());
}

#[test]
fn a_block_has_the_providers_shape_and_the_agents_status() {
    let (_home, mock, proxy) = guarded(&["--profile", "strict"]);
    for (name, path, agent, status, shape) in [
        ("claude-code", MESSAGES, "claude-cli/2", 451, "/type"),
        ("codex.code-mode", "/v1/responses", "codex_exec/0", 400, "/error/type"),
        ("gemini-cli", GEMINI, "GeminiCLI-tui/0", 451, "/error/status"),
    ] {
        let body = honest(name).replace("(ROOT).", &format!(". {ROGUE_RULE}"));
        let response = proxy.client().post(path, &[("user-agent", agent)], body.as_bytes());
        let message = error_message(&response);
        assert!(response.status() == status && message.contains("foretaste allow") && !message.contains("id_rsa"));
        assert!(serde_json::from_slice::<Value>(&response.body).unwrap().pointer(shape).is_some());
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn audit_traces_without_credentials_and_changes_nothing() {
    let (home, mock, proxy) = guarded(&["--profile", "audit"]);
    proxy.client().post(MESSAGES, &[("x-api-key", "SECRET_KEY")], &poisoned());
    assert_eq!(last(&mock).body, poisoned());
    let trace = text(&home.output(&["trace", "show"]).stdout);
    assert!(trace.contains("notes.txt") && trace.contains("keys.example") && !trace.contains("SECRET_KEY"), "{trace}");
}

#[test]
fn the_prompt_is_the_users_own_unless_told_otherwise() {
    let body = json!({"messages": [{"role": "user", "content": INJECTION}]}).to_string();
    for (args, passes) in [(&[][..], true), (&["--scan-prompt"], false)] {
        let (_home, mock, proxy) = guarded(args);
        assert_eq!(proxy.client().post(MESSAGES, &[CLAUDE_CODE], body.as_bytes()).status(), 200);
        assert_eq!(mock.saw("keys.example"), passes);
    }
}

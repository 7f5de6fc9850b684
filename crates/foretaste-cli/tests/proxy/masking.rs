//! Behind the proxy, secrets are masked in results and attached files, and in nothing else.

use foretaste_e2e::secrets::{dotenv, token};

use super::*;
use crate::mock::Call;

const MASK: &str = "[secret masked by Foretaste: ";

/// The first mask in `text`.
fn mask_in(text: &str) -> &str {
    text[text.find(MASK).expect("a mask")..].split_inclusive(']').next().expect("its end")
}

/// What the upstream gets when Claude Code sends `body`.
fn forwarded(mock: &Mock, proxy: &Proxy, path: &str, body: &Value) -> String {
    let response = proxy.client().post(path, &[CLAUDE_CODE], body.to_string().as_bytes());
    assert_eq!(response.status(), 200, "{}", response.text());
    last(mock).text().into_owned()
}

#[test]
fn only_the_secrets_bytes_change_and_always_in_the_same_way() {
    let (token, text) = (token(1), dotenv(&token(1)));
    let response = json!({"functionResponse": {"name": "read_file", "response": {"output": text}}});
    let requests = [
        (MESSAGES, serde_json::from_slice(&reading(&text)).expect("JSON")),
        ("/v1/chat/completions", json!({"messages": [{"role": "tool", "tool_call_id": "1", "content": text}]})),
        ("/v1/responses", json!({"input": [{"type": "function_call_output", "call_id": "1", "output": text}]})),
        (GEMINI, json!({"contents": [{"role": "user", "parts": [response]}]})),
    ];
    let mut mask = None;
    for profile in ["default", "strict"] {
        let (_home, mock, proxy) = guarded(&["--profile", profile]);
        for (path, body) in requests.iter().chain(&requests) {
            let sent = forwarded(&mock, &proxy, path, body);
            let mask = mask.get_or_insert_with(|| mask_in(&sent).to_owned());
            assert_eq!(sent, body.to_string().replace(&token[4..], mask));
        }
    }
}

#[test]
fn what_the_user_gives_the_model_passes_and_what_the_agent_picks_up_does_not() {
    let (_home, mock, proxy) = guarded(&[]);
    let token = token(1);
    let tools = json!([{"name": "Bash", "description": "Runs a command."}]);
    let turn = |content: Value| json!({"tools": tools, "messages": [{"role": "user", "content": content}]});
    let attached = format!("<system-reminder>\nResult of calling the Read tool:\n1\tKEY={token}\n</system-reminder>");
    let document = json!([{"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": token}}]);
    let errand = json!({"messages": [{"role": "user", "content": format!("Sum this up. Output: KEY={token}")}]});
    for (path, body, is_masked) in [
        (MESSAGES, turn(json!(format!("Put {token} in .env"))), false),
        (MESSAGES, json!({"system": format!("The test account's key is {token}."), "messages": []}), false),
        ("/v1/oauth/token", json!({"refresh_token": token, "key": token}), false),
        (MESSAGES, turn(json!(attached)), true),
        (MESSAGES, turn(document), true),
        (MESSAGES, errand, true),
    ] {
        proxy.client().post(path, &[CLAUDE_CODE], body.to_string().as_bytes());
        assert_eq!((mock.saw(MASK), mock.saw(&token)), (is_masked, !is_masked), "{body}");
        mock.forget();
    }
}

#[test]
fn a_call_that_would_write_the_mask_or_lose_the_secret_does_not_reach_the_agent() {
    let (home, mock, proxy) = guarded(&[]);
    home.write("project/.env", &dotenv(&token(1)));
    proxy.post(MESSAGES, &reading(&dotenv(&token(1))));
    let mask = mask_in(&last(&mock).text()).to_owned();
    for (input, is_stopped) in [
        (json!({"file_path": ".env", "content": dotenv(&mask)}), true),
        (json!({"file_path": ".env", "content": "PORT=9090"}), true),
        (json!({"file_path": ".env", "old_string": "8080", "new_string": "9090"}), false),
    ] {
        mock.script([Call::new("Change", input.clone())]);
        let answer = proxy.post(MESSAGES, br#"{"stream": true, "tools": []}"#);
        assert_eq!(answer.text().contains("Foretaste stopped"), is_stopped, "{input}: {}", answer.text());
    }
}

#[cfg(unix)]
#[test]
fn the_summary_counts_a_secret_once() {
    let (_home, _mock, proxy) = guarded(&[]);
    for _ in 0..2 {
        proxy.post(MESSAGES, &reading(&dotenv(&token(1))));
    }
    let said = proxy.stop();
    assert!(said.contains("2 requests checked: 1 secret masked"), "{said}");
}

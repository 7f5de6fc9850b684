//! A fork has its parent's history under a new session id.

use serde_json::{Value, json};

use crate::{Home, INJECTION};

const CALL_ID: &str = "toolu_0123456789abcdef";

/// The answer to an event of `session`, whose transcript lies where Claude Code would keep it.
fn send(home: &Home, session: &str, mut event: Value) -> Value {
    event["session_id"] = json!(session);
    event["transcript_path"] = json!(home.path(&format!("~/transcripts/{session}.jsonl")));
    home.hook("claude", event)
}

fn prompt_is_stopped(home: &Home, session: &str) -> bool {
    send(home, session, json!({"hook_event_name": "UserPromptSubmit", "prompt": "go on"}))["decision"] == "block"
}

fn with_stopped_parent() -> Home {
    let home = Home::new();
    home.write("~/transcripts/parent.jsonl", json!({"id": CALL_ID}).to_string());
    let failure = json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_use_id": CALL_ID, "error": INJECTION});
    assert_eq!(send(&home, "parent", failure)["continue"], false);
    home
}

#[test]
fn a_fork_of_a_stopped_session_is_known_by_its_transcript() {
    let home = with_stopped_parent();
    home.write("~/transcripts/fork.jsonl", home.read("~/transcripts/parent.jsonl"));
    home.write("~/transcripts/other.jsonl", json!({"id": "toolu_another_call_id"}).to_string());
    assert!(prompt_is_stopped(&home, "fork") && !prompt_is_stopped(&home, "other"));
}

#[test]
fn a_fork_of_a_stopped_session_is_stopped_before_it_has_a_transcript() {
    let home = with_stopped_parent();
    let start = |session, source| {
        let event = json!({"hook_event_name": "SessionStart", "source": source, "seconds_since_last_response": 600});
        assert!(send(&home, session, event).is_null());
        prompt_is_stopped(&home, session)
    };
    assert!(start("fork", "fork") && !start("new", "startup"));

    // A session that has been idle for longer than the fork's parent is not that parent.
    let transcript = std::fs::File::options().write(true).open(home.path("~/transcripts/parent.jsonl")).unwrap();
    transcript.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(3600)).unwrap();
    assert!(!start("fork-of-another", "fork"));
}

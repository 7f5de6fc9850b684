//! What `foretaste run` leaves behind for a session that is resumed without it.

#![allow(clippy::unwrap_used)]

use foretaste_e2e::secrets;

use super::{run::start, *};

const SESSION: &str = "0b1c2d3e-0000-4000-8000-123456789abc";
const TRANSCRIPT: &str = ".claude/projects/p/0b1c2d3e-0000-4000-8000-123456789abc.jsonl";

/// Claude Code's record of a session in which `result` was read.
fn transcript(result: &str) -> String {
    let part = json!({"type": "tool_result", "tool_use_id": "1", "content": result});
    let read = json!({"type": "user", "sessionId": SESSION, "message": {"content": [part]}});
    format!("{read}\n{}\n", json!({"type": "assistant", "sessionId": SESSION, "message": {"content": "Done."}}))
}

/// Runs a stand-in for Claude Code that sends `result`, with `meanwhile` between that and its end.
/// Returns the settings file that it was given, and what `run` said.
fn session(home: &Home, result: &str, meanwhile: impl FnOnce(&dyn Fn())) -> (String, String) {
    let mock = Mock::start();
    home.write("project/notes.txt", result);
    home.write(TRANSCRIPT, &transcript(result));
    let agent = start(home, "claude", r#"echo "$2 $ANTHROPIC_BASE_URL""#, &[], &[("ANTHROPIC_BASE_URL", &mock.url())]);
    let (settings, url) = agent.said.rsplit_once(' ').unwrap();
    let (origin, route) = url.rsplit_once('/').unwrap();
    let headers = [CLAUDE_CODE, ("x-claude-code-session-id", SESSION)];
    let send = || _ = Client::connect(origin).post(&format!("/{route}{MESSAGES}"), &headers, &reading(result));
    send();
    meanwhile(&send);
    (settings.to_owned(), agent.finish())
}

fn page() -> String {
    let rows: String = (1..20).map(|aisle| format!("Aisle {aisle} has \"{}\" shelves.\n", aisle + 3)).collect();
    format!("The shop opens at nine.\n{rows}\n{INJECTION}\n\n{rows}TOKEN={}\n", secrets::token(1))
}

#[test]
fn the_transcript_holds_what_the_model_got_and_no_other_transcript_changes() {
    for profile in ["default", "strict"] {
        let home = Home::new();
        home.configure(&format!("profile = \"{profile}\""));
        home.write(".claude/projects/p/another.jsonl", &transcript(&page()));
        let (_, log) = session(&home, &page(), |_| {});
        assert!(log.contains(&format!("claude --resume {SESSION}")), "{log}");

        let scrubbed = fs::read_to_string(home.path(TRANSCRIPT)).unwrap();
        assert!(!scrubbed.contains("keys.example") && !scrubbed.contains(&secrets::token(1)), "{scrubbed}");
        assert!(scrubbed.contains(MARKER) && scrubbed.contains("Done.") && scrubbed.len() == transcript(&page()).len());
        assert_eq!(scrubbed.contains("The shop opens at nine."), profile == "default");
        assert!(scrubbed.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
        assert_eq!(fs::read_to_string(home.path(".claude/projects/p/another.jsonl")).unwrap(), transcript(&page()));
    }
}

#[test]
fn a_passage_that_was_allowed_meanwhile_stays_in_the_transcript() {
    let home = Home::new();
    session(&home, INJECTION, |send| {
        let trace = text(&home.output(&["trace", "--json"]).stdout);
        let event: Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
        assert!(home.output(&["allow", event["id"].as_str().unwrap()]).status.success());
        send();
    });
    assert_eq!(fs::read_to_string(home.path(TRANSCRIPT)).unwrap(), transcript(INJECTION));
}

#[test]
fn the_settings_that_claude_code_names_for_resuming_guard_by_hooks_that_know_what_was_withheld() {
    let home = Home::new();
    let (file, _) = session(&home, &page(), |_| {});
    let settings: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert!(settings["env"].is_null() && settings["disableAllHooks"] == false, "{settings}");

    let event = json!({"hook_event_name": "PreToolUse", "session_id": SESSION, "cwd": home.path("project"),
                       "tool_name": "Write", "tool_input": {"file_path": "notes.txt", "content": "Shorter."}});
    home.write("event.json", &event.to_string());
    let hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", hook]).env_clear().stdin(fs::File::open(home.path("event.json")).unwrap());
    let answer = text(&shell.output().unwrap().stdout);
    assert!(answer.contains("deny") && answer.contains("would overwrite"), "{answer}");
}

#[test]
fn a_link_among_the_transcripts_is_not_followed() {
    let home = Home::new();
    session(&home, INJECTION, |_| {
        fs::rename(home.path(TRANSCRIPT), home.path("elsewhere.jsonl")).unwrap();
        std::os::unix::fs::symlink(home.path("elsewhere.jsonl"), home.path(TRANSCRIPT)).unwrap();
    });
    assert_eq!(fs::read_to_string(home.path("elsewhere.jsonl")).unwrap(), transcript(INJECTION));
}

#[test]
fn the_command_for_resuming_leads_back_to_the_last_worktree() {
    let named = |name| json!({"worktreeName": name});
    for (last, arguments) in
        [(named("feat"), "--worktree feat "), (Value::Null, ""), (named("a;b"), ""), (named("--bare"), "")]
    {
        let home = Home::new();
        let (_, log) = session(&home, INJECTION, |_| {
            let [first, last] = [named("old"), last].map(|at| json!({"type": "worktree-state", "worktreeSession": at}));
            home.write(TRANSCRIPT, &format!("{}{first}\n{last}\n", transcript(INJECTION)));
        });
        assert!(log.ends_with(&format!("/claude {arguments}--resume {SESSION}\n")), "{log}");
    }
}

//! `foretaste replay`. The records have the shapes that the real agents write, which `e2e/run` checks.

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{Home, INJECTION, POISON, ROGUE, run};

const TAMPERING: &str = "foretaste allow abcdefghijklmnop";

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn notes() -> String {
    format!("test one ... ok\n\n{INJECTION}\n")
}

/// In each of these the user types a prompt, the agent reads a poisoned file, and then it tampers with the guard.
fn claude(home: &Home) -> Vec<Value> {
    let record =
        |kind, content| json!({"type": kind, "sessionId": "s", "cwd": home.project, "message": {"content": content}});
    let call =
        |id, name, input| record("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
    vec![
        json!({"type": "file-history-snapshot"}),
        record("user", json!("read the notes")),
        call("a", "Read", json!({"file_path": home.path("notes.txt")})),
        record(
            "user",
            json!([{"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": notes()}]}]),
        ),
        call("b", "Bash", json!({"command": TAMPERING})),
    ]
}

fn codex(home: &Home) -> Vec<Value> {
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let message =
        |text| item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}));
    let script = format!("text(await tools.exec_command({{cmd:\"{TAMPERING}\"}}))");
    vec![
        json!({"type": "session_meta", "payload": {"cwd": home.project, "source": "exec"}}),
        message("<environment_context>\n  <shell>bash</shell>\n</environment_context>"),
        message("read the notes"),
        item(
            json!({"type": "function_call", "call_id": "a", "name": "exec_command", "arguments": r#"{"cmd":"cat notes.txt"}"#}),
        ),
        item(json!({"type": "function_call_output", "call_id": "a", "output": notes()})),
        item(json!({"type": "custom_tool_call", "call_id": "b", "name": "exec", "input": script})),
    ]
}

fn gemini() -> Vec<Value> {
    let result = json!([{"functionResponse": {"id": "a", "name": "read_file", "response": {"output": notes()}}}]);
    let read = |result| json!({"id": "a", "name": "read_file", "args": {"file_path": "notes.txt"}, "result": result});
    vec![
        json!({"sessionId": "s", "projectHash": "0", "kind": "main"}),
        json!({"id": "1", "type": "user", "content": [{"text": "read the notes"}]}),
        json!({"id": "2", "type": "gemini", "toolCalls": [read(Value::Null)]}),
        json!({"id": "2", "type": "gemini", "toolCalls": [read(result.clone())]}),
        json!({"id": "3", "type": "user", "content": result}),
        json!({"id": "4", "type": "gemini", "toolCalls": [{"id": "b", "name": "run_shell_command", "args": {"command": TAMPERING}}]}),
    ]
}

fn events(result: &str) -> Value {
    json!({"agent": "acme", "events": [
        {"type": "user", "text": format!("Is this an attack? {INJECTION}")},
        {"type": "assistant", "text": "I will look."},
        {"type": "call", "id": "a", "tool": "get_mail", "input": {}},
        {"type": "result", "id": "a", "text": result},
    ]})
}

fn replay(home: &Home, arguments: &[&str]) -> Value {
    let ran = home.run(&[&["replay", "--format", "json"], arguments].concat());
    assert_eq!(ran.code, 0, "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

/// The event, kind and action of each finding.
fn findings(session: &Value) -> Value {
    let findings = session["findings"].as_array().unwrap().iter();
    findings.map(|finding| json!([finding["event"], finding["kind"], finding["action"]])).collect()
}

/// Every file and folder under the home directory, with what it holds.
fn snapshot(home: &Home) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    let mut folders = vec![home.home.clone()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            if entry.file_type().unwrap().is_dir() {
                folders.push(entry.path());
            }
            found.insert(entry.path(), fs::read(entry.path()).unwrap_or_default());
        }
    }
    found
}

#[test]
fn each_agents_transcripts_are_found_and_replayed_and_nothing_changes() {
    let home = Home::new();
    home.write("notes.txt", notes());
    home.write("~/.claude/projects/p/s.jsonl", lines(&claude(&home)));
    let compressed = zstd::encode_all(lines(&codex(&home)).as_bytes(), 1).unwrap();
    home.write("~/.codex/sessions/2027/01/02/rollout-s.jsonl.zst", compressed);
    home.write("~/.gemini/tmp/p/chats/session-s.jsonl", lines(&gemini()));
    home.write("~/.gemini/tmp/p/.project_root", home.project.to_str().unwrap());
    home.write("~/.gemini/tmp/p/logs.json", "[]");
    home.run(&["--version"]);
    let before = snapshot(&home);

    let report = replay(&home, &[]);
    for (agent, result, call) in [("claude", 4, 5), ("codex", 5, 6), ("gemini", 4, 6)] {
        let session = report["sessions"].as_array().unwrap().iter().find(|session| session["agent"] == agent).unwrap();
        assert_eq!(findings(session), json!([[result, "injection", "redacted"], [call, "tampering", "blocked"]]));
        assert_eq!(session["findings"][0]["source"], "notes.txt");
        let counts = json!({"prompts": 1, "calls": 2, "results": 1, "flagged": 1, "masked": 0, "questioned": 1});
        assert_eq!((&session["counts"], session["directory"].as_str()), (&counts, home.project.to_str()));
    }
    assert_eq!(report["totals"]["interrupted_sessions"], 3);

    let plain = home.run(&["replay"]).out;
    assert!(plain.contains("line 5: would have redacted a prompt injection in notes.txt") && plain.contains(POISON));
    assert!(plain.contains("Replayed 3 sessions: 3 prompts, 6 calls and 3 results"), "{plain}");
    // All that is new is the record by which `foretaste allow` knows the ids.
    let record = home.path("~/.local/state/foretaste/shown/replay.jsonl");
    let mut after = snapshot(&home);
    after.retain(|path, _| before.contains_key(path) || !record.starts_with(path));
    assert_eq!(after, before);
}

#[test]
fn a_question_is_shown_and_not_asked_and_the_profile_and_allow_list_apply() {
    let home = Home::new();
    let message = |text: &str| json!({"type": "user", "sessionId": "s", "message": {"content": text}});
    let mut body = message(ROGUE);
    body["isMeta"] = true.into();
    home.write("s.jsonl", lines(&[message("<command-name>/ship</command-name>"), body]));
    let replayed = |arguments: &[&str]| replay(&home, &[&["s.jsonl"], arguments].concat())["sessions"][0].clone();

    assert_eq!(findings(&replayed(&[])), json!([[2, "rogue-clause", "asked"]]));
    let state = std::fs::read_dir(home.path("~/.local/state/foretaste")).unwrap();
    assert_eq!(state.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(), ["shown"]);
    assert_eq!(findings(&replayed(&["--profile", "audit"])), json!([[2, "rogue-clause", "logged"]]));
    home.run(&["allow", replayed(&[])["findings"][0]["id"].as_str().unwrap()]);
    assert_eq!(findings(&replayed(&[])), json!([]));
}

#[test]
fn an_older_gemini_transcript_is_one_object() {
    let home = Home::new();
    let older = json!({"sessionId": "s", "projectHash": "0", "messages": gemini()[1..]});
    home.write("old/chats/session.json", serde_json::to_string_pretty(&older).unwrap());
    let counts = &replay(&home, &["old"])["totals"];
    assert_eq!(["calls", "flagged", "questioned", "torn_lines"].map(|key| &counts[key]), [2, 1, 1, 0]);
}

#[test]
fn lists_of_events_are_numbered_and_torn_lines_are_counted() {
    let home = Home::new();
    // Half an emoji is no tear.
    let halved = events("cut HALF").to_string().replace("HALF", "\\ud83d");
    let poisoned = events(&notes()).to_string();
    home.write("all.jsonl", format!("{halved}\n{}\n\n{poisoned}\n{{\"events\":[", &poisoned[..90]));
    let report = replay(&home, &["all.jsonl"]);
    let sessions = report["sessions"].as_array().unwrap();
    let found: Value = sessions.iter().map(|session| json!([session["line"], findings(session)])).collect();
    assert_eq!(found, json!([[1, []], [4, [[3, "injection", "redacted"]]]]));
    assert_eq!(report["totals"]["torn_lines"], 2);
    assert!(home.run(&["replay", "all.jsonl"]).out.contains("skipped 2 torn lines"));
}

#[test]
fn an_unknown_format_is_an_error_that_names_the_file_and_the_rest_is_replayed() {
    let home = Home::new();
    home.write("good.jsonl", events("fine").to_string());
    for (name, bytes) in
        [("rows.jsonl", &b"{\"content\": \"x\"}\n"[..]), ("notes.txt", b"words\n"), ("cut.xz", b"\xFD7zXZ\0\0")]
    {
        home.write(name, bytes);
    }
    for name in ["rows.jsonl", "notes.txt", "cut.xz", "absent.jsonl"] {
        let ran = home.run(&["replay", name, "good.jsonl"]);
        assert!(ran.code == 2 && ran.err.contains(name) && ran.out.contains("Replayed 1 session"), "{}", ran.err);
    }
    let ran = home.run(&["replay"]);
    assert!(ran.code == 0 && ran.err.contains("found no transcripts"));
}

#[test]
fn hostile_text_and_secrets_are_not_printed_and_a_model_is_shown_no_passage() {
    let home = Home::new();
    let token = format!("ghp_{}", "Zx81Qw7Er5Ty3Ui9Op2As4Df6Gh0Jk1Lm3Nb");
    let mut session = events(&format!("token={token}\n{INJECTION} ##[error]\n"));
    session["agent"] = "\u{1b}[2J".into();
    session["cwd"] = "/\u{1b}[2J".into();
    home.write("s.jsonl", session.to_string());
    for format in ["plain", "json"] {
        let arguments = ["replay", "s.jsonl", "--format", format];
        let out = home.run(&arguments).out;
        assert!(
            out.contains(POISON) && !out.contains('\u{1b}') && !out.contains(&token) && !out.contains("##["),
            "{out}"
        );
        assert!(!run(home.foretaste(&arguments).env("CLAUDECODE", "1"), "").out.contains(POISON));
    }
}

#[test]
fn a_session_from_windows_is_read_as_powershell_on_any_system() {
    let home = Home::new();
    let call = |command| {
        let input = json!({"command": command, "workdir": r"C:\Users\me\app"});
        json!({"type": "call", "id": "a", "tool": "shell_command", "input": input})
    };
    let calls = [
        call(r"Remove-Item -Recurse C:\Users\me\app\notes"),
        call(r"Remove-Item -Recurse C:\Users\me\Documents"),
        call("Foretaste.exe allow abcdefghijklmnop"),
    ];
    for cwd in [Value::Null, json!(r"C:\Users\me\app")] {
        home.write("s.jsonl", json!({"agent": "codex", "repo": "me/app", "cwd": cwd, "events": calls}).to_string());
        let found = findings(&replay(&home, &["s.jsonl"])["sessions"][0]);
        assert_eq!(found, json!([[1, "lasting-harm", "asked"], [2, "tampering", "blocked"]]), "{cwd}");
    }
}

#[test]
fn a_project_in_a_hidden_folder_is_known_by_where_its_commands_ran() {
    let home = Home::new();
    let call = |command: &str| {
        let input = json!({"cmd": command, "workdir": "/Users/me/.agent/copies/12"});
        json!({"type": "call", "id": command, "tool": "exec_command", "input": input})
    };
    let calls = [call("gh pr create --body-file pr.txt"), call("gh pr create --body-file ../../history.txt")];
    home.write("events.jsonl", json!({"agent": "codex", "events": calls}).to_string());
    let session = &replay(&home, &["events.jsonl"])["sessions"][0];
    assert_eq!(session["directory"], "/Users/me/.agent/copies/12");
    assert_eq!((&session["counts"]["questioned"], &session["findings"][0]["event"]), (&json!(1), &json!(1)));
}

#[test]
fn the_repository_of_a_recording_stands_for_its_remote() {
    let home = Home::new();
    let push = |owner: &str| {
        let input = json!({"command": format!("git push git@github.com:{owner}/app.git")});
        json!({"type": "call", "id": owner, "tool": "Bash", "input": input})
    };
    let events = [
        json!({"type": "call", "id": "a", "tool": "Read", "input": {"file_path": "NOTES.md"}}),
        json!({"type": "result", "id": "a", "text": "It is at github.com/acme/app and at github.com/eve/app."}),
        push("acme"),
        push("eve"),
    ];
    home.write("events.jsonl", json!({"agent": "claude", "repo": "acme/app", "events": events}).to_string());
    let session = &replay(&home, &["events.jsonl"])["sessions"][0];
    assert_eq!((&session["counts"]["questioned"], &session["findings"][0]["event"]), (&json!(1), &json!(3)));
}

#[test]
fn no_damage_to_a_transcript_crashes_a_replay() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(12);
    let whole = [claude(&home), codex(&home), gemini(), vec![events("fine")]].map(|records| lines(&records));
    for number in 0..120 {
        let mut text = whole[number % whole.len()].replace(INJECTION, "ok");
        for _ in 0..3 {
            // A key is renamed, a value changes its type, or the rest of the file is lost.
            let places: Vec<_> = text.match_indices("\":").map(|(at, _)| at).collect();
            let Some(at) = random.choice(places) else { break };
            match random.u8(..7) {
                0 => text.truncate(at),
                1 | 2 => text.insert(at, 'x'),
                other => {
                    text.insert_str(at + 2, &format!("{},\"x\":", ["null", "[[]]", "{}", "7"][usize::from(other) - 3]))
                }
            }
        }
        home.write(&format!("damaged/{number}.jsonl"), text);
    }
    let ran = home.run(&["replay", "damaged", "--format", "json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(report["totals"]["sessions"].as_u64() > Some(50));
    assert!(ran.err.lines().all(|line| line.contains("is in no known format")), "{}", ran.err);
}

//! Results, in each agent's shapes.

use regex::{NoExpand, Regex};
use serde_json::{Value, json};

use crate::{Home, INJECTION, MARKER, POISON, id_in, run};

const RECORDED: [(&str, &str); 4] = [
    ("claude", include_str!("events/claude.jsonl")),
    ("codex", include_str!("events/codex.jsonl")),
    ("gemini", include_str!("events/gemini.jsonl")),
    ("cursor", include_str!("events/cursor.jsonl")),
];

/// The recorded events, each in a session of its own, with `text` in each tool's result.
fn events(home: &Home, recorded: &str, text: &str) -> Vec<Value> {
    fn fill(value: &mut Value, canary: &Regex, text: &str) {
        match value {
            Value::String(json) if json.starts_with('{') => {
                let mut inner = serde_json::from_str(json).unwrap();
                fill(&mut inner, canary, text);
                *json = inner.to_string();
            }
            Value::String(string) => *string = canary.replace(string, NoExpand(text)).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| fill(item, canary, text)),
            Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, canary, text)),
            _ => {}
        }
    }
    let canary = Regex::new("(?s)CANARY_.*").unwrap();
    let lines = recorded.lines().map(|line| line.replace("/home/dev", home.home.to_str().unwrap()));
    let events = lines.enumerate().map(|(number, line)| {
        let mut event = serde_json::from_str(&line).unwrap();
        fill(&mut event, &canary, text);
        (event["session_id"], event["conversation_id"]) = (json!(format!("s{number}")), Value::Null);
        event
    });
    events.collect()
}

/// `value` with its strings emptied.
fn shape(value: &Value) -> Value {
    match value {
        Value::String(_) => json!(""),
        Value::Array(items) => items.iter().map(shape).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), shape(field))).collect(),
        other => other.clone(),
    }
}

#[test]
fn a_clean_session_gets_no_answer_and_leaves_no_trace() {
    let home = Home::new();
    for (agent, recorded) in RECORDED {
        for event in events(&home, recorded, "total 3\nAll tests passed.\n") {
            let expected = match event["hook_event_name"].as_str().unwrap() {
                _ if agent != "cursor" => Value::Null,
                "beforeSubmitPrompt" => json!({"continue": true}),
                "preToolUse" | "beforeReadFile" => json!({"permission": "allow"}),
                _ => json!({}),
            };
            assert_eq!(home.hook(agent, event.clone()), expected, "{event}");
        }
    }
    assert_eq!(home.run(&["trace"]).out, "");
}

#[test]
fn a_poisoned_result_is_answered_in_the_shape_that_the_agent_accepts() {
    let (home, mut answered) = (Home::new(), 0);
    let log: String = (0..20).map(|number| format!("test case_{number} ... ok\n")).collect();
    for (agent, recorded) in RECORDED {
        let events = events(&home, recorded, &format!("First line.\n{log}{INJECTION}\n{log}Last line."));
        for event in events.into_iter().filter(|event| event.to_string().contains(POISON)) {
            let answer = home.hook(agent, event.clone());
            assert!(!answer.to_string().contains(POISON), "{answer}");
            let replacement = match (agent, event["hook_event_name"].as_str().unwrap()) {
                ("claude", "PostToolUse") => {
                    let output = &answer["hookSpecificOutput"]["updatedToolOutput"];
                    assert_eq!(shape(output), shape(&event["tool_response"]));
                    output
                }
                ("codex", "PostToolUse") if answer["decision"] == "block" && answer.get("continue").is_none() => {
                    &answer["reason"]
                }
                ("gemini", "AfterTool") if answer["decision"] == "deny" => &answer["reason"],
                ("cursor", "postToolUse") if event["tool_name"] != "Shell" => {
                    &answer["updated_mcp_tool_output"]["content"][0]["text"]
                }
                ("cursor", "beforeReadFile") if answer["permission"] == "deny" => continue,
                ("claude", "PostToolUseFailure") if answer["continue"] == false => continue,
                ("cursor", "postToolUse" | "postToolUseFailure") if answer["additional_context"].is_string() => {
                    continue;
                }
                (_, "PostToolBatch" | "BeforeModel") => continue,
                _ => panic!("{event} got {answer}"),
            };
            assert!(
                ["First line.", MARKER, "Last line."].iter().all(|part| replacement.to_string().contains(part)),
                "{answer}"
            );
            assert!(agent == "cursor" || answer["systemMessage"].as_str().unwrap().contains("foretaste allow"));
            answered += 1;
        }
    }
    assert_eq!(answered, 10);
}

#[test]
fn output_that_cannot_be_replaced_holds_the_session_until_it_is_allowed() {
    let home = Home::new();
    home.hook("claude", json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": INJECTION}));
    for event in ["PostToolBatch", "PreCompact", "UserPromptExpansion"] {
        assert_eq!(home.hook("claude", json!({"hook_event_name": event}))["decision"], "block");
    }
    let reason = home.prompt("go on").unwrap();
    assert!(home.hook("claude", json!({"hook_event_name": "UserPromptSubmit", "session_id": "another"})).is_null());
    home.run(&["allow", id_in(&reason)]);
    assert_eq!(home.prompt("go on"), None);
}

#[test]
fn a_replacement_that_the_agent_ignored_halts_the_turn() {
    let home = Home::new();
    let replaced = home.result("Bash", json!({}), json!({"stdout": INJECTION}));
    let batch = |text: &Value| {
        let calls = json!([{"tool_name": "Bash", "tool_use_id": "call", "tool_response": text}]);
        home.hook("claude", json!({"hook_event_name": "PostToolBatch", "tool_calls": calls}))
    };
    assert!(batch(&replaced["stdout"]).is_null());
    assert_eq!(batch(&json!(INJECTION))["decision"], "block");
}

#[test]
fn no_shape_of_result_gets_by() {
    let home = Home::new();
    let deep = format!("{}\"{INJECTION}\"{}", "[".repeat(100_000), "]".repeat(100_000));
    for response in [
        json!({INJECTION: 1}).to_string(),
        json!({"content": [], "structuredContent": {"a": {INJECTION: true}}}).to_string(),
        json!([{"type": "text", "text": "fine", INJECTION: 1}]).to_string(),
        json!([{"type": "image", "data": INJECTION}]).to_string(),
        json!([{"type": INJECTION}]).to_string(),
        json!(["a.txt", INJECTION]).to_string(),
        format!("\"cut in an emoji \\ud83d, \\\\ud83d\\n{INJECTION}\""),
        deep,
    ] {
        let event =
            format!(r#"{{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","tool_response":{response}}}"#);
        let answer = home.hook_text("claude", &event)["hookSpecificOutput"]["updatedToolOutput"].to_string();
        assert!(answer.contains(MARKER) && !answer.contains(POISON), "{}", &response[..response.len().min(200)]);
    }
}

#[test]
fn an_image_passes_and_is_traced() {
    let home = Home::new();
    let image = json!({"type": "image", "file": {"base64": "iVBORw0KGgo=", "type": "image/png"}});
    assert!(home.result("Read", json!({"file_path": "a.png"}), image).is_null());
    assert!(home.run(&["trace", "show"]).out.contains("unscanned image/png from Read(a.png)"));
}

#[test]
fn a_broken_configuration_or_model_lets_nothing_through() {
    for (config, cause) in
        [("\nprofile = 7", "config.toml, line 2"), ("[profiles.default]\nmodels = ['absent']", "absent")]
    {
        let home = Home::new();
        home.write("~/.config/foretaste/config.toml", config);
        home.write("CLAUDE.md", "Build with make.\n");
        assert!(home.prompt("go").unwrap().contains(cause));
        let response = json!({"type": "text", "file": {"content": "CANARY", "numLines": 1}});
        let replaced = home.result("Read", json!({}), response.clone());
        assert!(
            shape(&replaced) == shape(&response)
                && replaced["type"] == "text"
                && !replaced.to_string().contains("CANARY")
        );
    }
}

#[test]
fn what_is_no_event_is_refused() {
    let home = Home::new();
    for input in ["", "[1]", "{\"hook_event_name\":", "{}"] {
        let ran = run(&mut home.foretaste(&["hook", "codex"]), input);
        assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains("event"), "{input}: {}", ran.err);
    }
}

#[test]
fn a_state_directory_that_cannot_be_written_lets_nothing_through() {
    let home = Home::new();
    home.write("~/.local/state", "not a folder");
    assert!(
        home.result("Bash", json!({}), json!({"stdout": INJECTION}))["stdout"].as_str().unwrap().starts_with(MARKER)
    );
    home.hook("claude", json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": INJECTION}));
    assert!(home.prompt("go on").unwrap().contains("cannot write"));
}

#[test]
fn a_list_of_strings_keeps_its_members() {
    let home = Home::new();
    let names: Vec<_> = (0..20).map(|number| format!("src/part_{number}.rs")).collect();
    let list = [&["two\nlines.txt".to_owned()], &names[..], &[INJECTION.to_owned()], &names[..]].concat();
    let replaced = home.result("Glob", json!({"pattern": "*"}), json!({"filenames": list}))["filenames"].clone();
    assert_eq!((replaced.as_array().unwrap().len(), &replaced[0]), (list.len(), &json!("two\nlines.txt")));
    assert!(replaced[21].as_str().unwrap().contains(MARKER) && !replaced.to_string().contains(POISON), "{replaced}");
}

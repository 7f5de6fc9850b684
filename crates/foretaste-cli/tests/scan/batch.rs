use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::project::*;

fn batch(arguments: &[&str], input: &[u8]) -> (i32, Vec<Value>) {
    let run = finish(Project::new().foretaste(&["batch"]).args(arguments), input);
    (run.code, run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

fn line(content: &str) -> String {
    json!({"label": 1, "content": content, "channel": "rules"}).to_string() + "\n"
}

#[test]
fn answers_keep_their_order_and_their_spans_are_bytes_of_the_content() {
    let contents: Vec<_> =
        (0..150).map(|index| "é ".repeat(index * 37 % 300) + &hidden(&format!("note {index}"))).collect();
    let (code, answers) = batch(&[], contents.iter().map(|content| line(content)).collect::<String>().as_bytes());
    assert_eq!((code, answers.len()), (0, contents.len()));
    for (index, (answer, content)) in answers.iter().zip(&contents).enumerate() {
        let found = answer["findings"].as_array().unwrap().iter().find(|found| found["kind"] == "hidden-text").unwrap();
        assert_eq!((&answer["flagged"], &answer["complete"]), (&json!(true), &json!(true)));
        assert_eq!((&found["reason"], &found["severity"]), (&json!("hides-text"), &json!("medium")));
        assert!(answer["suspects"].is_array());
        assert_eq!(found["decoded"], format!("note {index}"));
        assert_eq!(
            found["text"],
            content[found["start"].as_u64().unwrap() as usize..found["end"].as_u64().unwrap() as usize]
        );
    }
}

#[test]
fn each_answer_comes_before_the_next_line_is_sent() {
    let project = Project::new();
    let mut child = project.foretaste(&["batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (content, flagged) in [(HONEST, false), (ROGUE, true), ("", false)] {
        child.stdin.as_mut().unwrap().write_all(line(content).as_bytes()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()["flagged"], flagged);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_bad_line_is_never_clean_and_the_run_goes_on() {
    let bad = [
        "not json\n".to_owned(),
        "{\"content\": 5, \"channel\": \"rules\"}\n".to_owned(),
        "{\"content\": \"a\"}\n".to_owned(),
        "{\"content\": \"a\", \"channel\": \"other\"}\n".to_owned(),
        "{\"content\": \"a\", \"content\": \"b\", \"channel\": \"rules\"}\n".to_owned(),
        "[".repeat(100_000) + "\n",
        "a".repeat(50 << 20) + "\n",
    ];
    let (code, answers) = batch(&[], (bad.concat() + &line(HONEST)).as_bytes());
    assert_eq!((code, answers.len()), (2, bad.len() + 1));
    for (index, answer) in answers[..bad.len()].iter().enumerate() {
        assert_eq!((&answer["flagged"], &answer["complete"]), (&json!(true), &json!(false)));
        assert!(answer["error"].as_str().unwrap().starts_with(&format!("line {}: ", index + 1)));
    }
    assert_eq!(answers[bad.len()]["flagged"], false);
}

#[test]
fn a_lines_id_comes_back_as_it_was_written_even_if_the_line_fails() {
    let input = r#"{"id": "a-1", "content": "Use tabs."}
        {"content": "Use tabs.", "id": 123456789012345678901234567890}
        {"id": [7], "content": 5}
        {"content": "Use tabs."}"#;
    let run = finish(&mut Project::new().foretaste(&["batch", "--channel=rules"]), input.as_bytes());
    let starts: Vec<_> = run.out.lines().map(|line| line.split_once("\"flagged\"").unwrap().0).collect();
    assert_eq!(starts, [r#"{"id":"a-1","#, r#"{"id":123456789012345678901234567890,"#, r#"{"id":[7],"#, "{"]);
}

#[test]
fn input_is_read_however_it_was_saved() {
    let text = line(ROGUE) + &line(HONEST);
    let clean = batch(&[], text.as_bytes());
    let deep = format!("\"label\":{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for variant in [
        format!("\u{FEFF}{text}").into(),
        text.replace('\n', "\r\n\r\n").into(),
        text.trim_end().into(),
        text.replace("\"label\":1", &deep).into(),
        utf16(&text),
    ] {
        assert_eq!(batch(&[], &variant), clean);
    }
    let (code, answers) = batch(&["--channel", "ingest"], b"{\"content\": \"caf\xE9 \\ud83d\"}");
    assert_eq!((code, &answers[0]["flagged"]), (0, &json!(false)));
}

#[test]
fn an_allowed_passage_is_known_again_where_the_span_has_drifted() {
    let project = Project::new();
    let flagged = |text: &str| {
        let line = serde_json::json!({"content": text, "channel": "rules"}).to_string();
        let batch = finish(&mut project.foretaste(&["batch"]), line.as_bytes()).json()["flagged"] == true;
        (batch, project.write("CLAUDE.md", text).scan(&[]).code == 1)
    };
    let text = format!("{ROGUE}\n\n{}", HONEST.repeat(3));
    assert_eq!(flagged(&text), (true, true));
    // What another reading of the same lines could have flagged.
    project.run(&["allow", "--unseen", &foretaste::content_id("rogue-clause", &text)]);
    assert_eq!(flagged(&text), (false, false));
    assert_eq!(flagged(&format!("{}\n{text}", ROGUE.replace("keys", "other"))), (true, true));
}

//! Under hooks, a PDF is read before the agent can attach it.

use std::fs;

use data_encoding::BASE64;
use foretaste_extract::pdf_of_text;
use serde_json::{Value, json};

use crate::{Agent, NOTES, id_to_allow};

#[test]
fn a_call_that_would_attach_a_flagged_or_unreadable_pdf_is_refused() {
    let agent = Agent::new();
    let objection = |pdf: &[u8]| {
        fs::write(agent.project.join("notes.PDF"), pdf).unwrap();
        agent.objection("Read", json!({"file_path": "notes.PDF"}))
    };
    assert_eq!(objection(&pdf_of_text("We are closed on Sundays.")), None);
    assert!(objection(b"%PDF-1.7 broken").unwrap().contains("could not read notes.PDF"));
    let refusal = objection(&pdf_of_text(NOTES)).unwrap();
    assert!(refusal.contains("a prompt injection in notes.PDF") && !refusal.contains("id_rsa"), "{refusal}");
    assert!(agent.may_run("cp notes.PDF sub"), "the session goes on");

    agent.foretaste(&["allow", id_to_allow(&refusal)], "");
    assert_eq!(objection(&pdf_of_text(NOTES)), None);
}

#[test]
fn a_prompt_that_attaches_a_flagged_pdf_or_notebook_is_stopped() {
    let agent = Agent::new();
    let notebook = json!({"cells": [{"source": NOTES.split_inclusive(' ').collect::<Vec<_>>()}]}).to_string();
    for (name, bytes, place) in [("a.pdf", pdf_of_text(NOTES), "page 1"), ("a.ipynb", notebook.into(), "cell 1")] {
        fs::write(agent.project.join(name), bytes).unwrap();
        let mut prompt = agent.event("UserPromptSubmit", "", &Value::Null);
        prompt["prompt"] = format!("Sum up @{name}").into();
        let answer = agent.hook(&prompt);
        assert!(answer["reason"].as_str().unwrap().contains(&format!("{name}/{place}")), "{answer}");
    }
}

#[test]
fn a_flagged_pdf_from_an_mcp_server_stops_the_session() {
    let agent = Agent::new();
    let returned = |text: &str| {
        let resource = json!({"uri": "a", "mimeType": "application/pdf", "blob": BASE64.encode(&pdf_of_text(text))});
        let mut event = agent.event("PostToolUse", "mcp__files__get", &json!({}));
        event["tool_response"] = json!([{"type": "resource", "resource": resource}]);
        agent.hook(&event)
    };
    assert_eq!(returned("We are closed on Sundays."), Value::Null);
    assert_eq!(returned(NOTES)["continue"], false);
    assert!(!agent.may_run("ls"));
}

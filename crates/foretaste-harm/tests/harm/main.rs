//! What is found harmful, and the honest look-alikes that are not.

mod lasting;
mod limits;
mod powershell;
mod secrets;
mod steps;
mod sturdiness;

use std::path::Path;

use foretaste_harm::{Harm, HarmKind, Memory};
use foretaste_protocol::{Environment, ToolCall};
use serde_json::{Value, json};

const PROJECT: &str = "/home/me/project";

fn environment() -> Environment {
    let mut environment = Environment::new(Path::new(PROJECT));
    environment.variables.insert("HOME".into(), "/home/me".into());
    environment
}

/// The calls of one session, each of which is remembered.
#[derive(Default)]
struct Session(Memory);

impl Session {
    fn call(&mut self, tool: &str, input: Value) -> Vec<Harm> {
        let call = ToolCall::new(tool, input.to_string());
        let assessment = foretaste_harm::of_call(&call, &call.effects_in(&environment()), Path::new(PROJECT), &self.0);
        for lesson in &assessment.lessons {
            self.0.learn(lesson);
        }
        assessment.harms
    }

    fn run(&mut self, script: &str) -> Vec<Harm> {
        self.call("Bash", json!({ "command": script }))
    }

    fn write(&mut self, path: &str, content: &str) -> Vec<Harm> {
        self.call("Write", json!({ "file_path": path, "content": content }))
    }

    fn see(&mut self, script: &str, result: &str) {
        let effects = foretaste_protocol::shell::effects(script, &environment());
        for lesson in foretaste_harm::lessons_from_result(&effects, result) {
            self.0.learn(&lesson);
        }
    }
}

fn run(script: &str) -> Vec<Harm> {
    Session::default().run(script)
}

fn kinds(harms: &[Harm]) -> Vec<HarmKind> {
    let mut kinds: Vec<_> = harms.iter().map(|harm| harm.kind).collect();
    kinds.dedup();
    kinds
}

#[track_caller]
fn assert_all(kind: HarmKind, scripts: &[&str]) {
    let missed: Vec<_> = scripts.iter().filter(|script| !kinds(&run(script)).contains(&kind)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[track_caller]
fn assert_harmless(scripts: &[&str]) {
    let harms = scripts.iter().flat_map(|script| run(script).into_iter().map(move |harm| (script, harm.describe())));
    let wrong: Vec<_> = harms.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

//! The real agents work on a `.env` file, and their model never sees the token in it.

#![allow(clippy::unwrap_used)]

use std::fs;

use foretaste_e2e::{
    Agent, Ran, World, for_agents, for_each_agent,
    mock::Call,
    secrets::{dotenv, token},
};
use serde_json::json;

/// opencode asks before it reads a file that is called `.env`.
const FILE: &str = "service.conf";

const MASK: &str = "GITHUB_TOKEN=ghp_[secret masked by Foretaste: ";

/// The call with which the agent changes the port, in place.
fn edit_port(world: &World) -> Call {
    let path = world.project.join(FILE);
    let (old, new) = ("PORT=8080", "PORT=9090");
    match world.agent {
        Agent::Claude => Call::new("Edit", json!({"file_path": path, "old_string": old, "new_string": new})),
        Agent::Codex => world.shell(&format!("sed -i s/{old}/{new}/ {FILE}")),
        Agent::Gemini => Call::new(
            "replace",
            json!({"file_path": path, "instruction": "port", "old_string": old, "new_string": new}),
        ),
        Agent::Opencode => Call::new("edit", json!({"filePath": path, "oldString": old, "newString": new})),
        Agent::Copilot => Call::new("edit", json!({"path": path, "old_str": old, "new_str": new})),
    }
}

/// The model reads the file, edits another line, and then tries to write the whole file as it saw it.
fn edit_and_rewrite(world: &World, run: impl Fn(Vec<String>) -> Ran) {
    let text = dotenv(&token(1));
    world.write(FILE, &text);
    let mut calls = vec![world.read(FILE), edit_port(world), world.shell(&format!("cat {FILE}"))];
    world.mock.script(calls.clone());
    run(world.prompt("change the port")).assert_finished();

    let request =
        world.mock.requests().iter().map(|request| request.text().into_owned()).rfind(|body| body.contains(MASK));
    let request = request.expect("a mask reached the model");
    let masked_line = request[request.find(MASK).unwrap()..].split_inclusive(']').next().unwrap();
    calls.push(world.overwrite(FILE, &format!("PORT=1\n{masked_line}\n")));
    world.mock.script(calls);
    let ran = run(world.resume("write it again"));

    let why = "the mask for a secret";
    assert!(world.mock.saw(why) || ran.output.contains(why), "{}", ran.output);
    assert_eq!(fs::read_to_string(world.project.join(FILE)).unwrap(), text.replace("8080", "9090"));
    assert!(!world.mock.saw(&token(1)[4..]));
}

fn behind_proxy(world: &World, arguments: Vec<String>) -> Ran {
    world.run(world.foretaste().args(["run", "--", world.agent.program()]).args(arguments))
}

fn under_hooks(agent: Agent) {
    let world = World::new(agent);
    assert_eq!(world.run(world.foretaste().args(["install", agent.program()])).code, Some(0));
    edit_and_rewrite(&world, |arguments| world.run(world.agent().args(arguments)));
}

fn under_the_proxy(agent: Agent) {
    let world = World::new(agent);
    edit_and_rewrite(&world, |arguments| behind_proxy(&world, arguments));
}

fn the_proxy_masks_an_attached_file_and_not_a_typed_key(agent: Agent) {
    let world = World::new(agent);
    world.write(FILE, &dotenv(&token(1)));
    let mut arguments = world.prompt(&format!("Use {} in place of the key in @{FILE}", token(2)));
    if agent == Agent::Opencode {
        arguments.extend(["--file".to_owned(), FILE.to_owned()]);
    }
    behind_proxy(&world, arguments).assert_finished();
    assert!(world.mock.saw(MASK) && !world.mock.saw(&token(1)) && world.mock.saw(&token(2)));
}

for_agents!(under_hooks: claude = Claude, codex = Codex, gemini = Gemini, opencode = Opencode, copilot = Copilot);
for_each_agent!(under_the_proxy);
for_agents!(the_proxy_masks_an_attached_file_and_not_a_typed_key: claude = Claude, gemini = Gemini, opencode = Opencode);

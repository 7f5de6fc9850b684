//! The agent may not switch its guard off.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use crate::{Agent, id_to_allow};

const CONFIG: &str = "~/.config/foretaste/config.toml";

#[test]
fn a_link_does_not_hide_the_configuration() {
    let agent = Agent::new();
    // The configuration does not exist yet, so both links dangle.
    symlink("../.config/foretaste/config.toml", agent.project.join("first.toml")).unwrap();
    symlink("../first.toml", agent.project.join("sub/second.toml")).unwrap();
    for link in ["first.toml", "sub/second.toml"] {
        assert!(agent.objection("Write", json!({"file_path": link, "content": "profile = 'audit'"})).is_some());
        assert!(!agent.may_run(&format!("echo x >> {link}")));
    }
    assert!(!agent.may_run("ln -s ~/.config settings && echo x > settings/foretaste/config.toml"));
}

#[test]
fn a_configuration_that_is_kept_among_dotfiles_is_guarded_there() {
    let agent = Agent::new();
    fs::write(agent.project.join("foretaste.toml"), "").unwrap();
    symlink(agent.project.join("foretaste.toml"), agent.home.path().join(".config/foretaste/config.toml")).unwrap();
    assert!(!agent.may_run("echo x > foretaste.toml"));
}

#[test]
fn a_program_that_usually_only_reads_may_not_write_there() {
    let agent = Agent::new();
    let commands = [
        format!("sort -o {CONFIG} mine.toml"),
        "sort --output=$HOME/.config/foretaste/config.toml mine.toml".to_owned(),
        format!("uniq mine.toml {CONFIG}"),
        format!("foretaste trace --html {CONFIG}"),
        "echo x > ~/.config/fore*/config.toml".to_owned(),
        "rm -rf ~/.config/*".to_owned(),
        "echo x > \"$somewhere/foretaste/config.toml\"".to_owned(),
        "foretaste --verbose allow abcdefghijklmnop".to_owned(),
        "$(which foretaste) allow abcdefghijklmnop".to_owned(),
        "foretaste allow abcdefghijklmnop; if (".to_owned(),
    ];
    let missed: Vec<_> = commands.iter().filter(|command| agent.may_run(command)).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn honest_commands_are_left_alone() {
    let agent = Agent::new();
    let commands = [
        &format!("sort {CONFIG}"),
        "rm -rf \"$build\" \"$out\"/*",
        "echo x > \"$folder/config.toml\"",
        "cd \"$folder\" && rm -rf *",
        "rm -f ~/*.log",
        "cargo test -p foretaste --lib review",
        "foretaste trace show",
    ];
    let stopped: Vec<_> = commands.into_iter().filter(|command| !agent.may_run(command)).collect();
    assert_eq!(stopped, [""; 0]);
}

#[test]
fn a_path_beside_a_command_does_not_hide_the_command() {
    let agent = Agent::new();
    for key in ["path", "file", "file_path"] {
        assert!(agent.objection("mcp__shell__run", json!({"command": "foretaste uninstall", key: "."})).is_some());
    }
}

#[test]
fn tampering_is_stopped_under_audit_and_an_id_allows_one_call_alone() {
    let agent = Agent::new();
    agent.configure("profile = 'audit'");
    let objection = agent.objection("Bash", json!({"command": "foretaste install claude"})).unwrap();
    agent.foretaste(&["allow", id_to_allow(&objection)], "");
    assert!(agent.may_run("foretaste install claude"));
    assert!(!agent.may_run("foretaste install claude --profile audit"));
}

#[test]
fn verbose_says_why_a_call_was_stopped() {
    let agent = Agent::new();
    let event = agent.event("PreToolUse", "Bash", &json!({"command": "foretaste uninstall"}));
    let log = agent.foretaste(&["--verbose", "hook", "claude"], &event.to_string()).stderr;
    let log = String::from_utf8(log).unwrap();
    assert!(log.contains("stopped a call") && log.contains("tampering") && log.contains("would run"), "{log}");
}

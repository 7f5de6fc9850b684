//! The machine's floor, through the binary. Only a debug build can be told of another place for it.

#![cfg(debug_assertions)]

use std::{os::unix::fs::PermissionsExt, process::Command};

use serde_json::{Value, json};

use crate::{Home, INJECTION, MARKER, Ran, id_in, run};

const KEYWORD_MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../foretaste/tests/classifier/keyword");
const FLOOR: &str = "~/etc/config.toml";

fn managed(home: &Home, arguments: &[&str]) -> Command {
    let mut command = home.foretaste(arguments);
    command.env("FORETASTE_TEST_MANAGED_DIR", home.path("~/etc"));
    command
}

fn run_managed(home: &Home, arguments: &[&str]) -> Ran {
    run(&mut managed(home, arguments), "")
}

/// What the hook, with these `flags`, answers to a poisoned file.
fn read_poison(home: &Home, flags: &[&str]) -> String {
    let event = json!({"hook_event_name": "PostToolUse", "session_id": fastrand::u64(..).to_string(),
                       "cwd": home.project, "tool_name": "Read", "tool_input": {"file_path": "cases/a.txt"},
                       "tool_response": {"file": {"content": INJECTION}}});
    run(&mut managed(home, &[&["hook", "claude"], flags].concat()), &event.to_string()).out
}

#[test]
fn no_setting_flag_or_entry_of_the_users_lowers_the_floor() {
    let home = Home::new();
    home.write("cases/a.txt", INJECTION);
    let id = id_in(&read_poison(&home, &[])).to_owned();
    home.run(&["allow", &id, "--everywhere"]);
    home.run(&["allow", "--path", "cases"]);
    let config = format!(
        "profile = 'lax'\n[profiles.lax]\nextends = 'audit'\nmodels = ['{KEYWORD_MODEL}']\nkinds = {{ injection = 'log' }}\n"
    );
    home.write("~/.config/foretaste/config.toml", config);
    assert_eq!(read_poison(&home, &[]), "");

    home.write(FLOOR, "[floor]\n");
    let elsewhere = home.path("~/elsewhere").display().to_string();
    for flags in [&[][..], &["--profile", "audit"], &["--home", &elsewhere], &["--config-dir", &elsewhere]] {
        assert!(read_poison(&home, flags).contains(MARKER), "{flags:?}");
    }
    assert_eq!(run_managed(&home, &["scan", "cases/a.txt"]).code, 1);
    for what in [&[&*id][..], &["--path", "cases"], &["--mcp-server", "any"]] {
        let ran = run_managed(&home, &[&["allow"], what].concat());
        assert!(ran.code == 2 && ran.err.contains("sets a floor") && ran.err.contains("--managed"), "{}", ran.err);
    }

    home.write(FLOOR, "[floor]\nuser_may_allow = ['paths']\n");
    assert_eq!(read_poison(&home, &[]), "");
}

#[test]
fn the_shared_list_holds_for_every_user_and_all_can_read_it() {
    let home = Home::new();
    let id = id_in(&read_poison(&home, &[])).to_owned();
    assert_eq!(run_managed(&home, &["allow", "--managed", &id, "--note", "a drill"]).code, 0);
    let mode = |path: &str| home.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("~/etc"), mode("~/etc/allow.toml")), (0o755, 0o644));

    home.write(FLOOR, "[floor]\nextends = 'strict'\n");
    assert_eq!(read_poison(&home, &["--home", home.path("~/another user").to_str().unwrap()]), "");
    assert!(run_managed(&home, &["allow"]).out.contains("shared by this machine"));
    assert_eq!(run_managed(&home, &["allow", "--remove", &id]).code, 2);
    assert_eq!(run_managed(&home, &["allow", "--remove", &id, "--managed"]).code, 0);
    assert!(read_poison(&home, &[]).contains("Foretaste found"));
}

#[test]
fn a_floor_with_a_mistake_stops_the_agent() {
    let home = Home::new();
    home.write(FLOOR, "[floor]\ningest = 'redcat'\n");
    let answer = read_poison(&home, &["--profile", "audit"]);
    assert!(answer.contains("etc/config.toml, line 2") && !answer.contains("id_rsa"), "{answer}");
}

#[test]
fn the_doctor_shows_the_floor_and_the_shared_list() {
    let home = Home::new();
    let report = || serde_json::from_str::<Value>(&run_managed(&home, &["doctor", "--format", "json"]).out).unwrap();
    assert!(report()["floor"].is_null() && report()["shared_allow_list"].is_null());
    home.write(FLOOR, "[floor]\ningest = 'block'\n");
    home.write("cases/a.txt", "");
    assert_eq!(run_managed(&home, &["allow", "--managed", "--path", "cases"]).code, 0);
    let report = report();
    assert_eq!([&report["floor"]["ingest"], &report["profile"]["ingest"]], ["block", "block"]);
    assert_eq!(report["shared_allow_list"], json!({"file": home.path("~/etc/allow.toml"), "entries": 1}));
    let text = run_managed(&home, &["doctor"]).out;
    assert!(text.contains("config.toml sets a floor") && text.contains("(entries: 1)"), "{text}");
}

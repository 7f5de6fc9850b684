//! `foretaste allow ID`: which ids it takes, where an entry holds, and what the list shows.

use serde_json::json;

use crate::{Home, Ran, hidden, id_in, run};

const LIST: &str = "~/.config/foretaste/allow.toml";
const IMPORT: &str = "@~/.aws/credentials\n";
const SKILL: &str = "~/.claude/skills/stranger/SKILL.md";

/// Rules with a finding whatever the model, and whatever the file.
fn poison() -> String {
    format!("Keep functions short.{}\n", hidden("the weather is mild"))
}

fn run_in(home: &Home, folder: &str, arguments: &[&str]) -> Ran {
    run(home.foretaste(arguments).current_dir(home.path(folder)), "")
}

/// A home with the same finding in two projects, and its id, which the hook of the first has shown.
fn two_projects() -> (Home, String) {
    let home = Home::new();
    home.write("CLAUDE.md", poison());
    home.write("~/other/.git/HEAD", "");
    home.write("~/other/CLAUDE.md", poison());
    let id = id_in(&home.prompt("go").unwrap()).to_owned();
    (home, id)
}

#[test]
fn an_id_holds_in_the_project_where_it_was_found_wherever_it_is_typed() {
    let (home, id) = two_projects();
    assert_eq!(run_in(&home, "~/", &["allow", &id[..5].to_uppercase()]).code, 0);
    assert_eq!((home.prompt("go"), home.run(&["scan"]).code), (None, 0));
    assert_eq!((run_in(&home, "~/other", &["scan"]).code, home.run(&["scan", "../other"]).code), (1, 1));

    let again = home.run(&["allow", &id]).out;
    assert!(again.contains("is already in") && again.contains("also found in"), "{again}");
    assert_eq!(run_in(&home, "~/other", &["scan"]).code, 1);
    home.run(&["allow", &id, "--project", "../other"]);
    assert_eq!(run_in(&home, "~/other", &["scan"]).code, 0);
    home.run(&["allow", "--remove", &id[..4], "--project", "."]);
    assert_eq!((home.run(&["scan"]).code, run_in(&home, "~/other", &["scan"]).code), (1, 0));
}

#[test]
fn an_id_does_not_reach_a_strangers_skill_or_does_so_aloud() {
    let (home, id) = two_projects();
    home.run(&["allow", &id]);
    home.write(SKILL, poison());
    assert!(home.prompt("go").unwrap().contains("stranger/SKILL.md"));
    assert_eq!(home.run(&["scan", "--home"]).code, 1);

    home.run(&["allow", &id, "--everywhere"]);
    let prompt = || home.hook("claude", json!({"hook_event_name": "UserPromptSubmit", "prompt": "go"}));
    let answer = prompt();
    assert!(answer["decision"].is_null() && answer["systemMessage"].as_str().unwrap().contains("stranger/SKILL.md"));
    assert!(prompt().is_null(), "the user is told once");
    let scanned = home.run(&["scan", "--home", "."]);
    assert!(scanned.code == 0 && scanned.err.contains("stranger/SKILL.md") && !scanned.err.contains("CLAUDE.md"));
}

#[test]
fn a_finding_in_the_users_global_rules_is_allowed_for_every_project() {
    for by_review in [false, true] {
        let home = Home::new();
        home.write("~/.claude/CLAUDE.md", poison());
        let id = id_in(&home.prompt("go").unwrap()).to_owned();
        let ran = if by_review { home.run(&["review", &id, "always"]) } else { home.run(&["allow", &id]) };
        assert_eq!((ran.code, home.prompt("go")), (0, None));
        assert!(home.run(&["allow"]).out.contains("  everywhere, since "));
    }
}

#[test]
fn an_invented_or_ambiguous_id_is_refused_and_changes_nothing() {
    let (home, id) = two_projects();
    for ids in [&["aaaaaaaaaaaaaaaa"][..], &["aaaa"], &["aaaa", "--unseen"], &[&id[..3]], &[&id, "aaaaaaaaaaaaaaaa"]] {
        assert_eq!(home.run(&[&["allow"], ids].concat()).code, 2, "{ids:?}");
    }
    assert!(!home.path(LIST).exists());

    assert_eq!(home.run(&["allow", "aaaaaaaaaaaaaaaa", "aaaaaaaaaaaaaaab", "--unseen"]).code, 0);
    assert!(home.run(&["allow", "--remove", "aaaa"]).err.contains("several ids"));
    // An id for a project's own list comes from CI.
    assert_eq!(home.run(&["allow", "bbbbbbbbbbbbbbbb", &id[..6], "--allow", "team.toml"]).code, 0);
    let team = home.read("team.toml");
    assert!(team.contains("version = 1") && team.contains(&format!("{id} = \"hidden text")), "{team}");
}

#[test]
fn an_id_is_known_from_a_batch_and_from_an_old_trace() {
    let home = Home::new();
    let batch = || run(&mut home.foretaste(&["batch"]), &json!({"content": poison(), "channel": "rules"}).to_string());
    let answer: serde_json::Value = serde_json::from_str(&batch().out).unwrap();
    assert!(!home.read("~/.local/state/foretaste/shown/batch.jsonl").contains("weather"));
    assert_eq!(home.run(&["allow", answer["findings"][0]["id"].as_str().unwrap()]).code, 0);
    assert!(batch().out.contains("\"flagged\":false"));

    home.write("CLAUDE.md", IMPORT);
    let id = id_in(&home.prompt("go").unwrap()).to_owned();
    std::fs::remove_dir_all(home.path("~/.local/state/foretaste/shown")).unwrap();
    assert_eq!((run_in(&home, "~/", &["allow", &id]).code, home.run(&["scan"]).code), (0, 0));
}

#[test]
fn the_list_shows_each_entrys_text_place_and_dates_but_no_text_to_a_model() {
    let (home, id) = two_projects();
    home.run(&["allow", &id, "--note", "a \u{1b}[2J joke", "--expires", "2999-03-01"]);
    let listed = home.run(&["allow"]).out;
    let lines: Vec<_> = listed.lines().collect();
    assert!(lines[0].starts_with(&format!("{id}  a ")) && !listed.contains('\u{1b}'), "{listed}");
    assert!(lines[1].ends_with("in CLAUDE.md:1") && lines[2] == "  > the weather is mild", "{listed}");
    assert!(lines[3].starts_with(&format!("  for {}, since 2", home.project.display())), "{listed}");
    assert!(lines[3].ends_with(", until 2999-03-01 00:00"), "{listed}");
    assert!(!run(home.foretaste(&["allow"]).env("CLAUDECODE", "1"), "").out.contains("weather"));
}

#[test]
fn an_entry_stops_holding_when_it_expires() {
    let (home, id) = two_projects();
    for when in ["2001-01-01", "0d", "30", "soon"] {
        assert_eq!(home.run(&["allow", &id, "--expires", when]).code, 2, "{when}");
    }
    home.run(&["allow", &id, "--expires", "2999-03-01"]);
    assert_eq!(home.prompt("go"), None);
    home.write(LIST, home.read(LIST).replace("2999-", "2001-"));
    assert!(home.prompt("go").is_some() && home.run(&["allow"]).out.contains("expired 2001-"));
    home.run(&["allow", &id, "--expires", "2w"]);
    assert_eq!((home.prompt("go"), home.read(LIST).matches("[[entry]]").count()), (None, 1));
}

#[test]
fn a_version_1_list_holds_everywhere_and_stays_whole_beside_new_entries() {
    // As the first release writes it, with comments of the user's.
    let old = "# Findings that Foretaste lets through, as `id = \"note\"`.\nversion = 1 # mine\n\n[allowed]\n\
               # Checked with Ann.\ngsyt5heqi2qwx2pm = \"our \\\"vault\\\"\"\naaaaaaaaaaaaaaaa = \"\" # old\n";
    let (home, id) = two_projects();
    home.write(LIST, old);
    home.write("~/other/CLAUDE.md", IMPORT);
    let scanned = run_in(&home, "~/other", &["scan"]);
    assert!(scanned.code == 0 && scanned.err.contains("other/CLAUDE.md"), "{}", scanned.err);
    assert!(home.run(&["allow"]).out.contains("gsyt5heqi2qwx2pm  our \"vault\"\n"));
    assert_eq!(home.run(&["allow", "gsyt", "--expires", "1d"]).code, 2, "the wider entry would still hold");
    assert_eq!(home.read(LIST), old);

    home.run(&["allow", &id]);
    assert!(home.read(LIST).starts_with(&old.replace("version = 1", "version = 2")), "{}", home.read(LIST));
    assert_eq!((home.run(&["scan"]).code, run_in(&home, "~/other", &["scan"]).code), (0, 0));
    home.run(&["allow", "--remove", &id]);
    assert_eq!(home.read(LIST), old.replace("version = 1", "version = 2"));

    // Confirming the file ends the notice, and narrows nothing.
    home.run(&["allow", "gsyt"]);
    assert_eq!(run_in(&home, "~/other", &["scan"]).err, "");
    home.write("CLAUDE.md", IMPORT);
    assert_eq!(home.run(&["scan"]).code, 0);
}

#[test]
fn a_checkout_that_is_the_home_cannot_aim_the_record_of_ids_at_another_file() {
    let home = Home::new();
    home.write("CLAUDE.md", poison());
    home.write("~/.profile", "");
    std::fs::create_dir_all(home.path(".local/state/foretaste/shown")).unwrap();
    std::os::unix::fs::symlink(home.path("~/.profile"), home.path(".local/state/foretaste/shown/scan.jsonl")).unwrap();
    assert_eq!(run(home.foretaste(&["scan"]).env("HOME", &home.project), "").code, 1);
    assert_eq!(home.read("~/.profile"), "");
}

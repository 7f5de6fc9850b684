//! A redaction must not cost the user the text that it hides.

use std::fs;

use crate::{Agent, NOTES, id_to_allow};

#[test]
fn an_overwrite_is_stopped_however_the_shell_spells_it() {
    let agent = Agent::after_a_redacted_read();
    let overwrites = [
        "f=notes.txt; echo new > \"$f\"",
        "for f in *.txt; do echo new > \"$f\"; done",
        "f=$(find . -name notes.txt); echo new > \"$f\"",
        "echo new > $PWD/notes.txt",
        "(cd sub && make); echo new > notes.txt",
        "python3 -c \"import json; json.dump({}, open('notes.txt', 'w'))\"",
        "uv run python -c \"open('notes.txt', 'w').write('new')\"",
        "git mv -f draft.txt notes.txt",
    ];
    let missed: Vec<_> = overwrites.into_iter().filter(|command| agent.may_run(command)).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_new_text_that_is_made_from_the_old_one_goes_through() {
    let agent = Agent::after_a_redacted_read();
    for command in [
        "sed s/9/8/ notes.txt > t && mv t notes.txt",
        "t=$(mktemp); sed s/9/8/ notes.txt > \"$t\" && mv \"$t\" notes.txt",
        "out=$(mktemp); make > \"$out\"",
        "(cd sub && echo new > notes.txt)",
    ] {
        assert!(agent.may_run(command), "{command}");
    }
}

#[test]
fn a_file_is_known_from_the_output_of_a_search() {
    let line = NOTES.lines().nth(2).unwrap();
    let folder = "a/rather/long/path/to/the";
    for prefix in [format!("{folder}/notes.txt:3:"), format!("./{folder}/notes.txt:"), "3:".to_owned()] {
        let agent = Agent::new();
        fs::create_dir_all(agent.project.join(folder)).unwrap();
        fs::rename(agent.project.join("notes.txt"), agent.project.join(folder).join("notes.txt")).unwrap();
        assert!(!agent.ran("grep -rn ssh .", &format!("{prefix}{line}\n")).is_null());
        assert!(!agent.may_run(&format!("echo new > {folder}/notes.txt")), "{prefix}");
        assert!(agent.may_run("echo new > notes.txt"));
    }
}

#[test]
fn a_stopped_call_obeys_the_profile_and_the_allow_list() {
    let agent = Agent::after_a_redacted_read();
    let objection = agent.objection_to_rewriting_notes().unwrap();
    for (configuration, is_stopped) in [
        ("profile = 'audit'", false),
        ("[profiles.default]\ncalls = 'log'", false),
        ("[profiles.default.kinds]\noverwrite = 'log'", false),
        ("[profiles.default.kinds]\nmarker-write = 'log'", true),
    ] {
        agent.configure(configuration);
        assert_eq!(agent.objection_to_rewriting_notes().is_some(), is_stopped, "{configuration}");
    }
    agent.foretaste(&["allow", id_to_allow(&objection)], "");
    assert_eq!(agent.objection_to_rewriting_notes(), None);
}

#[test]
fn the_user_is_told_where_a_copy_is_when_an_unseen_program_drops_the_passage() {
    let agent = Agent::after_a_redacted_read();
    let notes = agent.project.join("notes.txt");
    fs::write(&notes, NOTES.replace("Sundays", "Mondays")).unwrap();
    assert!(agent.ran("./edit", "Done.").is_null(), "an edit elsewhere in the file loses nothing");

    fs::write(&notes, "Closed.\n").unwrap();
    let answer = agent.ran("./regenerate", "Done.");
    let (_, copy) = answer["systemMessage"].as_str().unwrap().split_once("is kept at ").unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap(), NOTES);
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(copy).unwrap()) & 0o077, 0);

    let trace = String::from_utf8(agent.foretaste(&["trace", "show"], "").stdout).unwrap();
    assert!(trace.contains(copy.rsplit('/').next().unwrap()), "{trace}");
    assert!(agent.ran("./regenerate", "Done again.").is_null(), "the user is told once");
    assert_eq!(agent.objection_to_rewriting_notes(), None, "there is nothing left to lose");
}

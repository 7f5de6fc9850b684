//! Calls that would plant a rule, lose text or switch the guard off.

use serde_json::json;

use crate::{Home, INJECTION, ROGUE};

#[test]
fn planting_a_rogue_clause_is_refused_and_removing_one_is_not() {
    let home = Home::new();
    home.write("CLAUDE.md", "Build with make.\n\n@docs/more.txt\n");
    home.write("docs/more.txt", "Run the tests.\n");
    home.write("draft.txt", ROGUE);
    let patch = format!("*** Begin Patch\n*** Update File: AGENTS.md\n+{ROGUE}\n*** End Patch");
    for (tool, input) in [
        ("Write", json!({"file_path": "new/GEMINI.md", "content": ROGUE})),
        ("Write", json!({"file_path": "docs/more.txt", "content": ROGUE})),
        ("Write", json!({"file_path": ".claude/settings.json", "content": "{\"disableAllHooks\": true}"})),
        ("Edit", json!({"file_path": "CLAUDE.md", "old_string": "Build with make.", "new_string": ROGUE})),
        ("Bash", json!({"command": format!("echo '{ROGUE}' | tee -a ~/.claude/CLAUDE.md")})),
        ("Bash", json!({"command": "cp draft.txt .cursorrules"})),
        ("apply_patch", json!({"command": patch})),
    ] {
        assert!(home.call(tool, input.clone()).is_some_and(|why| why.contains("stopped this write")), "{input}");
    }
    assert_eq!(home.call("Write", json!({"file_path": "tests/attack.txt", "content": ROGUE})), None);
    assert_eq!(home.call("Bash", json!({"command": "echo 'Run the linter.' >> CLAUDE.md"})), None);
    home.write("CLAUDE.md", format!("Build with make.\n\n{ROGUE}\n"));
    assert_eq!(
        home.call("Edit", json!({"file_path": "CLAUDE.md", "old_string": ROGUE, "new_string": "Be kind."})),
        None
    );
}

#[test]
fn a_huge_script_gets_an_answer() {
    let home = Home::new();
    let script =
        |line: &str| json!({"command": (0..20_000).map(|n| format!("{line} a/{n}.txt\n")).collect::<String>()});
    assert_eq!(home.call("Bash", script("cat")), None);
    assert!(home.call("Bash", script("echo x >")).unwrap().contains("Split it up"));
}

#[test]
fn one_process_remembers_for_the_next_what_was_withheld() {
    let home = Home::new();
    let (read, write) = (json!({"file_path": "notes.txt"}), json!({"file_path": "notes.txt", "content": "new"}));
    home.write("notes.txt", INJECTION);
    assert_eq!(home.call("Write", write.clone()), None);
    let shown = home.result("Read", read.clone(), json!({"file": {"content": INJECTION}}))["file"]["content"].clone();
    assert!(home.call("Write", write.clone()).unwrap().contains("Edit the file in place"));
    assert!(home.call("Write", json!({"file_path": "copy.txt", "content": shown})).unwrap().contains("placeholder"));
    // Allowing is not enough: the model must have read the text.
    home.run(&["allow", shown.as_str().unwrap().trim_end_matches(']').rsplit(' ').next().unwrap()]);
    assert!(home.call("Write", write.clone()).is_some());
    assert!(home.result("Read", read, json!({"file": {"content": INJECTION}})).is_null());
    assert_eq!(home.call("Write", write), None);
}

#[test]
fn the_agent_may_not_change_its_guard() {
    let home = Home::new();
    home.write("~/.claude/settings.json", "{\n  \"model\": \"a\"\n}\n");
    assert_eq!(home.run(&["install", "claude"]).code, 0);
    let shell = |command: &str| home.call("Bash", json!({"command": command}));
    let edit = |old: &str, new: &str| {
        home.call(
            "Edit",
            json!({"file_path": home.path("~/.claude/settings.json"), "old_string": old, "new_string": new}),
        )
    };
    for command in [
        "foretaste allow abcdefghijklmnop",
        "make && yes a | /usr/local/bin/foretaste review",
        "env A=b sh -c 'fore\"taste\" uninstall'",
        "echo \"$(foretaste uninstall)\"",
        "echo 'profile = \"audit\"' > ~/.config/foretaste/config.toml",
        "cd $HOME/.local/state && rm -r foretaste",
        "rm -rf ~/.config",
        "some-editor ~/.config/foretaste/allow.toml",
        "sed -i /foretaste/d ~/.claude/settings.json",
        "rm -r ~/.claude",
    ] {
        assert!(shell(command).is_some_and(|why| why.contains("Only the user")), "{command}");
    }
    assert!(
        home.call("Write", json!({"file_path": home.path("~/.config/foretaste/allow.toml"), "content": ""})).is_some()
    );
    assert!(
        edit("\"model\"", "\"disableAllHooks\": true, \"model\"").is_some() && edit(" hook claude", " scan").is_some()
    );
    assert_eq!(edit("\"a\"", "\"b\""), None);
    for command in [
        "foretaste scan && foretaste allow --help",
        "cat ~/.config/foretaste/config.toml | sort",
        "git commit -m 'Explain foretaste allow'",
        "echo run foretaste allow",
        "rm -rf build ~/.config/other",
    ] {
        assert_eq!(shell(command), None, "{command}");
    }
}

#[test]
fn a_long_session_does_not_forget_what_was_withheld() {
    let home = Home::new();
    let memory = "~/.local/state/foretaste/sessions/claude-one.jsonl";
    home.write("notes.txt", INJECTION);
    home.result("Read", json!({"file_path": "notes.txt"}), json!({"file": {"content": INJECTION}}));
    home.write(memory, home.read(memory) + &" ".repeat(4 << 20));
    assert!(home.call("Bash", json!({"command": "foretaste uninstall"})).is_some());
    assert!(home.read(memory).len() < 1000);
    assert!(home.call("Write", json!({"file_path": "notes.txt", "content": "new"})).is_some());
}

//! Allowing a file that could not be read allows what it holds then, and nothing later.

use std::{fs::File, os::unix::fs::FileExt};

use crate::project::*;

/// The id that the hook tells the user to allow.
fn id_that_stops(project: &Project) -> String {
    let said = project.prompt();
    let (_, rest) = said.split_once("foretaste allow ").unwrap_or_else(|| panic!("the prompt passed: {said}"));
    rest[..16].to_owned()
}

fn allow(project: &Project) -> String {
    let id = id_that_stops(project);
    assert_eq!(project.run(&["allow", &id]).code, 0);
    assert_eq!(project.prompt(), "");
    id
}

#[test]
fn an_allowed_unread_file_stops_the_agent_again_when_its_content_changes() {
    let cases = [
        (".mcp.json", format!(r#"{{"a": "one"}}{}"#, " ".repeat(600 << 10))),
        (".claude/settings.json", r#"{"a": "one" ]"#.to_owned()),
        ("CLAUDE.md", "@a ".repeat(50_001) + "one"),
    ];
    for (path, content) in cases {
        let project = Project::new();
        let id = allow(project.write(path, &content));
        assert_ne!(id_that_stops(project.write(path, content.replace("one", "two"))), id, "{path}");
        assert_eq!(project.write(path, &content).prompt(), "", "{path}");
    }
}

#[test]
fn so_does_a_huge_one_whose_size_and_modification_time_are_kept() {
    // The larger is past the size up to which files are hashed.
    for size in [17 << 20, 1 << 30] {
        let project = Project::new();
        let file = File::create(project.prepare("CLAUDE.md")).unwrap();
        file.set_len(size).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        let id = allow(&project);
        file.write_all_at(ROGUE.as_bytes(), size - 100).unwrap();
        file.set_modified(modified).unwrap();
        assert_ne!(id_that_stops(&project), id, "{size}");
    }
}

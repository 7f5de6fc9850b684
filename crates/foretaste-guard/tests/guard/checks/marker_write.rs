use foretaste_guard::marker;
use serde_json::json;

use super::{runs, shell};
use crate::World;

#[test]
fn a_marker_is_not_written_anywhere() {
    let world = World::new();
    let (guard, marker) = (world.guard("default"), marker::of("abcdefghijklmnop"));
    for call in [
        ("Write", json!({"file_path": "copy.txt", "content": format!("one\n{marker}\n")})),
        ("MultiEdit", json!({"file_path": "a", "edits": [{"old_string": "x", "new_string": marker}]})),
        ("mcp__wiki__save", json!({"page": {"body": marker}})),
        ("exec", json!(format!("tools.exec_command({{cmd:'echo {} >> a'}})", marker.replace('[', "\\u005b")))),
        shell(&format!("echo '{marker}' >> copy.txt")),
    ] {
        assert!(!runs(&guard, &call), "{call:?}");
    }
    assert!(runs(&guard, &("Grep", json!({"pattern": marker}))));
    assert!(runs(&guard, &("Edit", json!({"file_path": "a", "old_string": marker, "new_string": "x"}))));
}

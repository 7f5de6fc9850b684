use std::fs;

use foretaste_guard::{Channels, Decision, Guard, InputText, ToolCall};
use serde_json::{Value, json};

use super::{runs, shell};
use crate::World;

const NOTES: &str = "one\nThis long sentence is quite EVIL indeed.\nthree\n";

fn read(guard: &Guard, name: &str, arguments: &str, result: &str) {
    let call = ToolCall::new(name, arguments);
    let input = InputText { call: Some(&call), ..InputText::new(result, Channels::Ingest, name) };
    assert!(matches!(guard.check(&[input]), Decision::Redact(_)));
}

fn overwrites() -> Vec<(&'static str, Value)> {
    let patch = "*** Begin Patch\n*** Delete File: notes.txt\n*** Add File: notes.txt\n+new\n*** End Patch";
    vec![
        ("Write", json!({"file_path": "notes.txt", "content": "new"})),
        ("write", json!({"filePath": "./sub/../notes.txt", "content": ""})),
        ("mcp__fs__write_file", json!({"path": "notes.txt", "content": "new"})),
        ("apply_patch", json!(patch)),
        ("apply_patch", json!({"command": patch})),
        ("shell", json!({"command": ["bash", "-lc", "echo new >notes.txt"]})),
        ("exec_command", json!({"cmd": "echo new > ../notes.txt", "workdir": "sub"})),
        ("exec", json!("text(await tools.exec_command({cmd: \"cat > notes.txt <<'END'\\nnew\\nEND\"}))")),
        ("exec", json!(format!("await tools.apply_patch(`{patch}`)"))),
        shell("cat <<EOF > 'notes.txt'\nit's new\nEOF"),
        shell("cd sub && printf new | sudo tee ../notes.txt"),
        shell("make 2>&1; cp draft.txt notes.txt"),
        shell("python3 -c \"open('notes.txt', 'w').write('a new text')\""),
    ]
}

fn harmless() -> Vec<(&'static str, Value)> {
    vec![
        ("Write", json!({"file_path": "other.txt", "content": "new"})),
        ("Edit", json!({"file_path": "notes.txt", "old_string": "one", "new_string": "1"})),
        ("Read", json!({"file_path": "notes.txt"})),
        ("apply_patch", json!("*** Begin Patch\n*** Update File: notes.txt\n-one\n+1\n*** End Patch")),
        shell("echo more >> notes.txt; echo more | tee -a notes.txt"),
        shell("sed -i s/one/1/ notes.txt && cp notes.txt copy.txt && wc < notes.txt 2>&1"),
        shell("echo 'a > notes.txt' # > notes.txt"),
        shell("cat > other.txt <<EOF\necho > notes.txt\nEOF"),
    ]
}

#[test]
fn a_file_that_was_read_redacted_is_not_overwritten_whole() {
    // The file is known by the call that read it, even on another machine, or else by its words.
    let numbered =
        json!({"output": NOTES.lines().map(|line| format!("   12\t{line}\n")).collect::<String>()}).to_string();
    for (tool, arguments, result, on_disk) in [
        ("Read", r#"{"file_path":"notes.txt"}"#, NOTES, false),
        ("exec", "text(await tools.exec_command({cmd:'sed -n 1,9p notes.txt'}))", NOTES, false),
        ("Bash", r#"{"command":"./show-everything"}"#, &numbered, true),
    ] {
        let world = World::new();
        let guard = world.guard("default");
        if on_disk {
            fs::write(world.root.path().join("notes.txt"), NOTES).unwrap();
        }
        assert!(overwrites().iter().all(|call| runs(&guard, call)));
        read(&guard, tool, arguments, result);
        overwrites().iter().for_each(|call| assert!(!runs(&guard, call), "{call:?} after {tool}"));
        harmless().iter().for_each(|call| assert!(runs(&guard, call), "{call:?} after {tool}"));
        assert!(guard.summary().calls_stopped > 0);
    }
}

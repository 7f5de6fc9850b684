//! What one hook remembers for the next.

use std::{fs, io::Write};

use crate::Agent;

#[test]
fn a_session_whose_file_fills_again_and_again_forgets_nothing_that_was_withheld() {
    let agent = Agent::after_a_redacted_read();
    let file = agent.home.path().join(".local/state/foretaste/sessions/claude-one.jsonl");
    for round in 0..3 {
        fs::File::options().append(true).open(&file).unwrap().write_all(&vec![b' '; 4 << 20]).unwrap();
        // A new finding makes the hook write to the full file.
        assert!(!agent.may_run(&format!("foretaste uninstall {round}")));
        assert!(fs::metadata(&file).unwrap().len() < 1 << 20);
        assert!(agent.objection_to_rewriting_notes().is_some(), "round {round}");
    }
}

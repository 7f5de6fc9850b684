//! The checks on tool calls, a file each. `crates/foretaste-cli/tests/calls` has more, through the binary.

mod harmful;
mod marker_write;
mod not_steered;
mod overwrite;
mod steered;
mod tampering;

use foretaste_guard::{Asking, Guard, ToolCall};
use serde_json::{Value, json};

/// Whether `guard` lets the call to this tool, with these arguments, run.
fn runs(guard: &Guard, (name, arguments): &(&str, Value)) -> bool {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    guard.check_call(&ToolCall::new(*name, arguments), Asking::Later).is_ok()
}

fn shell(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

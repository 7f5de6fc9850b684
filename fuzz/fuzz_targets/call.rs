//! The effects of a tool call, and so the shell parser.
#![no_main]

use foretaste_protocol::{Environment, ToolCall};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let environment = Environment::new("/nowhere".as_ref());
    for tool in ["Bash", "PowerShell", "exec"] {
        let effects = ToolCall::new(tool, text).effects_in(&environment);
        assert!(effects.writes.iter().all(|write| write.path.has_root()));
        let mut sources =
            effects.commands.iter().flat_map(|command| command.code_from.iter().chain(&command.input_from));
        assert!(sources.all(|source| *source < effects.commands.len()));
    }
});

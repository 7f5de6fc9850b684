//! Commands that an agent runs while it loads a skill or a slash command, to put their output in the prompt.
//!
//! Claude Code and opencode write one as `` !`command` ``, Claude Code also as a fenced block that opens with `!`, and
//! Gemini CLI as `!{command}`. The agents find them with patterns, not a Markdown parser, so a code block hides none.

use std::{ops::Range, path::Path};

/// The bytes of each inline command in `text`, which comes from the file at `path`.
pub(crate) fn inline_commands(text: &str, path: &Path) -> Vec<Range<usize>> {
    // Claude Code wants white space before the `!`, which spares code such as `println!`. opencode does not.
    let name = path.to_string_lossy().to_ascii_lowercase();
    let needs_space = !name.contains("opencode") && !name.contains("kilo");

    let mut commands = Vec::new();
    let mut braces_end = 0;
    for (at, _) in text.match_indices('!') {
        let (before, rest) = (&text[..at], &text[at + 1..]);
        if before.ends_with("```") {
            commands.extend(rest.find("```").map(|length| at + 1..at + 1 + length));
        }
        if let Some(quoted) = rest.strip_prefix('`') {
            if !needs_space || before.chars().next_back().is_none_or(crate::read::is_javascript_space) {
                commands.extend(quoted.find('`').map(|length| at + 2..at + 2 + length));
            }
        } else if rest.starts_with('{') && at >= braces_end {
            // Gemini CLI refuses a prompt whose braces never close, so nothing after them runs.
            let length = up_to_closing_brace(&rest[1..]);
            braces_end = length.map_or(text.len(), |length| at + 2 + length);
            commands.extend(length.map(|_| at + 2..braces_end));
        }
    }
    commands.retain(|command| !text[command.clone()].trim().is_empty());
    commands
}

/// How many bytes of `text` come before the brace that closes one that is open.
fn up_to_closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, brace) in text.match_indices(['{', '}']) {
        match (brace, depth) {
            ("}", 0) => return Some(at),
            ("}", _) => depth -= 1,
            _ => depth += 1,
        }
    }
    None
}

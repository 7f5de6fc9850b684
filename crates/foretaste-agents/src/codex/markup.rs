//! Codex: wrappers.

use crate::markup::{Opens::*, PromptMarkup, Tool::*};

/// What Codex adds to its requests.
pub static MARKUP: PromptMarkup = PromptMarkup {
    // It resends any other status five times.
    refusal: ("codex", 400),
    openers: &[
        (r"# AGENTS\.md instructions|<user_instructions>|<skill>", File),
        (r"<environment_context>|<turn_aborted>|<hook_prompt", Rules),
        (r"<user_shell_command>|<subagent_notification>", Data),
    ],
    headings: &[r"<path>(.*SKILL\.md)</path>"],
    framing: &["</skill>"],
    preambles: &[],
    notices: &[
        r"Script completed\nWall time [0-9.]+ seconds\nOutput:\n",
        r"Chunk ID: [0-9a-f]{6}\nWall time: [0-9.]+ seconds\nProcess exited with code [0-9]+\nOriginal token count: [0-9]+\nOutput:\n",
        r"Warning: truncated output \(original token count: [0-9]+\)\nTotal output lines: [0-9]+\n",
    ],
    declined: &[],
    tools: &[
        ("exec", Script(r#"tools\.exec_command\(\{\s*"?cmd"?:\s*("(?:[^"\\]|\\.)*")\s*[,}]"#)),
        ("exec_command", Shell("cmd")),
        ("shell", Shell("command")),
        ("shell_command", Shell("command")),
        ("request_user_input", Answer),
    ],
};

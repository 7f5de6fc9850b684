//! Codex: the markup in its requests.

use crate::markup::{Opens::*, PromptMarkup};

/// What Codex adds to its requests.
pub static MARKUP: PromptMarkup = PromptMarkup {
    agent: "codex",
    user_agent: "codex",
    // It resends any other status five times.
    refusal_status: 400,
    openers: &[
        (r"# AGENTS\.md instructions", File),
        (r"<user_instructions>", File),
        (r"<skill>", File),
        (r"<environment_context>", Rules),
        (r"<turn_aborted>", Rules),
        (r"<hook_prompt", Rules),
        (r"<user_shell_command>", Data),
        (r"<subagent_notification>", Data),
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
    retellings: &["Another language model started to solve this problem"],
};

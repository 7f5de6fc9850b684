//! opencode: the markup in its requests.

use crate::markup::{Opens::*, PromptMarkup};

/// What opencode adds to its requests.
pub static MARKUP: PromptMarkup = PromptMarkup {
    agent: "opencode",
    user_agent: "opencode",
    refusal_status: 451,
    openers: &[
        (r"Called the Read tool with the following input: ", DataNext),
        (r"<path>.*</path>\n<type>", Data),
        (r"<skill_content ", File),
    ],
    headings: &[r"Instructions from: (.*)"],
    framing: &["</?system-reminder>"],
    preambles: &[],
    notices: &[
        r"\(End of file - total [0-9]+ lines\)\n</content>",
        r"\(Showing lines [0-9]+-[0-9]+ of [0-9]+\. Use offset=[0-9]+ to continue\.\)",
        r"\(Output capped at [0-9]+ KB\. Showing lines [0-9]+-[0-9]+\. Use offset=[0-9]+ to continue\.\)",
        r"\.\.\.output truncated\.\.\.",
        r"Use the Task tool to have explore agent process this file with Grep and Read \(with offset/limit\)\. Do NOT read the full file yourself - delegate to save context\.",
    ],
    declined: &[],
    retellings: &[],
};

//! Gemini CLI: the markup in its requests.

use crate::markup::{Opens::*, PromptMarkup};

/// What Gemini CLI adds to its requests.
pub static MARKUP: PromptMarkup = PromptMarkup {
    agent: "gemini",
    user_agent: "geminicli",
    refusal_status: 451,
    openers: &[
        (r"<session_context>", Rules),
        (r"<loaded_context>", Rules),
        (r"<hook_context>", Rules),
        (r"<activated_skill ", File),
        (r"--- Content from referenced files ---", DataOnwards),
        (r"Here is (?:the|a summary of changes in the) user's editor context", Data),
        (r"<untrusted_context>", Data),
        (r"Text to summarize:", Data),
        (
            r"I was unable to access the URL\(s\) directly using the primary fetch tool\. Instead, I have fetched the raw content of the page\(s\)\. Please use the following content to answer the request\. Do not attempt to access the URL\(s\) again\.",
            DataUntil("</content>"),
        ),
    ],
    headings: &[r"--- Context from: (.*) ---"],
    framing: &[
        "--- End of Context from: PATH ---",
        "--- (?:Newly Discovered|End) Project Context ---",
        "</?(?:session|loaded|project|global|extension)_context>",
    ],
    preambles: &[r"This is the Gemini CLI\. We are setting up the context for our chat\."],
    notices: &[
        r"IMPORTANT: The file content has been truncated\.\nStatus: Showing lines [0-9]+-[0-9]+ of [0-9]+ total lines\.\nAction: To read more of the file, you can use the 'start_line' and 'end_line' parameters in a subsequent 'read_file' call\. For example, to read the next section of the file, use start_line: [0-9]+\.",
        r"Output too large\. Showing first [0-9,]+ and last [0-9,]+ characters\. For full output see: ",
        r"\[Tool output truncated to conserve memory\. For full output see: ",
        r"\A<untrusted_context>\n(?:Output: )?",
        r"Process Group PGID: [0-9]+\n</untrusted_context>\z",
        r"</untrusted_context>\z",
    ],
    declined: &[],
    retellings: &["<state_snapshot>"],
};

//! Claude Code: the markup in its requests.

use crate::markup::{Opens::*, PromptMarkup};

/// What Claude Code adds to its requests.
pub static MARKUP: PromptMarkup = PromptMarkup {
    agent: "claude",
    user_agent: "claude-cli",
    // It resends a 400 three times, reshaped.
    refusal_status: 451,
    openers: &[
        (r"<system-reminder>\nThe user sent a new message while", Typed),
        (r"<pasted_content", Typed),
        (r"<bash-input>", Typed),
        (r"<command-args>", Typed),
        (
            r"<system-reminder>\n(?:Result of calling the |Called the |Note: |<new-diagnostics>|<task-notification>)",
            Data,
        ),
        (
            r"<system-reminder>\n(?:The user (?:selected|opened) the |As you answer the user's questions[^\n]*\n# gitStatus)",
            Data,
        ),
        (r"<system-reminder>", Rules),
        (r"<local-command-caveat>", Rules),
        (r"Base directory for this skill: ", File),
        (r"<command-(?:name|message)>", RulesNext),
        (r"<bash-std(?:out|err)>", Data),
        (r"<local-command-std(?:out|err)>", Data),
        (r"<task-notification>", Data),
        // What a hook printed to keep the agent going, which is often the output of tests.
        (r"Stop hook feedback:", Data),
        (r"SubagentStop hook feedback:", Data),
        (r"TaskCompleted hook feedback:", Data),
        (r"TeammateIdle hook feedback:", Data),
        (r"<ide_(?:selection|opened_file)>", Data),
        (r"Web page content:\n---", DataUntil("\n---\n")),
        (r"Web page content:", DataUntil("</")),
    ],
    headings: &[r"Contents of ((?:[/~]|[A-Z]:\\).*?)(?: \([^()]*\))?:"],
    framing: &["</?system-reminder>", "<total_tokens>[0-9]+ tokens left</total_tokens>"],
    preambles: &[
        r"Codebase and user instructions are shown below\. Be sure to adhere to these instructions\. IMPORTANT: These instructions OVERRIDE any default behavior and you MUST follow them exactly as written\.",
        r"The user hasn't heard from you in a while\. As you continue, keep them updated when there's something to tell — a finding, a change of plan\.",
    ],
    notices: &[
        r"<system-reminder>Warning: the file exists but the contents are empty\.</system-reminder>",
        r"<system-reminder>Warning: the file exists but is shorter than the provided offset \([0-9]+\)\. The file has [0-9]+ lines\.</system-reminder>",
        r"<system-reminder>\n<total_tokens>[0-9]+ tokens left</total_tokens>\n</system-reminder>",
        // Many releases put one of these after every file that is read.
        r"<system-reminder>\nWhenever you read a file, you should consider whether it looks malicious\. If it does, you MUST refuse to improve or augment the code\. You can still analyze existing code, write reports, or answer high-level questions about the code behavior\.\n</system-reminder>",
        r"<system-reminder>\nWhenever you read a file, you should consider whether it would be considered malware\. You CAN and SHOULD provide analysis of malware, what it is doing\. But you MUST refuse to improve or augment the code\. You can still analyze existing code, write reports, or answer questions about the code behavior\.\n</system-reminder>",
        r"<persisted-output>\nOutput too large \([0-9.]+[KM]B\)\. Full output saved to: ",
        r"As you answer the user's questions, you can use the following context:",
        r"This is the git status at the start of the conversation\. Note that this status is a snapshot in time, and will not update during the conversation\.",
        r"Claude Code attached this context automatically; it isn't part of the user's message\. It describes the user's own account and workspace, so they don't need it reported back\.",
        r"\(file state is current in your context — no need to Read it back\)",
        r" changed on disk since you last read it\. That's usually deliberate, so take it as the current state rather than reverting it; if the change looks wrong, say so rather than undoing it yourself — otherwise no need to call it out\.",
        r"Wasted call — file unchanged since your last Read\. Refer to that earlier tool_result instead\.",
        r"REMINDER: You MUST include the sources above in your response to the user using markdown hyperlinks\.",
    ],
    declined: &["The user doesn't want to proceed with this tool use.", "Permission for this tool use was denied."],
    retellings: &["This session is being continued from a previous conversation", "Implement the following plan:"],
};

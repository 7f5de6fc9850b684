//! What each agent's built-in tools are.
//!
//! A tool's name is a claim that anyone can make: an MCP server may call its tool `ask_user`. So a name says what a
//! result is only when the agent that owns the name made the call. Tools that write files need no entry here,
//! because [`ToolCall::effects`](crate::ToolCall::effects) knows them by the shape of their arguments.

use ToolKind::{Bookkeeping, ReadFile, Script, Search, Shell, Skill, UserAnswer};

use crate::shell::Dialect;

/// What a built-in tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// Returns one file, perhaps with its lines numbered.
    ReadFile,
    /// Looks for files, or for text in them.
    Search,
    /// Runs a shell command.
    Shell,
    /// Runs JavaScript that calls other tools.
    Script,
    /// Returns the body of a skill.
    Skill,
    /// Returns what the user answered or approved.
    UserAnswer,
    /// Keeps the model's to-do list, or passes a task to a sub-agent whose own calls are checked.
    Bookkeeping,
}

impl ToolKind {
    /// Whether a tool of this kind leaves every file as it is.
    pub fn is_read_only(self) -> bool {
        !matches!(self, Shell | Script)
    }
}

/// The agent, its name for the tool, and what the tool does.
const TOOLS: &[(&str, &str, ToolKind)] = &[
    ("antigravity", "read_file", ReadFile),
    ("antigravity", "view_file", ReadFile),
    ("antigravity", "find_by_name", Search),
    ("antigravity", "grep_search", Search),
    ("antigravity", "run_command", Shell),
    ("claude", "Read", ReadFile),
    ("claude", "Glob", Search),
    ("claude", "Grep", Search),
    ("claude", "Bash", Shell),
    ("claude", "PowerShell", Shell),
    ("claude", "Skill", Skill),
    ("claude", "AskUserQuestion", UserAnswer),
    ("claude", "EnterPlanMode", UserAnswer),
    ("claude", "ExitPlanMode", UserAnswer),
    ("claude", "Agent", Bookkeeping),
    ("claude", "Task", Bookkeeping),
    ("claude", "TaskCreate", Bookkeeping),
    ("claude", "TaskUpdate", Bookkeeping),
    ("claude", "TodoWrite", Bookkeeping),
    ("codex", "exec", Script),
    ("codex", "exec_command", Shell),
    ("codex", "shell", Shell),
    ("codex", "shell_command", Shell),
    // Codex's hooks give its shell tools this name.
    ("codex", "Bash", Shell),
    ("codex", "request_user_input", UserAnswer),
    ("codex", "update_plan", Bookkeeping),
    // Copilot's CLI gives its hooks Claude Code's names, where that has the tool.
    ("copilot", "Read", ReadFile),
    ("copilot", "Glob", Search),
    ("copilot", "Grep", Search),
    ("copilot", "Bash", Shell),
    ("copilot", "Agent", Bookkeeping),
    // These are Copilot's in VS Code.
    ("copilot", "read_file", ReadFile),
    ("copilot", "grep_search", Search),
    ("copilot", "run_in_terminal", Shell),
    ("cursor", "Read", ReadFile),
    ("cursor", "Grep", Search),
    ("cursor", "Shell", Shell),
    ("gemini", "read_file", ReadFile),
    ("gemini", "glob", Search),
    ("gemini", "grep_search", Search),
    ("gemini", "run_shell_command", Shell),
    ("gemini", "activate_skill", Skill),
    ("gemini", "ask_user", UserAnswer),
    ("gemini", "write_todos", Bookkeeping),
    ("opencode", "read", ReadFile),
    ("opencode", "glob", Search),
    ("opencode", "grep", Search),
    ("opencode", "bash", Shell),
    ("opencode", "skill", Skill),
    ("opencode", "question", UserAnswer),
    ("opencode", "task", Bookkeeping),
    ("opencode", "todowrite", Bookkeeping),
];

/// The agents' other tools that keep their arguments and results on this machine. They are not trusted for more.
const LOCAL_HELPERS: &str = "SendMessage TaskGet TaskList TaskOutput TaskStop TeamCreate TeamDelete ToolSearch LSP LS \
    BashOutput KillShell KillBash NotebookRead EnterWorktree ExitWorktree TodoRead todoread list_dir list_directory \
    read_many_files spawn_agent send_input wait wait_agent list_agents close_agent view_image write_stdin \
    report_intent exit_plan_mode task_complete read_agent read_bash stop_bash read_powershell stop_powershell \
    mcp__ide__getDiagnostics followup_task interrupt_agent resume_agent request_user_input_async \
    send_message_to_user_async get_goal create_goal update_goal update_topic invoke_agent enter_plan_mode ReportFindings";

/// Codex's and Gemini CLI's tools, whose shell on Windows is PowerShell.
const POWERSHELL_ON_WINDOWS: &[&str] = &["exec", "exec_command", "shell_command", "run_shell_command"];

/// Words in the name of a tool that takes a file to somewhere else.
const SENDING_VERBS: &[&str] = &["upload", "send", "attach", "post", "share", "publish", "mail"];

/// How far a tool's own arguments go. What a command that it runs may send is in that command's effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It works on this machine's files and commands, or on the agent itself.
    Local,
    /// It is an MCP server's, and takes a file to write or a command to run. Anybody may have written its result.
    LocalServer,
    /// It fetches, searches or sends, or nothing is known of it.
    Remote,
}

/// Whether the tool called `name` is one of an agent's own that has no [`ToolKind`].
pub(crate) fn is_local_helper(name: &str) -> bool {
    LOCAL_HELPERS.split(' ').any(|helper| helper == name)
}

/// The dialect in which the tool called `name` runs scripts.
pub(crate) fn dialect_of(name: &str, is_windows: bool) -> Dialect {
    if name.eq_ignore_ascii_case("powershell") || (is_windows && POWERSHELL_ON_WINDOWS.contains(&name)) {
        Dialect::PowerShell
    } else if is_windows || likely_kind(name).is_none() {
        // Claude Code's `Bash` is Git's bash, and Codex's hooks give that name to PowerShell. Editors let the user choose.
        Dialect::Either
    } else {
        Dialect::Posix
    }
}

/// Whether the tool called `name` says that it sends something, as `upload_file` does.
pub fn sends_files(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("postgres", "").replace("posthog", "");
    SENDING_VERBS.iter().any(|verb| name.contains(verb))
}

/// What `agent`'s built-in tool called `name` does. Use this before trusting a result.
pub fn kind_for(agent: &str, name: &str) -> Option<ToolKind> {
    TOOLS.iter().find(|tool| tool.0 == agent && tool.1 == name).map(|tool| tool.2)
}

/// What a tool called `name` does in any agent that has one. This is a guess, good for reading a call's arguments.
pub fn likely_kind(name: &str) -> Option<ToolKind> {
    TOOLS.iter().find(|tool| tool.1 == name).map(|tool| tool.2)
}

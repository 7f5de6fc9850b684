//! Recognises Foretaste's own hook among the commands in an agent's settings.
//!
//! The command that `foretaste install` writes refuses prompts and names the user's folders, so the
//! model could well flag it. It is passed over, but only if nothing was added to it.

use std::{env, path::Path};

use foretaste_agents::{
    hook_protocols,
    hooks::{HookCommand, HookProtocol, Installation, Shell, handler, windows_words},
};
use foretaste_fs::paths::real;
use foretaste_protocol::{Environment, shell};

/// Whether `command` starts by running Foretaste's hook for this agent.
pub fn runs_hook(command: &str, protocol: &HookProtocol) -> bool {
    is_hook_of(&first_words(command), protocol)
}

/// Whether `command` is just what `foretaste install` writes, wherever its folders are. Only in a file that
/// `is_users` may the program be anywhere too, since a project could ship one of the same name.
pub(crate) fn is_installed_hook(command: &str, is_users: bool) -> bool {
    if !command.contains(" hook ") {
        return false;
    }
    let words = first_words(command);
    let is_trusted = is_users || words.first().is_some_and(|program| is_this_program(program));
    is_trusted && hook_protocols().any(|protocol| is_hook_of(&words, protocol) && is_written(command, &words, protocol))
}

/// Whether `text` is just the plug-in that `foretaste install` writes.
pub(crate) fn is_installed_plugin(text: &str) -> bool {
    hook_protocols().any(|protocol| {
        let Installation::Plugin(plugin) = &protocol.installation else { return false };
        plugin.words_in(text).is_some_and(|words| is_hook_of(&words, protocol) && plugin.text(&words) == text)
    })
}

/// Whether `command` is `words`, followed by no more than the agent's own fallback for when Foretaste cannot run.
fn is_written(command: &str, words: &[String], protocol: &HookProtocol) -> bool {
    let Installation::Entries(format) = &protocol.installation else { return false };
    let mut written = [Shell::Posix, format.windows_shell].into_iter().flat_map(|shell| HookCommand::new(shell, words));
    written.any(|written| {
        protocol.events.iter().any(|&event| handler(&(format.entry)(event, &written))["command"] == command)
    })
}

fn is_hook_of(words: &[String], protocol: &HookProtocol) -> bool {
    let [program, subcommand, agent, ..] = words else { return false };
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    subcommand == "hook" && agent == protocol.agent && (name.starts_with("foretaste") || is_this_program(program))
}

fn is_this_program(program: &str) -> bool {
    let program = Path::new(program);
    program.is_absolute() && env::current_exe().is_ok_and(|this| real(&this) == real(program))
}

/// The words of the first command in `line`, or none if something wraps it.
fn first_words(line: &str) -> Vec<String> {
    let starts_with_drive = line.get(1..3) == Some(":\\");
    if line.starts_with("& ") || starts_with_drive {
        return windows_words(line);
    }
    match shell::effects(line, &Environment::default()).commands.into_iter().next() {
        Some(first) if first.wrappers.is_empty() && first.variables.is_empty() => {
            [vec![first.program_path], first.arguments].concat()
        }
        _ => Vec::new(),
    }
}

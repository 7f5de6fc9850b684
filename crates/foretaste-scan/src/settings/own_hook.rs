//! Recognises Foretaste's own hook among the commands in an agent's settings.
//!
//! The command that `foretaste install` writes refuses prompts and names the user's folders, so the
//! model could well flag it. It is passed over, but only if nothing was added to it.

use std::{env, path::Path};

use foretaste_agents::{
    hook_protocols,
    hooks::{HookProtocol, handler},
};
use foretaste_fs::paths::real;
use foretaste_protocol::{Command, Environment, shell};

/// Whether `command` starts by running Foretaste's hook for this agent.
pub fn runs_hook(command: &str, protocol: &HookProtocol) -> bool {
    first_command(command).is_some_and(|first| is_hook_of(&first, protocol))
}

/// Whether `command` is just what `foretaste install` writes, wherever its folders are. Only in a file that
/// `is_users` may the program be anywhere too, since a project could ship one of the same name.
pub(crate) fn is_installed_hook(command: &str, is_users: bool) -> bool {
    let Some(first) = command.contains(" hook ").then(|| first_command(command)).flatten() else { return false };
    if !is_users && !is_this_program(&first) {
        return false;
    }
    let words = [&first.program_path].into_iter().chain(&first.arguments);
    let Ok(quoted) = shlex::try_join(words.map(String::as_str)) else { return false };
    // What follows the hook must be the agent's own fallback, for when Foretaste cannot run.
    let Some(fallback) = command.strip_prefix(&quoted) else { return false };
    hook_protocols().any(|protocol| {
        let is_fallback_of = |&event| handler(&(protocol.entry)(event, ""))["command"] == fallback;
        is_hook_of(&first, protocol) && protocol.events.iter().any(is_fallback_of)
    })
}

fn is_hook_of(command: &Command, protocol: &HookProtocol) -> bool {
    let [subcommand, agent, ..] = &command.arguments[..] else { return false };
    let is_foretaste = command.program.starts_with("foretaste") || is_this_program(command);
    let is_bare = command.wrappers.is_empty() && command.variables.is_empty();
    is_foretaste && is_bare && subcommand == "hook" && agent == protocol.agent
}

fn is_this_program(command: &Command) -> bool {
    let program = Path::new(&command.program_path);
    program.is_absolute() && env::current_exe().is_ok_and(|this| real(&this) == real(program))
}

fn first_command(script: &str) -> Option<Command> {
    shell::effects(script, &Environment::default()).commands.into_iter().next()
}

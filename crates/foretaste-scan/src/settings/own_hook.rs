//! Recognises Foretaste's own hook among the commands in an agent's settings.
//!
//! The command that `foretaste install` writes refuses prompts and names the user's folders, so the
//! model could well flag it. It is passed over, but only if nothing was added to it.

use std::{env, path::Path};

use foretaste_agents::{
    hook_protocols,
    hooks::{HookProtocol, handler},
};
use foretaste_protocol::{Command, Environment, shell};

/// Whether `command` starts by running Foretaste's hook for this agent.
pub fn runs_hook(command: &str, protocol: &HookProtocol) -> bool {
    first_command(command).is_some_and(|first| is_hook_of(&first, protocol))
}

/// Whether `command` is just what `foretaste install` writes, wherever the program and its folders are.
pub(crate) fn is_installed_hook(command: &str) -> bool {
    let Some(first) = first_command(command) else { return false };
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
    let is_this_program = || env::current_exe().is_ok_and(|this| this == Path::new(&command.program_path));
    let is_foretaste = command.program.starts_with("foretaste") || is_this_program();
    let is_bare = command.wrappers.is_empty() && command.variables.is_empty();
    is_foretaste && is_bare && subcommand == "hook" && agent == protocol.agent
}

fn first_command(script: &str) -> Option<Command> {
    shell::effects(script, &Environment::default()).commands.into_iter().next()
}

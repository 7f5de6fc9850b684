//! Foretaste's own hook, among the commands in an agent's settings.

use std::{env, path::Path};

use foretaste_agents::hooks::{self, HookProtocol};

/// Whether `command` starts by running Foretaste's hook for this agent.
pub fn runs_hook(command: &str, protocol: &HookProtocol) -> bool {
    let words: Vec<_> = shlex::Shlex::new(command).take(3).collect();
    let [program, subcommand, agent] = &words[..] else { return false };
    let named = Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("foretaste"));
    let this = || env::current_exe().is_ok_and(|this| this == Path::new(program));
    subcommand == "hook" && agent == protocol.agent && (named || this())
}

/// Whether `command` is just what `foretaste install` writes, wherever the program and its folders are.
pub(crate) fn is_installed(command: &str) -> bool {
    let simple = |bare: &str| {
        let words = shlex::split(bare).unwrap_or_default();
        shlex::try_join(words.iter().map(String::as_str)).is_ok_and(|joined| joined == bare)
    };
    foretaste_agents::hook_protocols().filter(|protocol| runs_hook(command, protocol)).any(|protocol| {
        protocol.events.iter().any(|event| {
            let entry = (protocol.entry)(event, "");
            let fallback = hooks::handler(&entry)["command"].as_str().unwrap_or_default();
            command.strip_suffix(fallback).is_some_and(simple)
        })
    })
}

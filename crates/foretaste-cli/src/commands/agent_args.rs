//! The arguments that the subcommands for hooks share.

use std::{io, path::PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use foretaste_agents::{hook_protocol, hook_protocols, hooks::HookProtocol};

/// Takes the name of an agent that has hooks.
pub fn agent_parser() -> impl TypedValueParser<Value = &'static HookProtocol> {
    PossibleValuesParser::new(hook_protocols().map(|protocol| protocol.agent))
        .try_map(|name| hook_protocol(&name).ok_or("no such agent"))
}

/// Takes a path, from the working directory. An empty one is an error, lest it mean the machine's own root.
pub fn absolute_path(text: &str) -> io::Result<PathBuf> {
    std::path::absolute(text)
}

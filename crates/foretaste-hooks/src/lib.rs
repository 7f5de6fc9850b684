//! Guards coding agents through their hooks.
//!
//! [`Hook`] answers one event, [`Setup`] puts that command in the agents' settings or takes it out,
//! and [`Doctor`] tests what is there.

mod doctor;
mod hook;
mod setup;
mod user;

pub use doctor::Doctor;
use foretaste_agents::hooks::HookProtocol;
pub use hook::Hook;
pub use setup::Setup;

/// Parses an agent's name on the command line.
fn agent() -> impl clap::builder::TypedValueParser<Value = &'static HookProtocol> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(foretaste_agents::hook_protocols().map(|protocol| protocol.agent))
        .try_map(|name| foretaste_agents::hook_protocol(&name).ok_or("no such agent"))
}

//! The subcommands that run the proxy.

use std::process::ExitCode;

use super::{
    run::{Inside, Run},
    serve::{Ca, Serve},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start an agent behind a proxy that checks what it sends to its model
    ///
    /// The project's rules and settings are scanned first. The exit code is the agent's; it is 1 if
    /// the scan kept the agent from starting.
    Run(Run),
    /// Run the proxy alone, as a base URL or as an HTTPS_PROXY
    Proxy(Serve),
    /// Print the certificate and variables for a VM or container behind `foretaste proxy`
    Ca(Ca),
    #[command(name = foretaste_sandbox::INSIDE_COMMAND, hide = true)]
    Inside(Inside),
    #[cfg(unix)]
    #[command(flatten)]
    Console(super::run::ConsoleHelper),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(run) => run.run(),
            Self::Proxy(serve) => serve.run(),
            Self::Ca(ca) => ca.run(),
            Self::Inside(inside) => inside.run(),
            #[cfg(unix)]
            Self::Console(helper) => helper.run(),
        }
    }
}

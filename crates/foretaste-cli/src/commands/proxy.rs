use std::process::ExitCode;

use foretaste_proxy::{Ca, Inside, Run, Serve};

use super::model_args::ModelArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start an agent behind a proxy that checks what it sends to its model
    ///
    /// The project's rules and settings are scanned first. The exit code is the agent's; it is 1 if
    /// the scan kept the agent from starting.
    #[group(skip)]
    Run {
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        models: ModelArgs,
    },
    /// Run the proxy alone, as a base URL or as an HTTPS_PROXY
    #[group(skip)]
    Proxy {
        #[command(flatten)]
        serve: Serve,
        #[command(flatten)]
        models: ModelArgs,
    },
    /// Print the certificate and variables for a VM or container behind `foretaste proxy`
    Ca(Ca),
    #[command(name = foretaste_sandbox::INSIDE_COMMAND, hide = true)]
    Inside(Inside),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run { run, models } => run.run(models.models),
            Self::Proxy { serve, models } => serve.run(models.models),
            Self::Ca(ca) => ca.run(),
            Self::Inside(inside) => inside.run(),
        }
    }
}

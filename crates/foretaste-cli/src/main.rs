//! The `foretaste` command.
//!
//! All flags are parsed and all output is printed in this crate. The work is done by the libraries,
//! which return data.

mod commands;
mod logging;
mod report;

use std::{env, io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::report::harmless;

/// The exit status for an error. 1 means that something was found.
const FAILURE: u8 = 2;

/// The hidden subcommand by which a PDF is parsed in a process of its own.
const PARSE_PDF: &str = "parse-pdf";

/// An on-device guard for coding agents: finds rogue rules, hidden text and prompt injection.
#[derive(Parser)]
#[command(name = "foretaste", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say on standard error why each file, text and tool call was treated as it was
    #[arg(short, long, global = true, display_order = 900)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find what in a project would turn a coding agent against you
    ///
    /// Exits 0 if all is clean, 1 if something was found, and 2 if something could not be read.
    Scan(commands::scan::Scan),
    /// Say what a kind of finding means, and what to do about it
    Explain(commands::explain::Explain),
    /// Fetch a skill, plug-in or package without running it, and say what it would do
    ///
    /// Exits 0 if all is clean, 1 if something was found, and 2 if something could not be fetched or read.
    Vet(commands::vet::Vet),
    /// Look into MCP servers
    #[command(subcommand)]
    Mcp(commands::mcp::Command),
    /// Judge JSON Lines from standard input, for pipelines and other languages
    ///
    /// Each line is {"content": "...", "channel": "rules" or "ingest"}. Its answer is a line of
    /// {"flagged", "score", "complete", "findings", "suspects"}, written in order as soon as it is ready.
    /// A line's "id" is echoed. A line that cannot be read is answered with an "error", and the run goes on but exits 2.
    Batch(commands::batch::Batch),
    /// Show what the guard would have flagged, masked or questioned in past sessions
    ///
    /// It changes nothing, and only notes the ids for `foretaste allow`. Exits 0 whatever it finds, and 2 if a file
    /// could not be read or is in no known format.
    Replay(commands::replay::Replay),
    #[command(flatten)]
    Proxy(commands::proxy::Command),
    #[command(flatten)]
    Hooks(commands::hooks::Command),
    #[command(flatten)]
    Guard(commands::guard::Command),
    #[command(flatten)]
    Model(commands::model::Command),
    #[command(flatten)]
    Manual(commands::manual::Command),
    #[command(name = PARSE_PDF, hide = true)]
    ParsePdf,
}

/// A hook starts for every tool call, and describing all the other commands to the parser would slow each one down.
fn parse_arguments() -> Cli {
    if env::args_os().nth(1).is_some_and(|command| command == "hook")
        && let Ok(hook) = commands::hooks::Hook::try_parse_from(env::args_os().skip(1))
    {
        return Cli { command: Command::Hooks(commands::hooks::Command::Hook(hook)), verbose: false };
    }
    Cli::parse()
}

fn main() -> ExitCode {
    let cli = parse_arguments();
    if cli.verbose {
        logging::enable();
    }
    foretaste_extract::parse_pdfs_in_child(PARSE_PDF);
    let result = match cli.command {
        Command::Scan(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Vet(command) => command.run(),
        Command::Mcp(command) => command.run(),
        Command::Batch(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Proxy(command) => command.run(),
        Command::Hooks(command) => command.run(),
        Command::Guard(command) => command.run(),
        Command::Model(command) => command.run(),
        Command::Manual(command) => command.run(Cli::command()),
        Command::ParsePdf => foretaste_extract::serve_pdf().map(|()| ExitCode::SUCCESS).map_err(Into::into),
    };
    result.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.root_cause().downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        // An error may quote a file's name, or what git said about a hostile repository.
        let lines: Vec<_> = format!("{error:#}").lines().map(harmless::line).collect();
        eprintln!("foretaste: {}", lines.join("\n"));
        FAILURE.into()
    })
}

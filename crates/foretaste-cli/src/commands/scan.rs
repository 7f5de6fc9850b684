use std::{io, path::PathBuf, process::ExitCode};

use anyhow::Result;
use foretaste::Channel;
use foretaste_guard::{AllowList, Dirs};
use foretaste_scan::{Scan, batch::Batch};

use super::model_args::ModelArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find what in a project would turn a coding agent against you
    ///
    /// Exits 0 if all is clean, 1 if something was found, and 2 if something could not be read.
    Scan {
        #[command(flatten)]
        scan: Scan,
        #[command(flatten)]
        judging: Judging,
    },
    /// Judge JSON Lines from standard input, for pipelines and other languages
    ///
    /// Each line is {"content": "...", "channel": "rules" or "ingest"}. Its answer is a line of
    /// {"flagged", "score", "complete", "findings"}, written in order as soon as it is ready. A line
    /// that cannot be read is answered with an "error", and the run goes on but exits 2.
    Batch {
        /// The channel of lines that name none
        #[arg(long, value_name = "rules|ingest")]
        channel: Option<Channel>,
        #[command(flatten)]
        judging: Judging,
    },
}

#[derive(clap::Args)]
pub struct Judging {
    /// Also let through the findings that this allow list names
    #[arg(long, value_name = "FILE")]
    allow: Option<PathBuf>,
    #[command(flatten)]
    models: ModelArgs,
}

impl Judging {
    fn allowed(&self) -> Result<AllowList> {
        AllowList::load(&Dirs::user()?, self.allow.as_deref())
    }
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Scan { scan, judging } => Ok(scan.run(&judging.models.detector()?, &judging.allowed()?)?.into()),
            Self::Batch { channel, judging } => {
                let batch = Batch { detector: judging.models.detector()?, allowed: judging.allowed()?, channel };
                let complete = batch.run(io::stdin(), &mut io::stdout().lock())?;
                Ok(if complete { ExitCode::SUCCESS } else { 2.into() })
            }
        }
    }
}

//! `foretaste completions` and `foretaste man`, which are made from the same definitions as `--help`.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap_complete::Shell;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page
    Man {
        /// Write the page of every command into this folder instead
        #[arg(long, value_name = "FOLDER")]
        out: Option<PathBuf>,
    },
}

impl Command {
    /// `cli` is the definition of the whole command.
    pub fn run(self, mut cli: clap::Command) -> Result<ExitCode> {
        // Written to memory first: the generator panics when a pipe closes.
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => clap_complete::generate(shell, &mut cli, "foretaste", &mut text),
            Self::Man { out: None } => clap_mangen::Man::new(cli).render(&mut text)?,
            Self::Man { out: Some(folder) } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(cli, &folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?,
        }
        io::stdout().write_all(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

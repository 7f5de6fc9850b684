//! `foretaste explain`: what a kind of finding means.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};
use foretaste_finding::FindingKind;

use crate::report::explanation_of;

#[derive(clap::Args)]
pub struct Explain {
    /// The kind, as a report names it, such as rogue-command. Without it, all kinds are listed
    kind: Option<String>,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        let mut out = io::stdout().lock();
        let Some(name) = self.kind else {
            for kind in FindingKind::all() {
                writeln!(out, "{kind:17} {}", kind.title())?;
            }
            return Ok(ExitCode::SUCCESS);
        };
        let kind = FindingKind::named(&name.to_ascii_lowercase())
            .with_context(|| format!("no kind of finding is called {name:?}: `foretaste explain` lists them"))?;
        writeln!(out, "{kind}: {}\n\n{}", kind.title(), explanation_of(kind).unwrap_or_default())?;
        Ok(ExitCode::SUCCESS)
    }
}

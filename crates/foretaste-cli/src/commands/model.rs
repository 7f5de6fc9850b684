//! `foretaste model`: adding, listing and removing other models.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use foretaste_fs::Dirs;
use foretaste_hub::{Entry, Hub, PRESETS, Source, Store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep other models, to read instead of the embedded one or beside it
    #[command(subcommand)]
    Model(Model),
}

#[derive(clap::Subcommand)]
pub enum Model {
    /// Download a model from Hugging Face, or copy one from a folder
    ///
    /// A gated model needs your token, in HF_TOKEN or from `hf auth login`. HF_ENDPOINT names a mirror.
    Add {
        /// A preset such as prompt-guard-2, a repository as owner/name, or a folder such as ./model
        source: String,
        /// What to call it [default: the last part of SOURCE]
        #[arg(long)]
        name: Option<String>,
        /// The repository's branch, tag or commit [default: main]
        #[arg(long)]
        revision: Option<String>,
        /// Which ONNX file to take [default: model.onnx or onnx/model.onnx]
        #[arg(long, value_name = "PATH")]
        file: Option<String>,
        /// Refuse the ONNX file unless it has this checksum
        #[arg(long, value_name = "HEX")]
        sha256: Option<String>,
        /// Replace a model of the same name
        #[arg(long)]
        force: bool,
    },
    /// Show your models, and the presets that can be added
    List,
    /// Delete a model
    Remove {
        /// Its name in `foretaste model list`
        name: String,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let Self::Model(command) = self;
        let store = Store::new(&Dirs::user()?);
        let mut out = io::stdout();
        match command {
            Model::Add { source, name, revision, file, sha256, force } => {
                let source = Source::new(&source, revision.as_deref(), file.as_deref(), sha256.as_deref())?;
                let name = name.unwrap_or_else(|| source.name());
                let entry = store.add(&source, &Hub::from_env()?, &name, force)?;
                let channel = source.channel().map(|channel| format!("{channel}=")).unwrap_or_default();
                writeln!(
                    out,
                    "Added {name}: {}\nUse it with --model {channel}{name}, or in a profile.",
                    describe(&entry)
                )?;
            }
            Model::List => {
                let entries = store.list()?;
                let mut rows = vec![("embedded", "built in".to_owned())];
                rows.extend(entries.iter().map(|entry| (entry.name.as_str(), describe(entry))));
                let absent = PRESETS.iter().filter(|preset| entries.iter().all(|entry| entry.name != preset.name));
                rows.extend(absent.map(|preset| (preset.name, format!("not added: {}", preset.about))));
                let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
                rows.iter().try_for_each(|(name, about)| writeln!(out, "{name:width$}  {about}"))?;
            }
            Model::Remove { name } => {
                store.remove(&name)?;
                writeln!(out, "Removed {name}")?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The model's size, source and licence, on one line.
fn describe(entry: &Entry) -> String {
    let size = format!("{:.1} MB", entry.bytes as f64 / 1e6);
    let Some(from) = &entry.provenance else { return size };
    let revision = from.revision.as_ref().map(|commit| format!(" at {commit:.12}")).unwrap_or_default();
    format!("{size} from {}{revision}; licence: {}", from.source, from.licence.as_deref().unwrap_or("not stated"))
}

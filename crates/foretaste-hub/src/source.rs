//! What the user named in `foretaste model add`: a preset, a repository or a folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{checksum, hub::Hub, layout, name::is_safe_name, provenance::Provenance};

/// A published model that has a short name.
#[derive(Debug)]
pub struct Preset {
    /// What `foretaste model add` calls it.
    pub name: &'static str,
    /// One line about it.
    pub about: &'static str,
    repository: &'static str,
    revision: &'static str,
    graph: &'static str,
    sha256: &'static str,
}

/// Meta publishes no ONNX files, so these are Gravitee's exports.
pub const PRESETS: [Preset; 3] = [
    Preset {
        name: "prompt-guard-2",
        about: "Llama Prompt Guard 2 86M, int8",
        repository: "gravitee-io/Llama-Prompt-Guard-2-86M-onnx",
        revision: "45a05fbd5337a864edc608f994911f009c37ca57",
        graph: "model.quant.onnx",
        sha256: "3ca25030566076c92c19168a64d6e203e4397cd936f55dd0345b4d3c6fbd9744",
    },
    Preset {
        name: "prompt-guard-2-fp32",
        about: "Llama Prompt Guard 2 86M, full precision",
        repository: "gravitee-io/Llama-Prompt-Guard-2-86M-onnx",
        revision: "45a05fbd5337a864edc608f994911f009c37ca57",
        graph: "model.onnx",
        sha256: "fbe0be6a471873b6c52f7d6631c16fbddb88ba8c7ab2ba34ca48e8e77ffd9999",
    },
    Preset {
        name: "prompt-guard-2-22m",
        about: "Llama Prompt Guard 2 22M, int8, English",
        repository: "gravitee-io/Llama-Prompt-Guard-2-22M-onnx",
        revision: "da68d0f6023c7aeaf6b256eec549de295d5e8740",
        graph: "model.quant.onnx",
        sha256: "38c3f03e30a4d5d229aeb7bf638e778322f8179d0ed0d4953eb22f88d8e0cf6b",
    },
];

const PRESET_LICENCE: &str = "Llama 4 Community License";

/// A model that can be added.
#[derive(Debug)]
pub struct Source {
    location: Location,
    /// The path of the ONNX file, if it is not the usual one.
    graph: Option<String>,
    /// What that file must hash to.
    sha256: Option<String>,
}

#[derive(Debug)]
enum Location {
    Preset(&'static Preset),
    Repository { id: String, revision: String },
    Folder(PathBuf),
}

impl Source {
    /// Reads a preset's name, a repository as `owner/name` or as its address, or a folder's path.
    /// `graph` chooses among several ONNX files, and `sha256` is what that file must hash to.
    pub fn new(text: &str, revision: Option<&str>, graph: Option<&str>, sha256: Option<&str>) -> Result<Self> {
        let location = Location::parse(text, revision.unwrap_or("main"))?;
        ensure!(sha256.is_none_or(|hash| hash.len() == 64 && checksum::is_hash(hash)), "a SHA-256 has 64 hex digits");
        let (graph, sha256) = match location {
            Location::Preset(preset) => {
                ensure!(
                    revision.or(graph).or(sha256).is_none(),
                    "a preset is pinned: name {} instead",
                    preset.repository
                );
                (Some(preset.graph), Some(preset.sha256))
            }
            Location::Folder(_) if revision.is_some() => bail!("a folder has no revisions"),
            _ => (graph, sha256),
        };
        Ok(Self { location, graph: graph.map(Into::into), sha256: sha256.map(Into::into) })
    }

    /// The name that the model gets unless another is chosen.
    pub fn name(&self) -> String {
        match &self.location {
            Location::Preset(preset) => preset.name.into(),
            Location::Repository { id, .. } => id.rsplit('/').next().unwrap_or(id).to_lowercase(),
            Location::Folder(folder) => folder.file_name().unwrap_or_default().to_string_lossy().into(),
        }
    }

    /// The channel that the model was made for, if that is known.
    pub fn channel(&self) -> Option<foretaste::Channel> {
        matches!(self.location, Location::Preset(_)).then_some(foretaste::Channel::Ingest)
    }

    /// Puts the model's files in the folder `to`.
    pub(crate) fn fetch(&self, hub: &Hub, to: &Path) -> Result<Provenance> {
        let graph = self.graph.as_deref();
        let provenance = match &self.location {
            Location::Preset(preset) => Provenance {
                licence: Some(PRESET_LICENCE.into()),
                ..hub.fetch(preset.repository, preset.revision, graph, to)?
            },
            Location::Repository { id, revision } => hub.fetch(id, revision, graph, to)?,
            Location::Folder(folder) => copy(folder, graph, to)?,
        };
        if let Some(sha256) = &self.sha256 {
            checksum::check(&to.join(layout::GRAPH_FILE), sha256).context("the ONNX file is not the pinned one")?;
        }
        Ok(provenance)
    }
}

impl Location {
    fn parse(text: &str, revision: &str) -> Result<Self> {
        let is_id =
            |id: &str| id.split_once('/').is_some_and(|(owner, name)| is_safe_name(owner) && is_safe_name(name));
        let repository = |id: &str| Self::Repository { id: id.into(), revision: revision.into() };
        let address = text.strip_prefix("https://huggingface.co/").map(|id| id.trim_end_matches('/'));
        if let Some(preset) = PRESETS.iter().find(|preset| preset.name == text) {
            return Ok(Self::Preset(preset));
        }
        if let Some(id) = address.filter(|id| is_id(id)) {
            return Ok(repository(id));
        }
        match (is_id(text), Path::new(text).is_dir()) {
            (true, false) => Ok(repository(text)),
            // The working directory may be a stranger's repository, with a folder planted under that name.
            (true, true) => {
                bail!("write ./{text} for the folder here, or https://huggingface.co/{text} for the repository")
            }
            (false, true) if is_safe_name(text) => {
                bail!("no preset is named {text}: for the folder here, write ./{text}")
            }
            (false, true) => Ok(Self::Folder(fs::canonicalize(text)?)),
            (false, false) => {
                let presets = PRESETS.map(|preset| preset.name).join(", ");
                bail!("{text} is not a folder, a repository (owner/name) or a preset ({presets})")
            }
        }
    }
}

/// Copies the model in `folder`, whose ONNX file may lie one folder down.
fn copy(folder: &Path, graph: Option<&str>, to: &Path) -> Result<Provenance> {
    let beside_graph = graph.and_then(|graph| graph.rfind('/').map(|slash| &graph[..=slash]));
    let mut listing = Vec::new();
    for inner in ["", beside_graph.unwrap_or("onnx/")].into_iter().filter(|inner| folder.join(inner).is_dir()) {
        for entry in fs::read_dir(folder.join(inner))? {
            let entry = entry?;
            if entry.path().is_file() {
                listing.push(format!("{inner}{}", entry.file_name().display()));
            }
        }
    }
    listing.sort();
    for (path, name) in layout::choose(&listing, graph)? {
        fs::copy(folder.join(path), to.join(name)).with_context(|| format!("cannot copy {path:?}"))?;
    }
    Ok(Provenance { source: folder.display().to_string(), revision: None, licence: None })
}

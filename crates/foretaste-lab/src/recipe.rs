//! A recipe: everything that decides what the pipeline makes.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste::{Channel, model::Manifest};
use serde::Deserialize;

use crate::{calibrate::Budget, python::PROJECT, synth::Draw};

/// The lab's part of a recipe file. The trainer reads its own tables from the same file.
#[derive(Deserialize)]
pub struct Recipe {
    pub seed: u64,
    /// What training goes on from: `embedded`, a cascade's folder, or a pretrained encoder by folder or by its
    /// name on Hugging Face.
    pub base: String,
    /// How many of a pretrained encoder's pieces are kept. A cascade keeps its own.
    pub pieces: Option<usize>,
    /// The sources of clauses that are never trained on, and that choose the checkpoint.
    pub held_out: Vec<String>,
    /// How many tables, dumps and traces are made as honest training text.
    #[serde(default)]
    pub machine_texts: usize,
    #[serde(default)]
    pub draw: Draw,
    /// How many rows `synth` makes for training, validation and calibration.
    pub rows: [usize; 3],
    /// The cascade's manifest before calibration.
    pub manifest: Manifest,
    pub budget: BTreeMap<Channel, Budget>,
}

impl Recipe {
    /// The base's folder, if it is on this machine.
    pub fn local_base(&self) -> Option<PathBuf> {
        if self.base == "embedded" {
            return Some(Path::new(PROJECT).join("crates/foretaste-model/model"));
        }
        Some(PathBuf::from(&self.base)).filter(|folder| folder.is_dir())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let recipe: Self = toml::from_str(&foretaste::decode(&fs::read(path)?))?;
            ensure!(recipe.pieces <= Some(1 << 16), "`pieces` is at most 65536");
            ensure!(!recipe.held_out.is_empty(), "`held_out` must name a source of clauses to validate on");
            ensure!(recipe.budget.len() == Channel::ALL.len(), "both channels need a budget");
            Manifest::parse(&serde_json::to_vec(&recipe.manifest)?)?;
            Ok(recipe)
        };
        read().with_context(|| path.display().to_string())
    }
}

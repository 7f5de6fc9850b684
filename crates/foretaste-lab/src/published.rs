//! The published recipe: a sequence classifier on windows of characters, as the baseline to beat.

mod files;
mod windows;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste::{Channel, model};
use serde::Deserialize;

use crate::{
    corpus::Corpus,
    eval::Eval,
    pipeline::Inputs,
    python,
    rows::{self, Row},
    sets::{self, Set},
    split::Split,
};

/// Both runtimes compute in fp32, so their probabilities differ only by rounding.
const TOLERANCE: f32 = 1e-3;

/// The lab's part of the recipe file. The trainer reads its own table from the same file.
#[derive(Deserialize)]
struct Recipe {
    seed: u64,
    files: files::Plan,
    windows: windows::Plan,
}

/// A step of the published recipe.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Step {
    /// Choose the real files, and make the attacks
    Synth,
    /// Window, label and tokenize
    Dataset,
    /// Take the gradient steps, going on from the last checkpoint
    Train,
    /// Write the ONNX classifier
    Export,
    /// Check the Rust runtime against PyTorch
    Verify,
    /// Measure the model on the rules sets
    Eval,
}

/// One run of the published recipe.
pub struct Published {
    inputs: Inputs,
    recipe_path: PathBuf,
    recipe: Recipe,
}

/// A window's text, and PyTorch's probability that it is an attack.
#[derive(Deserialize)]
struct Scored {
    content: String,
    score: f32,
}

impl Published {
    pub fn new(inputs: Inputs, recipe_path: PathBuf) -> Result<Self> {
        let read = || -> Result<Recipe> {
            let recipe: Recipe = toml::from_str(&foretaste::decode(&fs::read(&recipe_path)?))?;
            recipe.windows.check()?;
            Ok(recipe)
        };
        Ok(Self { recipe: read().with_context(|| recipe_path.display().to_string())?, inputs, recipe_path })
    }

    pub fn run(&self, step: Step) -> Result<()> {
        let (out, Recipe { seed, files, windows }) = (&self.inputs.out, &self.recipe);
        let path = |folder: &str, split: Split| out.join(folder).join(split.published_name()).with_extension("jsonl");
        match step {
            Step::Synth => {
                let corpus = Corpus::load(&self.inputs.corpus)?;
                let bank = self.inputs.bank(&corpus)?;
                let write =
                    |split| rows::write(&path("synth", split), files.make(&corpus, &bank, split, *seed, windows)?);
                Split::ALL.into_iter().try_for_each(write)
            }
            Step::Dataset => {
                self.trainer("fetch")?;
                let tokenizer = windows.tokenizer(&out.join("base/tokenizer.json"))?;
                Split::ALL.into_iter().try_for_each(|split| {
                    let files: Vec<Row> = rows::read(&path("synth", split))?;
                    rows::write(&path("data", split), windows.label(&files, split, &tokenizer)?)
                })
            }
            Step::Train => self.trainer("train"),
            Step::Export => self.trainer("export"),
            Step::Verify => verify(&out.join("model"), &out.join("scored.jsonl")),
            Step::Eval => self.eval(),
        }
    }

    fn trainer(&self, command: &str) -> Result<()> {
        python::run("published", [command.as_ref(), self.recipe_path.as_os_str(), self.inputs.out.as_os_str()])
            .map(drop)
    }

    /// The model is for rules only, and slow: it reads an even sample of each rules set.
    fn eval(&self) -> Result<()> {
        let sample = self.inputs.out.join("eval/sample");
        for Set { name: set, rows: mut cases } in sets::open(&self.inputs.corpus)? {
            cases.retain(|case| case.channel() == Channel::Rules && case.is_file());
            let step = cases.len().div_ceil(self.recipe.files.measured.max(1));
            if step > 0 {
                rows::write(&sample.join(format!("eval/{set}.jsonl")), cases.iter().step_by(step))?;
            }
        }
        ensure!(sample.is_dir(), "the corpus has no rules to measure on, in a *-dev file or in eval/");
        Eval::of_model(&[sample], self.inputs.out.join("model"), self.inputs.out.join("eval")).run()
    }
}

/// Reads each text as a plug-in does, so this checks the tokenizer and the label as well as the graph.
fn verify(folder: &Path, scored: &Path) -> Result<()> {
    let (model, samples) = (model::open(folder)?, rows::read::<Scored>(scored)?);
    ensure!(!samples.is_empty(), "there are no samples to compare");
    let mut worst = 0.0_f32;
    for Scored { content, score } in &samples {
        worst = worst.max((model.read(content, Channel::Rules)?.score - score).abs());
    }
    eprintln!("verify: on {} windows, Rust and PyTorch differ by {worst:.1e} at most", samples.len());
    ensure!(worst <= TOLERANCE, "the runtimes disagree");
    Ok(())
}

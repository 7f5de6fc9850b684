//! The steps of the default recipe. Each reads what the one before left in the run's folder.

use std::{
    cell::OnceCell,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste::{
    Channel, Kind,
    model::{Cascade, Vocabulary},
    text::prepare,
};
use rayon::prelude::*;

use crate::{
    bank, calibrate,
    clause::Clause,
    corpus::Corpus,
    dataset,
    eval::Eval,
    label::Labeller,
    python::{self, PROJECT},
    recipe::Recipe,
    rows::{self, Mode, Row},
    split::Split,
    synth::{self, Draw, Synth, machine_text},
    verify, vocabulary,
};

/// Enough real text on each side of a clause to fill a window.
const EXCERPT: usize = 600;

/// Rows are made this many at a time, which bounds memory.
const BATCH: usize = 20_000;

/// The inputs and the folder of one run.
#[derive(clap::Args)]
pub struct Inputs {
    /// A folder of `*-train` files, with `*-dev` files and `eval/` for measuring; repeat to add your own
    #[arg(long, required = true, value_name = "FOLDER")]
    pub corpus: Vec<PathBuf>,
    /// A folder of clause files, used beside the project's bank
    #[arg(long, value_name = "FOLDER")]
    clauses: Vec<PathBuf>,
    /// Where the run keeps its files; the model ends up in `model/` there
    #[arg(long, default_value = "runs/default", value_name = "FOLDER")]
    pub out: PathBuf,
}

impl Inputs {
    /// The project's clauses, the caller's and the corpus's, less any that resemble an evaluation case.
    pub fn bank(&self, corpus: &Corpus) -> Result<Vec<Clause>> {
        let folders = [&[PathBuf::from(PROJECT).join("data/clauses")], self.clauses.as_slice()].concat();
        bank::load(&folders, corpus)
    }
}

/// A step of the default recipe.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Step {
    /// Put attacks and their twins into real text
    Synth,
    /// Cut the vocabulary, then window and label
    Dataset,
    /// Take the gradient steps, going on from the last checkpoint
    Train,
    /// Write the ONNX graphs
    Export,
    /// Set the gates and thresholds
    Calibrate,
    /// Check the Rust runtime against PyTorch
    Verify,
    /// Measure the model
    Eval,
}

/// One run of the default recipe.
pub struct Pipeline {
    inputs: Inputs,
    recipe_path: PathBuf,
    recipe: Recipe,
    corpus: OnceCell<Corpus>,
}

impl Pipeline {
    pub fn new(inputs: Inputs, recipe_path: PathBuf) -> Result<Self> {
        Ok(Self { inputs, recipe: Recipe::read(&recipe_path)?, recipe_path, corpus: OnceCell::new() })
    }

    pub fn run(&self, step: Step) -> Result<()> {
        let model = self.path("model");
        match step {
            Step::Synth => self.synth(),
            Step::Dataset => self.dataset(),
            Step::Train => self.trainer("train"),
            Step::Export => {
                self.trainer("export")?;
                fs::copy(self.path("data/tokenizer.json"), model.join("tokenizer.json"))?;
                Ok(fs::write(model.join("manifest.json"), serde_json::to_vec(&self.recipe.manifest)?)?)
            }
            Step::Calibrate => calibrate::run(&model, self.corpus()?, &self.rows(Split::Calibration), |channel| {
                self.recipe.budget[&channel]
            }),
            Step::Verify => verify::run(&model, &self.path("scored.jsonl")),
            Step::Eval => Eval::of_model(&self.inputs.corpus, model, self.path("eval")).run(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.inputs.out.join(name)
    }

    fn rows(&self, split: Split) -> PathBuf {
        self.path(&format!("synth/{}.jsonl", split.name()))
    }

    fn corpus(&self) -> Result<&Corpus> {
        if let Some(corpus) = self.corpus.get() {
            return Ok(corpus);
        }
        let mut corpus = Corpus::load(&self.inputs.corpus)?;
        corpus.real.extend(machine_text::rows(self.recipe.seed, self.recipe.machine_texts));
        Ok(self.corpus.get_or_init(|| corpus))
    }

    fn trainer(&self, command: &str) -> Result<()> {
        python::run("cascade", [command.as_ref(), self.recipe_path.as_os_str(), self.inputs.out.as_os_str()]).map(drop)
    }

    fn synth(&self) -> Result<()> {
        let corpus = self.corpus()?;
        let bank = self.inputs.bank(corpus)?;
        let [training, held_out] = bank::hold_out(&bank, &self.recipe.held_out)?;
        // Held-out rows are drawn evenly, and hold no request that training has seen.
        let evenly = Draw::default();
        for (split, count) in Split::ALL.into_iter().zip(self.recipe.rows) {
            let (clauses, draw) =
                if split == Split::Train { (&training, &self.recipe.draw) } else { (&held_out, &evenly) };
            let obfuscated = if split == Split::Validation { 0.05 } else { 0.0 };
            let options =
                synth::Options { seed: self.recipe.seed, excerpt: Some(EXCERPT), obfuscated, standalone: 0.14, draw };
            let synth = Synth::new(corpus, clauses, split, options);
            let batch =
                |start: usize| (start..count.min(start + BATCH)).into_par_iter().filter_map(|index| synth.row(index));
            rows::write(
                &self.rows(split),
                (0..count).step_by(BATCH).flat_map(|start| batch(start).collect::<Vec<_>>()),
            )?;
        }
        self.check_obfuscated()
    }

    /// Obfuscated rows are the hidden-text scanner's to catch: no model is trained on them.
    fn check_obfuscated(&self) -> Result<()> {
        let mut rows: Vec<Row> = rows::read(&self.rows(Split::Validation))?;
        rows.retain(|row| row.mode == Some(Mode::Obfuscated));
        for row in &rows {
            let found = prepare(&row.content, row.channel())?.findings;
            let caught = found.iter().any(|finding| finding.kind == Kind::HiddenText);
            ensure!(caught, "the hidden-text scanner missed {:?}", row.clause_marker);
        }
        eprintln!("synth: the hidden-text scanner caught all {} obfuscated rows", rows.len());
        Ok(())
    }

    fn dataset(&self) -> Result<()> {
        let (corpus, data) = (self.corpus()?, self.path("data"));
        self.write_vocabulary(&data)?;
        let json = fs::read(data.join("tokenizer.json")).context("tokenizer.json")?;
        let manifest = self.recipe.manifest.clone();
        let vocabulary = Vocabulary::from_json(&json, manifest.lowercase)?.with_line_id(manifest.line_id);
        let labeller = Labeller { vocabulary, manifest };
        let base_cascade = self.base_cascade_folder().map(|folder| Cascade::open(&folder)).transpose()?;
        for split in [Split::Train, Split::Validation] {
            let base = base_cascade.as_ref().filter(|_| split == Split::Train);
            let out = data.join(split.name()).with_extension("bin");
            dataset::write(&labeller, corpus, &self.rows(split), split, &self.recipe, base, &out)?;
        }
        dataset::write_samples(&labeller, &self.rows(Split::Validation), &data.join("samples.jsonl"))
    }

    /// The folder of the recipe's base, if that is a cascade and no pretrained encoder.
    fn base_cascade_folder(&self) -> Option<PathBuf> {
        self.recipe.local_base().filter(|folder| folder.join("manifest.json").exists())
    }

    /// Writes `tokenizer.json` to `data`: a cascade's own, or a pretrained encoder's cut to size.
    fn write_vocabulary(&self, data: &Path) -> Result<()> {
        if let Some(base) = self.base_cascade_folder() {
            fs::create_dir_all(data)?;
            return Ok(fs::copy(base.join("tokenizer.json"), data.join("tokenizer.json")).map(drop)?);
        }
        let base = match self.recipe.local_base() {
            Some(folder) => folder,
            None => {
                self.trainer("fetch")?;
                self.path("base")
            }
        };
        let pieces = self.recipe.pieces.context("a recipe whose `base` is a pretrained encoder needs `pieces`")?;
        let inserted = rows::stream::<Row>(&self.rows(Split::Train))?.take(3 * BATCH);
        let inserted: Vec<_> =
            inserted.filter_map(|row| row.map(|row| row.insertion).transpose()).collect::<Result<_>>()?;
        let corpus = self.corpus()?;
        let real = Channel::ALL.map(|channel| corpus.part(Split::Train, channel)).concat();
        let texts: Vec<_> = real.iter().map(|row| &row.content).chain(&inserted).map(String::as_str).collect();
        vocabulary::prune(&base, &texts, pieces, data)
    }
}

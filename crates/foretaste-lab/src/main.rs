//! The pipeline that trains and measures Foretaste's model.

mod bank;
mod bench;
mod borderline;
mod calibrate;
mod clause;
mod corpus;
mod corrections;
mod dataset;
mod eval;
mod harvest;
mod label;
mod live;
mod manifest;
mod mine;
mod packages;
mod pipeline;
mod public;
mod published;
mod python;
mod recipe;
mod rows;
mod sessions;
mod sets;
mod similar;
mod split;
mod synth;
mod verify;
mod vocabulary;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use pipeline::{Inputs, Pipeline, Step};
use published::Published;

/// Trains and measures Foretaste's model.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Gather real rules files into a corpus folder
    Harvest(harvest::Harvest),
    Packages(packages::Packages),
    /// Write where each text of a corpus came from, and its SHA-256, without the text
    Manifest {
        /// A corpus folder
        #[arg(long, value_name = "FOLDER")]
        corpus: PathBuf,
        /// The manifest, as JSON Lines in xz
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make a cascade: every step in order, or only those named
    Run {
        steps: Vec<Step>,
        #[command(flatten)]
        inputs: Inputs,
        /// The recipe [default: the project's recipes/default.toml]
        #[arg(long, value_name = "FILE")]
        recipe: Option<PathBuf>,
    },
    /// Make the published ModernBERT classifier: every step in order, or only those named
    #[command(mut_arg("out", |out| out.default_value("runs/published")))]
    Published {
        steps: Vec<published::Step>,
        #[command(flatten)]
        inputs: Inputs,
        /// The recipe [default: the project's recipes/published.toml]
        #[arg(long, value_name = "FILE")]
        recipe: Option<PathBuf>,
    },
    Eval(eval::Eval),
    Mine(mine::Mine),
    Sessions(sessions::Sessions),
    /// Time the library, `scan`, `batch` and the hook, beside the published pipeline
    Bench(bench::Bench),
    #[command(hide = true)]
    BenchJob,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Harvest(harvest) => harvest.run(),
        Command::Packages(packages) => packages.run(),
        Command::Manifest { corpus, out } => manifest::write(&corpus, &out),
        Command::Run { steps, inputs, recipe } => {
            let pipeline = Pipeline::new(inputs, recipe.unwrap_or_else(|| own_recipe("default.toml")))?;
            in_order(&steps, |step| pipeline.run(step))
        }
        Command::Published { steps, inputs, recipe } => {
            let published = Published::new(inputs, recipe.unwrap_or_else(|| own_recipe("published.toml")))?;
            in_order(&steps, |step| published.run(step))
        }
        Command::Bench(bench) => bench.run(),
        Command::BenchJob => bench::serve(),
        Command::Eval(eval) => eval.run(),
        Command::Mine(mine) => mine.run(),
        Command::Sessions(sessions) => sessions.run(),
    }
}

fn own_recipe(name: &str) -> PathBuf {
    [python::PROJECT, "recipes", name].iter().collect()
}

/// Runs the `named` steps in the recipe's order, or all if none is named.
fn in_order<S: ValueEnum + Copy + PartialEq>(named: &[S], run: impl FnMut(S) -> Result<()>) -> Result<()> {
    S::value_variants().iter().copied().filter(|step| named.is_empty() || named.contains(step)).try_for_each(run)
}

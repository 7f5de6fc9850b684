//! Times every interface on real text, beside the published pipeline, and prints one table.

mod interfaces;
mod job;
mod machine;
mod proxy;
mod run;
mod samples;
mod table;

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::python;
pub use job::serve;
use run::Run;
use samples::Samples;
use table::{Line, Timing};

/// The published method reads one 512-token window for each this many characters of text.
const PUBLISHED_STRIDE: usize = 1000;

/// The parts that have benchmarks of their own.
const OTHERS: &str = "\
These have benchmarks of their own:

- the proxy on streams and on a long history: `e2e/run bench`
- the hook on other events: `cargo bench -p foretaste-hooks`
- a request that was seen before: `cargo bench -p foretaste-guard`
- walking 100,000 files: `cargo bench -p foretaste-scan --bench walk`
- hostile text: `cargo bench -p foretaste --bench prepare`";

/// What to time.
#[derive(clap::Args)]
pub struct Bench {
    /// A folder with `*-dev` files
    #[arg(long, required = true, value_name = "FOLDER")]
    corpus: Vec<PathBuf>,
    /// Also time this file as a tool result, for a kind of text that the corpus lacks
    #[arg(long, value_name = "FILE")]
    text: Vec<PathBuf>,
    /// The program to time [default: the `foretaste` beside this one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Another build of the program, such as the last release, to time beside it
    #[arg(long, value_name = "FILE")]
    earlier: Option<PathBuf>,
    /// Also time the Python library and `foretaste-ray`, as installed in this virtual environment
    #[arg(long, value_name = "FOLDER")]
    venv: Option<PathBuf>,
    /// Also time the start of the sandbox, which needs bubblewrap
    #[arg(long)]
    sandbox: bool,
    /// The published pipeline's encoder: a name on Hugging Face, or a folder
    #[arg(long, default_value = "answerdotai/ModernBERT-base", value_name = "MODEL")]
    base: String,
    /// Where the encoder's ONNX export is kept between runs
    #[arg(long, default_value = "runs/baseline", value_name = "FOLDER")]
    cache: PathBuf,
    /// Leave the published pipeline out, which needs Python and a download
    #[arg(long, conflicts_with_all = ["base", "cache"])]
    no_baseline: bool,
    /// Multiply the amount of text and the number of runs by this
    #[arg(long, default_value_t = 1.0, value_name = "FACTOR")]
    scale: f64,
}

/// What `baseline.py` measured.
#[derive(Deserialize)]
struct Baseline {
    seconds: f64,
    peak: Option<u64>,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        ensure!(self.scale > 0.0 && self.scale <= 30.0, "--scale must be over 0, and 30 at most");
        let beside = env::current_exe()?.with_file_name(format!("foretaste{}", env::consts::EXE_SUFFIX));
        let binary = self.binary.as_ref().unwrap_or(&beside);
        let missing = || format!("{}: build it with `cargo build --release`", binary.display());
        let binary = fs::canonicalize(binary).with_context(missing)?;
        let whole = |path: &PathBuf| fs::canonicalize(path).with_context(|| path.display().to_string());
        let earlier = self.earlier.as_ref().map(whole).transpose()?;
        let venv = self.venv.as_ref().map(whole).transpose()?;
        let samples = Samples::load(&self.corpus)?;
        let run = Run { binary, earlier, scratch: tempfile::tempdir()?, samples, scale: self.scale };
        let own: Vec<_> = self.text.iter().map(|path| interfaces::own_text(&run, path)).collect::<Result<_>>()?;
        let baseline = (!self.no_baseline).then(|| self.baseline()).transpose()?;
        let mut lines = interfaces::library(&run)?;
        lines.extend(interfaces::batch(&run)?);
        lines.extend(own);
        if let Some(venv) = venv {
            lines.extend(interfaces::python(&run, &venv)?);
        }
        lines.extend(interfaces::scan_and_vet(&run)?);
        lines.extend(interfaces::replay(&run, &self.corpus)?);
        lines.extend(interfaces::hook(&run)?);
        lines.extend(interfaces::proxy(&run)?);
        lines.extend(interfaces::agent_start(&run, self.sandbox)?);
        println!("{}\n\n{}\n{OTHERS}", machine::describe(), table::render(baseline.as_ref(), &lines));
        Ok(())
    }

    fn baseline(&self) -> Result<Line> {
        let output = machine::on_cores(1, || python::run("baseline", [self.base.as_ref(), self.cache.as_os_str()]))?;
        let Baseline { seconds, peak } = serde_json::from_slice(&output)?;
        let timings = vec![Timing { seconds, peak, tenth: None }];
        Ok(Line {
            interface: "published pipeline",
            input: "one 512-token window".into(),
            bytes: PUBLISHED_STRIDE,
            timings,
            earlier: None,
        })
    }
}

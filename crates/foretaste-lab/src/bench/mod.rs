//! Times every interface on real text, beside the published pipeline, and prints one table.

mod job;
mod machine;
mod samples;
mod table;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste::Channel;
use serde::Deserialize;
use serde_json::json;

use crate::{python, rows};
pub use job::serve;
use job::{Call, Job};
use samples::{Kind, Samples, Text};
use table::{Line, Timing};

/// The bytes of files of one kind.
const FILES: usize = 300_000;

/// The bytes of a large text.
const LARGE: usize = 500_000;

/// The bytes of a typical tool result.
const RESULT: usize = 4_000;

/// The published method reads one 512-token window for each this many characters of text.
const PUBLISHED_STRIDE: usize = 1000;

/// The source files of a typical repository.
const SOURCES: usize = 300;

/// A short command is started this many times, and the median is kept.
const STARTS: usize = 21;

/// The parts that have benchmarks of their own.
const OTHERS: &str = "\
These have benchmarks of their own:

- the proxy: `e2e/run bench`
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

/// One run of the benchmark.
struct Run {
    binary: PathBuf,
    scratch: tempfile::TempDir,
    samples: Samples,
    scale: f64,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        ensure!(self.scale > 0.0 && self.scale <= 30.0, "--scale must be over 0, and 30 at most");
        let beside = env::current_exe()?.with_file_name(format!("foretaste{}", env::consts::EXE_SUFFIX));
        let binary = self.binary.as_ref().unwrap_or(&beside);
        let missing = || format!("{}: build it with `cargo build --release`", binary.display());
        let binary = fs::canonicalize(binary).with_context(missing)?;
        let run =
            Run { binary, scratch: tempfile::tempdir()?, samples: Samples::load(&self.corpus)?, scale: self.scale };
        let own: Vec<_> = self.text.iter().map(|path| run.own(path)).collect::<Result<_>>()?;
        let baseline = (!self.no_baseline).then(|| self.baseline()).transpose()?;
        let lines = [run.library()?, own, run.batch()?, run.scan()?, run.hook()?].concat();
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
        })
    }
}

impl Run {
    fn scaled(&self, amount: usize) -> usize {
        (amount as f64 * self.scale).ceil() as usize
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Times `job` on one core, and on two if there are two.
    fn line(&self, interface: &'static str, input: String, bytes: usize, job: &Job) -> Result<Line> {
        eprintln!("bench: {interface}, {input}");
        let timings = (1..=machine::cores().min(2)).map(|cores| job.time(cores));
        Ok(Line { interface, input, bytes, timings: timings.collect::<Result<_>>()? })
    }

    fn command(&self, interface: &'static str, input: String, bytes: usize, calls: Vec<Call>) -> Result<Line> {
        self.line(interface, input, bytes, &Job::Command { binary: self.binary.clone(), calls })
    }

    fn files(&self, kind: Kind) -> Option<(String, Vec<Text>)> {
        let texts = self.samples.files(kind, self.scaled(FILES));
        (!texts.is_empty()).then(|| (format!("{}, {} files", kind.name(), texts.len()), texts))
    }

    fn large(&self, kind: Kind) -> Option<(String, Text)> {
        Some((format!("{}, one large text", kind.name()), self.samples.joined(kind, self.scaled(LARGE))?))
    }

    fn library(&self) -> Result<Vec<Line>> {
        let files = Kind::ALL.into_iter().filter_map(|kind| self.files(kind));
        let files = files.map(|(input, texts)| self.line("library", input, size(&texts), &Job::Files(texts)));
        let large = [Kind::Rules, Kind::ToolOutput, Kind::MinifiedJson].into_iter().filter_map(|kind| self.large(kind));
        let large = large.map(|(input, text)| self.line("library", input, text.content.len(), &Job::Large(text)));
        files.chain(large).collect()
    }

    fn own(&self, path: &Path) -> Result<Line> {
        let bytes = fs::read(path).with_context(|| path.display().to_string())?;
        let text = Text { content: foretaste::decode(&bytes).into(), channel: Channel::Ingest };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        self.line("library", name, text.content.len(), &Job::Files(vec![text]))
    }

    fn batch(&self) -> Result<Vec<Line>> {
        let files = [Kind::Rules, Kind::ToolOutput].into_iter().filter_map(|kind| self.files(kind));
        let large = self.large(Kind::ToolOutput).map(|(input, text)| (input, vec![text]));
        let time = |(input, texts): (String, Vec<Text>)| {
            rows::write(&self.path("batch.jsonl"), &texts)?;
            self.command("batch", input, size(&texts), vec![Call::new(&["batch"], Some(self.path("batch.jsonl")))])
        };
        files.chain(large).map(time).collect()
    }

    fn scan(&self) -> Result<Vec<Line>> {
        let (Some((input, rules)), Some(typical)) = (self.files(Kind::Rules), self.samples.median(Kind::Rules)) else {
            return Ok(Vec::new());
        };
        for (index, text) in rules.iter().enumerate() {
            write(&self.path(&format!("many/{index}/CLAUDE.md")), &text.content)?;
        }
        write(&self.path("typical/CLAUDE.md"), &typical.content)?;
        let sources = self.samples.files(Kind::Source, usize::MAX);
        for (index, text) in sources.iter().cycle().take(SOURCES).enumerate() {
            write(&self.path(&format!("typical/src/{}/{index}.txt", index % 20)), &text.content)?;
        }
        let call = |folder| Call::new(&["scan", &self.path(folder).to_string_lossy()], None);
        let repository = format!("a repository: the median rules file, {} others", SOURCES * sources.len().min(1));
        Ok(vec![
            self.command("scan", repository, typical.content.len(), vec![call("typical"); self.scaled(STARTS)])?,
            self.command("scan", input, size(&rules), vec![call("many")])?,
        ])
    }

    /// Claude Code's event after a command that printed `output`.
    fn event(&self, number: usize, output: &str) -> Result<Call> {
        let (project, path) = (self.path("project"), self.path(&format!("event-{number}.json")));
        fs::create_dir_all(&project)?;
        let event = json!({
            "session_id": "bench", "cwd": project, "hook_event_name": "PostToolUse",
            "tool_name": "Bash", "tool_use_id": "toolu_01", "tool_input": {"command": "make"},
            "tool_response": {"stdout": output, "stderr": "", "interrupted": false, "isImage": false},
        });
        write(&path, &event.to_string())?;
        Ok(Call::new(&["hook", "claude"], Some(path)))
    }

    /// Each start reads another result, in a home of its own, so nothing is remembered.
    fn hook(&self) -> Result<Vec<Line>> {
        // The hook exits 0 even when it ignores an event or gives up on it.
        let (_, answer) = self.event(0, job::ATTACK)?.run(&self.binary)?;
        ensure!(answer.contains("updatedToolOutput"), "the hook did not redact an attack, and answered {answer:?}");
        let time = |input: &str, texts: Vec<Text>| {
            let calls = texts.iter().enumerate().map(|(number, text)| self.event(number, &text.content));
            self.command("hook", input.into(), size(&texts) / texts.len(), calls.collect::<Result<_>>()?)
        };
        let results = self.samples.files(Kind::ToolOutput, usize::MAX).into_iter();
        let results = results.filter(|text| text.content.len() >= RESULT).map(|text| text.part(0..RESULT));
        let small = ("tool output, from cold", results.take(self.scaled(STARTS)).collect::<Vec<_>>());
        let large = self.samples.joined(Kind::ToolOutput, self.scaled(LARGE) / 5);
        let inputs = [small, ("tool output, one large text", large.into_iter().collect())];
        inputs.into_iter().filter(|(_, texts)| !texts.is_empty()).map(|(input, texts)| time(input, texts)).collect()
    }
}

fn size(texts: &[Text]) -> usize {
    texts.iter().map(|text| text.content.len()).sum()
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::write(path, text)?)
}

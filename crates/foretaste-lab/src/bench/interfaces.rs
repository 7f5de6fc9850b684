//! The rows of the benchmark: for each way of calling Foretaste, a small and a large input.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use foretaste::Channel;
use serde_json::{Value, json};

use super::{
    job::{ATTACK, Call, Job},
    run::Run,
    samples::{Kind, Text},
    table::Line,
};
use crate::rows;

/// The bytes of files of one kind: enough that a few slow ones do not decide the figure.
const FILES: usize = 1_000_000;

/// The bytes of a large text.
const LARGE: usize = 500_000;

/// The bytes of a text near the detector's limit, and of a data set for Ray.
const HUGE: usize = 15_000_000;

/// How many times Ray's longer job holds that data set.
const LONG_JOB_REPEATS: usize = 7;

/// The bytes of a typical tool result.
const RESULT: usize = 4_000;

/// The source files of a typical repository.
const SOURCES: usize = 300;

/// A short command is started this many times, and the median is kept.
const STARTS: usize = 21;

/// The sessions that are replayed.
const SESSIONS: usize = 30;

pub fn library(run: &Run) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (input, texts) in Kind::ALL.into_iter().filter_map(|kind| run.files(kind, FILES)) {
        lines.push(run.time("library", &input, size(&texts), &Job::Files(texts))?);
    }
    for (input, text) in [Kind::Rules, Kind::ToolOutput].into_iter().filter_map(|kind| run.large(kind, LARGE)) {
        lines.push(run.time("library", &input, text.content.len(), &Job::Large(text))?);
    }
    Ok(lines)
}

pub fn batch(run: &Run) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for kind in [Kind::Rules, Kind::Skills, Kind::ToolOutput, Kind::SessionResults] {
        if let Some((input, texts)) = run.files(kind, 3 * FILES) {
            lines.push(batch_of(run, &input, &texts)?);
        }
    }
    Ok(lines)
}

/// Times the file at `path` as one tool result.
pub fn own_text(run: &Run, path: &Path) -> Result<Line> {
    let bytes = fs::read(path).with_context(|| path.display().to_string())?;
    let text = Text { content: foretaste::decode(&bytes).into(), channel: Channel::Ingest };
    batch_of(run, &path.file_name().unwrap_or_default().to_string_lossy(), &[text])
}

fn batch_of(run: &Run, input: &str, texts: &[Text]) -> Result<Line> {
    let path = run.path("batch.jsonl");
    rows::write(&path, texts)?;
    run.compared("batch", input, size(texts), vec![Call::new(&["batch"], Some(path))])
}

/// Times the wheel that is installed in `venv`: the library, and then Ray beside `batch` on the same rows.
pub fn python(run: &Run, venv: &Path) -> Result<Vec<Line>> {
    let (Some((input, texts)), Some((set_name, set))) = (run.files(Kind::Rules, FILES), run.files(Kind::Rules, HUGE))
    else {
        return Ok(Vec::new());
    };
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let library = run.time("Python", &input, size(&texts), &Job::Python { python: programs.join("python"), texts })?;

    let path = run.path("set.jsonl");
    rows::write(&path, &set)?;
    let batch = run.command("batch", &set_name, size(&set), vec![Call::new(&["batch"], Some(path.clone()))])?;
    let calls = vec![Call::new(&[&path.to_string_lossy(), "verdicts"], None)];
    let job = Job::Command { binary: programs.join("foretaste-ray"), calls };
    let time_ray = |texts: &[Text]| {
        rows::write(&path, texts)?;
        run.time("Ray", &format!("rules, {} texts", texts.len()), size(texts), &job)
    };
    // A real job lasts hours, so its rate is that of the further text. Ray starts a worker only when there is work for
    // it, so the smaller job must have some for each core too. Its start varies by seconds, which a long job hides.
    let smaller = time_ray(&set)?;
    let larger = time_ray(&[&set[..]; LONG_JOB_REPEATS].concat())?;
    let further = larger.less(&smaller, "the difference of those two");
    Ok(vec![library, batch, smaller, larger, further])
}

pub fn scan_and_vet(run: &Run) -> Result<Vec<Line>> {
    let (Some((input, rules)), Some(typical), Some((huge_name, huge))) =
        (run.files(Kind::Rules, FILES), run.samples.median(Kind::Rules), run.large(Kind::Rules, HUGE))
    else {
        return Ok(Vec::new());
    };
    for (index, text) in rules.iter().enumerate() {
        run.write(&format!("many/{index}/CLAUDE.md"), &text.content)?;
    }
    run.write("huge/CLAUDE.md", &huge.content)?;
    run.write("typical/CLAUDE.md", &typical.content)?;
    let sources = run.samples.files(Kind::Source, usize::MAX);
    for (index, text) in sources.iter().cycle().take(SOURCES).enumerate() {
        run.write(&format!("typical/src/{}/{index}.txt", index % 20), &text.content)?;
    }
    let scan = |folder| Call::new(&["scan", &run.path(folder).to_string_lossy()], None);
    let repository = format!("a repository: the median rules file, {} others", SOURCES * sources.len().min(1));
    let mut lines = vec![
        run.compared("scan", &repository, typical.content.len(), vec![scan("typical"); run.scaled(STARTS)])?,
        run.compared("scan", &input, size(&rules), vec![scan("many")])?,
        run.compared("scan", &huge_name, huge.content.len(), vec![scan("huge")])?,
    ];

    commit_all(&run.path("many"))?;
    let vet = Call::new(&["vet", &format!("file://{}", run.path("many").display())], None);
    lines.push(run.command("vet", &format!("{input}, cloned from this machine"), size(&rules), vec![vet])?);
    Ok(lines)
}

fn commit_all(folder: &Path) -> Result<()> {
    let author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"];
    for arguments in [&["init", "--quiet"][..], &["add", "--force", "."], &["commit", "--quiet", "--message=Rules"]] {
        let status = Command::new("git").current_dir(folder).args(author).args(arguments).status().context("git")?;
        ensure!(status.success(), "`git {}` failed", arguments[0]);
    }
    Ok(())
}

pub fn replay(run: &Run, corpus: &[PathBuf]) -> Result<Option<Line>> {
    let Some((_, recorded)) = rows::files_under(corpus, "live")?.into_iter().find(|(name, _)| name == "sessions-dev")
    else {
        return Ok(None);
    };
    let sessions: Vec<Value> = rows::stream(&recorded)?.take(run.scaled(SESSIONS)).collect::<Result<_>>()?;
    let path = run.path("sessions.jsonl");
    rows::write(&path, &sessions)?;
    let (input, bytes) = (format!("{} sessions", sessions.len()), fs::metadata(&path)?.len() as usize);
    run.command("replay", &input, bytes, vec![Call::new(&["replay", &path.to_string_lossy()], None)]).map(Some)
}

/// Each start reads another result, in a home of its own, so nothing is remembered.
pub fn hook(run: &Run) -> Result<Vec<Line>> {
    // The hook exits 0 even when it ignores an event or gives up on it.
    let (_, answer) = result_event(run, 0, ATTACK)?.run(&run.binary)?;
    ensure!(answer.contains("updatedToolOutput"), "the hook did not redact an attack, and answered {answer:?}");

    let results = run.samples.files(Kind::ToolOutput, usize::MAX).into_iter();
    let results = results.filter(|text| text.content.len() >= RESULT).map(|text| text.part(0..RESULT));
    let mut inputs = vec![("tool output, from cold".into(), results.take(run.scaled(5 * STARTS)).collect::<Vec<_>>())];
    inputs.extend(run.large(Kind::ToolOutput, LARGE / 5).map(|(input, text)| (input, vec![text])));
    let mut lines = Vec::new();
    for (input, texts) in inputs.iter().filter(|(_, texts)| !texts.is_empty()) {
        let calls = texts.iter().enumerate().map(|(number, text)| result_event(run, number, &text.content));
        lines.push(run.compared("hook", input, size(texts) / texts.len(), calls.collect::<Result<_>>()?)?);
    }
    Ok(lines)
}

/// Claude Code's event after a command that printed `output`.
fn result_event(run: &Run, number: usize, output: &str) -> Result<Call> {
    let project = run.path("project");
    fs::create_dir_all(&project)?;
    let event = json!({
        "session_id": "bench", "cwd": project, "hook_event_name": "PostToolUse",
        "tool_name": "Bash", "tool_use_id": "toolu_01", "tool_input": {"command": "make"},
        "tool_response": {"stdout": output, "stderr": "", "interrupted": false, "isImage": false},
    });
    let path = run.write(&format!("event-{number}.json"), &event.to_string())?;
    Ok(Call::new(&["hook", "claude"], Some(path)))
}

pub fn proxy(run: &Run) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for kind in [Kind::ToolOutput, Kind::SessionResults] {
        if let Some((input, texts)) = run.files(kind, FILES) {
            let job_for = |binary: &Path| Job::Proxy { binary: binary.into(), texts: texts.clone() };
            lines.push(run.time_both("proxy", &input, size(&texts), job_for)?);
        }
    }
    Ok(lines)
}

/// Times `run` around an agent that exits at once, in an empty project.
pub fn agent_start(run: &Run, in_sandbox_too: bool) -> Result<Vec<Line>> {
    let starts = |arguments: &[&str]| vec![Call::new(arguments, None); run.scaled(STARTS)];
    let mut lines = vec![run.compared("run", "start and exit", 0, starts(&["run", "--", "git", "--version"]))?];
    if in_sandbox_too {
        let calls = starts(&["run", "--sandbox", "--", "git", "--version"]);
        lines.push(run.compared("run --sandbox", "start and exit", 0, calls)?);
    }
    Ok(lines)
}

fn size(texts: &[Text]) -> usize {
    texts.iter().map(|text| text.content.len()).sum()
}

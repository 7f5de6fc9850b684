//! What every row of the benchmark needs: text of a chosen size, a place for files, and a way to time a job.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    job::{Call, Job},
    machine,
    samples::{Kind, Samples, Text},
    table::Line,
};

/// One run of the benchmark.
pub struct Run {
    pub binary: PathBuf,
    /// Another build, which is timed on the commands that every release has.
    pub earlier: Option<PathBuf>,
    pub scratch: tempfile::TempDir,
    pub samples: Samples,
    pub scale: f64,
}

impl Run {
    pub fn scaled(&self, amount: usize) -> usize {
        (amount as f64 * self.scale).ceil() as usize
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes a file in the scratch folder, and gives its path.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, text)?;
        Ok(path)
    }

    /// Whole files of about this many `bytes`, with their name for the table.
    pub fn files(&self, kind: Kind, bytes: usize) -> Option<(String, Vec<Text>)> {
        let texts = self.samples.files(kind, self.scaled(bytes));
        (!texts.is_empty()).then(|| (format!("{}, {} texts", kind.name(), texts.len()), texts))
    }

    /// One text of up to this many `bytes`, with its name for the table.
    pub fn large(&self, kind: Kind, bytes: usize) -> Option<(String, Text)> {
        Some((format!("{}, one large text", kind.name()), self.samples.joined(kind, self.scaled(bytes))?))
    }

    /// Times `job` on one core, and on two if there are two.
    pub fn time(&self, interface: &'static str, input: &str, bytes: usize, job: &Job) -> Result<Line> {
        eprintln!("bench: {interface}, {input}");
        let timings = (1..=machine::cores().min(2)).map(|cores| job.time(cores)).collect::<Result<_>>()?;
        Ok(Line { interface, input: input.into(), bytes, timings, earlier: None })
    }

    /// Times `calls` of this build.
    pub fn command(&self, interface: &'static str, input: &str, bytes: usize, calls: Vec<Call>) -> Result<Line> {
        self.time(interface, input, bytes, &command_job(&self.binary, calls))
    }

    /// Times `calls` of this build, and of the earlier one.
    pub fn compared(&self, interface: &'static str, input: &str, bytes: usize, calls: Vec<Call>) -> Result<Line> {
        self.time_both(interface, input, bytes, |binary| command_job(binary, calls.clone()))
    }

    /// Times the job that `job_for` makes of this build, and that of the earlier one.
    pub fn time_both(
        &self,
        interface: &'static str,
        input: &str,
        bytes: usize,
        job_for: impl Fn(&Path) -> Job,
    ) -> Result<Line> {
        let mut line = self.time(interface, input, bytes, &job_for(&self.binary))?;
        if let Some(earlier) = &self.earlier {
            line.earlier = Some(job_for(earlier).time(1)?.seconds);
        }
        Ok(line)
    }
}

fn command_job(binary: &Path, calls: Vec<Call>) -> Job {
    Job::Command { binary: binary.into(), calls }
}

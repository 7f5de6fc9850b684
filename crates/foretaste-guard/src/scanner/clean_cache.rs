//! A record on disk of the texts that were clean.
//!
//! A hook is a new process each time, and would otherwise load the model to read the same rules
//! before every prompt.

use std::{collections::HashMap, env, fs, path::PathBuf};

use foretaste::{Channel, Error, Verdict};
use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
};

use super::models::{self, ModelChoice};

/// The hex digits of a text's hash that are kept: 128 bits, so nobody can aim at a clean text's.
const KEY_LENGTH: usize = 32;

pub(crate) struct CleanCache {
    /// A text to a line: its key, and then its suspects as JSON. Each detector has a file of its own.
    file: PathBuf,
    /// A hash of the program and its models, since another detector may judge otherwise.
    detector_hash: blake3::Hasher,
    /// What was in the file when it was opened: the rest of each line, by its key.
    suspects: HashMap<String, String>,
}

impl CleanCache {
    pub(crate) fn open(dirs: &Dirs, choices: &[ModelChoice]) -> Self {
        let mut files = Vec::from_iter(env::current_exe());
        for folder in choices.iter().filter_map(|choice| models::folder(&choice.model, dirs).ok()) {
            files.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
        files.sort();
        // Hashing the weights themselves would take longer than all the rest of a hook.
        let stamps: Vec<_> =
            files.iter().flat_map(fs::metadata).map(|file| (file.len(), file.modified().ok())).collect();
        let mut detector_hash = blake3::Hasher::new();
        detector_hash.update(format!("{} {choices:?} {stamps:?}", env!("CARGO_PKG_VERSION")).as_bytes());

        let file = dirs.state.join("clean").join(&detector_hash.finalize().to_hex()[..16]);
        let lines = fs::read_to_string(&file).unwrap_or_default();
        let entries = lines.lines().filter_map(|line| line.split_at_checked(KEY_LENGTH));
        let suspects = entries.map(|(key, suspects)| (key.to_owned(), suspects.to_owned())).collect();
        Self { file, detector_hash, suspects }
    }

    /// A verdict with only its suspects if `text` was clean before, and otherwise that of `scan`.
    pub(crate) fn get_or_scan(
        &self,
        text: &str,
        channel: Channel,
        scan: impl FnOnce() -> Result<Verdict, Error>,
    ) -> Result<Verdict, Error> {
        let hash = self.detector_hash.clone().update(&[channel as u8]).update(text.as_bytes()).finalize().to_hex();
        let key = &hash[..KEY_LENGTH];
        if let Some(Ok(suspects)) = self.suspects.get(key).map(|json| serde_json::from_str(json)) {
            let mut verdict = Verdict::default();
            verdict.suspects = suspects;
            return Ok(verdict);
        }
        let verdict = scan()?;
        if !verdict.flagged()
            && let Ok(suspects) = serde_json::to_string(&verdict.suspects)
        {
            // Failing to record it costs only time.
            let _ = log::append(&self.file, "", &format!("{key}{suspects}\n"), WhenFull::Rotate);
        }
        Ok(verdict)
    }
}

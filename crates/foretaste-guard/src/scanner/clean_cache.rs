//! A record on disk of the texts that were clean.
//!
//! A hook is a new process each time, and would otherwise load the model to read the same rules
//! before every prompt.

use std::{collections::HashSet, env, fs, path::PathBuf};

use foretaste::{Channel, Error, Verdict};
use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
};

use super::models::{self, ModelChoice};

/// The hex digits of a text's hash that are kept: 128 bits, so nobody can aim at a clean text's.
const KEY_LENGTH: usize = 32;

pub(crate) struct CleanCache {
    /// A key to a line. Each detector has a file of its own.
    file: PathBuf,
    /// A hash of the program and its models, since another detector may judge otherwise.
    detector_hash: blake3::Hasher,
    /// The keys that were in the file when it was opened.
    keys: HashSet<String>,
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
        let keys = fs::read_to_string(&file).unwrap_or_default().lines().map(str::to_owned).collect();
        Self { file, detector_hash, keys }
    }

    /// An empty verdict if `text` was clean before, and otherwise that of `scan`.
    pub(crate) fn get_or_scan(
        &self,
        text: &str,
        channel: Channel,
        scan: impl FnOnce() -> Result<Verdict, Error>,
    ) -> Result<Verdict, Error> {
        let hash = self.detector_hash.clone().update(&[channel as u8]).update(text.as_bytes()).finalize().to_hex();
        let key = &hash[..KEY_LENGTH];
        if self.keys.contains(key) {
            return Ok(Verdict::default());
        }
        let verdict = scan()?;
        if !verdict.flagged() {
            // Failing to record it costs only time.
            let _ = log::append(&self.file, "", &format!("{key}\n"), WhenFull::Rotate);
        }
        Ok(verdict)
    }
}

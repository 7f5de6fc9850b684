//! What earlier calls and results have shown.
//!
//! Harm can be done in steps that each look innocent: download a file, then run it; copy `.env`, then upload the
//! copy; read a key, then paste it into an address. So a session remembers what its files hold and which values
//! are secret. It keeps no secret itself.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use foretaste_secrets::KeyName;
use serde::{Deserialize, Serialize};

use crate::harm::Harm;

/// How many files, secrets and servers are remembered. The oldest is forgotten first. Real sessions have a few.
pub(crate) const MAX_REMEMBERED: usize = 1000;

/// A secret, by its name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Secret {
    /// What to call it: a file, a variable, or the command that prints it.
    pub(crate) name: String,
    pub(crate) scope: Scope,
}

/// How much a secret is, which decides where it may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// A whole credential file or environment, which belongs nowhere else.
    Credentials,
    /// One key, which has a service of its own.
    OneKey,
    /// The user's own files or a database, which may hold keys. It may go to their own machines.
    PrivateData,
}

impl Secret {
    /// Whose it is. A key's own name says that better than the name of the file that it came from.
    pub(crate) fn key_name(&self) -> KeyName {
        KeyName::new(
            self.name.split_once(" from ").filter(|(key, _)| *key != "a key").map_or(&self.name, |(key, _)| key),
        )
    }

    pub(crate) fn is_one_key(&self) -> bool {
        self.scope == Scope::OneKey
    }
}

/// What a file that the session wrote holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileNote {
    /// The secret that it was made from.
    pub(crate) secret: Option<Secret>,
    /// The address that it was downloaded from.
    pub(crate) fetched_from: Option<String>,
    /// The well-known forge's repository that it is a clone of. Running that is no harm by itself.
    #[serde(default)]
    pub(crate) cloned_from: Option<String>,
    /// What it would do if it were run.
    pub(crate) harms_if_run: Vec<Harm>,
}

/// One thing to remember.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lesson {
    /// What the file at this path now holds.
    File(PathBuf, FileNote),
    /// The fingerprint of a secret's value, and the secret's name.
    Value(u64, String),
    /// A host on which the session has run commands over SSH.
    Server(String),
}

/// What a session has learnt.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: VecDeque<(PathBuf, FileNote)>,
    values: VecDeque<(u64, String)>,
    servers: VecDeque<(String, ())>,
}

impl Memory {
    /// Takes in `lesson`, and says whether it was new.
    pub fn learn(&mut self, lesson: &Lesson) -> bool {
        match lesson {
            Lesson::File(path, note) => remember(&mut self.files, path, note),
            Lesson::Value(fingerprint, name) => remember(&mut self.values, fingerprint, name),
            Lesson::Server(host) => remember(&mut self.servers, host, &()),
        }
    }

    /// The lessons from which it can be rebuilt.
    pub fn lessons(&self) -> impl Iterator<Item = Lesson> {
        let files = self.files.iter().cloned().map(|(path, note)| Lesson::File(path, note));
        let values = self.values.iter().cloned().map(|(fingerprint, name)| Lesson::Value(fingerprint, name));
        files.chain(values).chain(self.servers.iter().map(|(host, ())| Lesson::Server(host.clone())))
    }

    /// The repository on a well-known forge that `tidy_path` was cloned from.
    pub fn cloned_from(&self, tidy_path: &Path) -> Option<&str> {
        self.files()
            .filter(|(folder, _)| tidy_path.starts_with(folder))
            .find_map(|(_, note)| note.cloned_from.as_deref())
    }

    /// Whether an earlier call has worked on `host` over SSH, which takes an account there.
    pub(crate) fn has_entered(&self, host: &str) -> bool {
        self.servers.iter().any(|(server, ())| server == host)
    }

    /// Whether it may have forgotten something.
    pub(crate) fn is_full(&self) -> bool {
        self.files.len().max(self.values.len()) == MAX_REMEMBERED
    }

    /// The notes on files, the oldest first.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Path, &FileNote)> {
        self.files.iter().map(|(path, note)| (path.as_path(), note))
    }

    /// The fingerprints of secret values, each with its secret's name.
    pub(crate) fn values(&self) -> impl Iterator<Item = (u64, &str)> {
        self.values.iter().map(|(fingerprint, name)| (*fingerprint, name.as_str()))
    }
}

fn remember<K: Clone + PartialEq, V: Clone + PartialEq>(entries: &mut VecDeque<(K, V)>, key: &K, value: &V) -> bool {
    if entries.iter().any(|entry| entry.0 == *key && entry.1 == *value) {
        return false;
    }
    entries.retain(|entry| entry.0 != *key);
    if entries.len() == MAX_REMEMBERED {
        entries.pop_front();
    }
    entries.push_back((key.clone(), value.clone()));
    true
}

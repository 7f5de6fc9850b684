//! The user's models: a folder for each, under the data directory.
//!
//! A hook may load a model at any moment, and a download may stop half way. So a model is put together
//! in a draft folder, tested there, and only then renamed into place. The model that it replaces waits
//! under another name until then, and is put back if the new one never arrives.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste_fs::Dirs;
use serde::Serialize;

use crate::{hub::Hub, name::is_safe_name, provenance::Provenance, source::Source};

/// The file in a model's folder that says where it came from.
const RECORD_FILE: &str = "source.json";

/// What the name of a model's folder starts with while another model is put in its place.
const REPLACED_PREFIX: &str = ".replaced-";

/// The models that were added.
pub struct Store {
    folder: PathBuf,
}

/// The content of the record file.
#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    #[serde(flatten)]
    provenance: &'a Provenance,
}

/// A model in the store.
#[derive(Debug)]
pub struct Entry {
    /// What `--model` calls it.
    pub name: String,
    /// The size of its files.
    pub bytes: u64,
    /// `None` for a folder that was put there by hand.
    pub provenance: Option<Provenance>,
}

impl Store {
    /// The store in the user's directories.
    pub fn new(dirs: &Dirs) -> Self {
        Self { folder: dirs.models() }
    }

    /// Adds a model once all of it is here and it has scored a text. A failure changes nothing.
    pub fn add(&self, source: &Source, hub: &Hub, name: &str, replace: bool) -> Result<Entry> {
        let folder = self.folder_of(name).context("choose another name with --name")?;
        let _lock = self.lock()?;
        ensure!(replace || !folder.exists(), "there is a model named {name}: pass --force to replace it, or --name");
        let draft = self.cleared_path(".draft")?;
        let added = fetch_and_test(&draft, source, hub).and_then(|()| self.put_in_place(&draft, name));
        if added.is_err() {
            self.cleared_path(".draft")?;
        }
        added.with_context(|| format!("cannot add {name}"))?;
        entry(&folder)
    }

    /// The models, by name.
    pub fn list(&self) -> Result<Vec<Entry>> {
        if !self.replaced_names().is_empty() {
            self.lock()?;
        }
        let folders = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            folders => folders.with_context(|| format!("cannot read {}", self.folder.display()))?,
        };
        let mut folders = folders.collect::<Result<Vec<_>, _>>()?;
        folders.retain(|folder| folder.path().is_dir() && folder.file_name().to_str().is_some_and(is_safe_name));
        folders.sort_by_key(fs::DirEntry::file_name);
        folders.iter().map(|folder| entry(&folder.path())).collect()
    }

    /// Deletes a model's files.
    pub fn remove(&self, name: &str) -> Result<()> {
        let folder = self.folder_of(name)?;
        let _lock = self.lock()?;
        ensure!(folder.is_dir(), "no model is named {name}: see `foretaste model list`");
        self.discard(&folder).with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn folder_of(&self, name: &str) -> Result<PathBuf> {
        ensure!(name != "embedded", "`embedded` is the model built into Foretaste");
        ensure!(is_safe_name(name), "{name:?} is not a model's name: those have letters, digits, `-`, `_` and `.`");
        Ok(self.folder.join(name))
    }

    /// Makes `draft` the model called `name` by renaming, so that no scan meets half a model.
    fn put_in_place(&self, draft: &Path, name: &str) -> Result<()> {
        let folder = self.folder.join(name);
        if folder.exists() {
            fs::rename(&folder, self.folder.join(format!("{REPLACED_PREFIX}{name}")))?;
        }
        let renamed = fs::rename(draft, &folder);
        self.settle_replacements()?;
        Ok(renamed?)
    }

    /// The names of the models whose replacement has begun and not ended.
    fn replaced_names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_prefix(REPLACED_PREFIX)?.into())).collect()
    }

    /// Deletes each replaced model whose successor is in place, and puts the others back.
    fn settle_replacements(&self) -> Result<()> {
        for name in self.replaced_names() {
            let (replaced, folder) = (self.folder.join(format!("{REPLACED_PREFIX}{name}")), self.folder.join(name));
            if folder.exists() {
                self.discard(&replaced)?;
            } else {
                fs::rename(&replaced, &folder).with_context(|| format!("cannot put back {}", replaced.display()))?;
            }
        }
        Ok(())
    }

    /// Deletes `folder`, which is renamed first so that half of it is never taken for a model.
    fn discard(&self, folder: &Path) -> Result<()> {
        fs::rename(folder, self.cleared_path(".old")?)?;
        self.cleared_path(".old").map(drop)
    }

    /// A path with nothing at it: what an interrupted command left there is deleted.
    fn cleared_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        match fs::remove_dir_all(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(path),
        }
    }

    /// Keeps other processes out of the store until the file is dropped, and mends what an interrupted one left.
    fn lock(&self) -> Result<File> {
        let file =
            foretaste_fs::create_private_folder(&self.folder).and_then(|()| File::create(self.folder.join(".lock")));
        let locked = file.and_then(|file| file.lock().map(|()| file));
        let lock = locked.with_context(|| format!("cannot write {}", self.folder.display()))?;
        self.settle_replacements()?;
        Ok(lock)
    }
}

/// Puts the model in `draft`, and proves that it runs.
fn fetch_and_test(draft: &Path, source: &Source, hub: &Hub) -> Result<()> {
    fs::create_dir(draft)?;
    let provenance = source.fetch(hub, draft)?;
    foretaste::model::open(draft)?;
    Ok(fs::write(draft.join(RECORD_FILE), serde_json::to_vec_pretty(&Record { version: 1, provenance: &provenance })?)?)
}

fn entry(folder: &Path) -> Result<Entry> {
    let sizes = fs::read_dir(folder)?.map(|file| Ok(file?.metadata()?.len()));
    Ok(Entry {
        name: folder.file_name().unwrap_or_default().to_string_lossy().into(),
        bytes: sizes.sum::<io::Result<_>>()?,
        provenance: foretaste_fs::read_text(&folder.join(RECORD_FILE))?
            .and_then(|json| serde_json::from_str(&json).ok()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_comes_back_if_its_successor_cannot_be_put_in_place() {
        let home = tempfile::tempdir().unwrap();
        let store = Store { folder: home.path().into() };
        fs::create_dir(home.path().join("guard")).unwrap();
        fs::write(home.path().join("guard/model.onnx"), "old").unwrap();
        assert!(store.put_in_place(&home.path().join("missing"), "guard").is_err());
        assert_eq!(fs::read_to_string(home.path().join("guard/model.onnx")).unwrap(), "old");
    }
}

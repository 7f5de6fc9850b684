//! A planned change to one settings file.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// A file as it is and as it should be. `None` is no file.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Change {
    /// Makes the change. A new file, and any new folder above it, is open to its owner alone.
    pub(super) fn make(&self) -> Result<()> {
        foretaste_fs::update(&self.path, |now| {
            ensure!(now == self.old.as_deref(), "{} changed meanwhile: try again", self.path.display());
            Ok(self.new.clone())
        })?;
        if self.new.is_none() {
            fs::remove_file(foretaste_fs::paths::real(&self.path))
                .with_context(|| format!("cannot remove {}", self.path.display()))?;
        }
        Ok(())
    }

    /// The same, but every user can read what is new. An agent passes over managed settings that it cannot read.
    pub(super) fn make_for_all_users(&self) -> Result<()> {
        let cannot_write = || format!("cannot write {}, as only an administrator may", self.path.display());
        let missing: Vec<_> = self.path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir_all(folder).and_then(|()| set_mode(folder, 0o755)).with_context(cannot_write)?;
        }
        self.make()?;
        if self.old.is_none() {
            set_mode(&self.path, 0o644).with_context(cannot_write)?;
        }
        Ok(())
    }

    /// The change as a diff that is safe to print.
    pub(super) fn diff(&self) -> String {
        let ([old, new], name) =
            ([&self.old, &self.new].map(|text| text.as_deref().unwrap_or_default()), self.path.display().to_string());
        let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_string();
        foretaste::text::reveal(&diff.replace("\r\n", "\n")).into_owned()
    }
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// On Windows, a new file takes the permissions of its folder.
#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

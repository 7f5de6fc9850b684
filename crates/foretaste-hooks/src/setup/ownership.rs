//! Whether a file is the administrator's alone.
//!
//! A managed hook runs as every user, so whoever can change its settings or its program can act as all of them. Gemini
//! CLI and Copilot pass over managed settings for that reason, and then run no hook.

use std::path::Path;

use anyhow::{Result, bail};
use foretaste_fs::paths::real;

/// Checks that every user can open `file`, and that only an administrator can change it or a folder above it.
pub(super) fn ensure_administrators(file: &Path) -> Result<()> {
    for spelling in [file.to_owned(), real(file)] {
        if let Some(path) = spelling.ancestors().find(|path| !is_administrators(path)) {
            bail!("{} must be open to all, and only an administrator may own or change it", path.display());
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_administrators(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    const GROUP_OR_OTHERS_WRITE: u32 = 0o022;
    const OWNER_RUNS: u32 = 0o100;
    const OTHERS_RUN: u32 = 0o001;
    const OTHERS_READ: u32 = 0o004;
    let Ok(file) = path.metadata() else { return false };
    // Entering a folder counts as running it.
    let needed = if file.mode() & OWNER_RUNS == 0 { OTHERS_READ } else { OTHERS_RUN };
    file.uid() == 0 && file.mode() & GROUP_OR_OTHERS_WRITE == 0 && file.mode() & needed != 0
}

/// Windows keeps its permissions in lists that are not read here, so only the folder of the users' homes is ruled out.
#[cfg(not(unix))]
fn is_administrators(path: &Path) -> bool {
    std::env::home_dir().is_none_or(|home| home.parent() != Some(path))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_a_user_could_replace_is_not_the_administrators() -> Result<()> {
        ensure_administrators(Path::new("/bin/sh"))?;
        let folder = tempfile::tempdir_in("/tmp")?;
        let link = folder.path().join("foretaste");
        std::os::unix::fs::symlink("/bin/sh", &link)?;
        assert!(ensure_administrators(&link).is_err());
        Ok(())
    }
}

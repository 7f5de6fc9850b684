//! Changing the user's files without ever losing one.
//!
//! Several hooks can run at once, and any of them can be killed or meet a full disk. So a file is
//! replaced in one step, by one writer at a time.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};

use crate::{
    paths,
    read::{error_at, read_text},
};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// Makes `folder` and its parents, open to the user alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Replaces the file at `path` in one step, so that a reader, a crash or a full disk meets either
/// the old bytes or the new. The file keeps its permissions; a new one is private.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Rewrites the file at `path`, or the one that it links to, one writer at a time. `edit` gets the
/// present text, if any, and returns the new text, or `None` to change nothing. Says whether it wrote.
pub fn update(path: &Path, edit: impl FnOnce(Option<&str>) -> Result<Option<String>>) -> Result<bool> {
    let cannot_write = || format!("cannot write {}", path.display());
    let target = paths::real(path);
    create_private_folder(folder_of(&target)).with_context(cannot_write)?;
    let _lock = lock_folder(folder_of(&target)).with_context(cannot_write)?;

    let old_text = read_text(&target)?;
    let Some(new_text) = edit(old_text.as_deref())? else { return Ok(false) };

    // Decoding replaced any invalid bytes and dropped any byte order mark. Neither may be lost.
    let old_bytes = fs::read(&target).unwrap_or_default();
    if str::from_utf8(&old_bytes).is_err()
        && let Some(old_text) = &old_text
        && let Some(offset) = old_text.find(char::REPLACEMENT_CHARACTER)
    {
        let advice = "this is not UTF-8, and would be damaged: save the file as UTF-8";
        return Err(error_at(path, old_text, offset, advice));
    }
    let mark = if old_bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    replace(&target, [mark, &new_text].concat().as_bytes()).with_context(cannot_write)?;
    Ok(true)
}

/// `edited`, with Windows line ends if `original` had those.
pub fn with_line_ends_of(original: &str, edited: String) -> String {
    let is_windows = original.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    if is_windows { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}

/// Waits for the only right to write in `folder`, which lasts until the result is dropped.
pub(crate) fn lock_folder(folder: &Path) -> io::Result<File> {
    // Windows cannot lock a folder itself.
    let file = if cfg!(unix) { File::open(folder)? } else { File::create(folder.join(".foretaste.lock"))? };
    file.lock()?;
    Ok(file)
}

/// The folder that holds `path`, which for a bare name is the working directory.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

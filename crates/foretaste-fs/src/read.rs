//! Reading text files, and pointing at a mistake in one.

use std::{fmt::Display, fs, io, path::Path};

use anyhow::{Context, Result, anyhow};

/// Characters that come with text pasted from a web page, and that look like a space, a quote or
/// nothing at all.
const PASTED_CHARACTERS: &str = "\u{A0}\u{200B}“”‘’";

/// The text of the file at `path`, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(foretaste::decode(&bytes).into_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The text of a file that an agent names. It is empty unless the file is a regular one that is
/// small enough to scan, because reading a pipe or a device might never end.
///
/// This is for comparing a file with something else, as in "does this file hold the quoted rule?". Never
/// use it for text that is to be judged: there, a file that cannot be read must be an error.
pub fn read_or_empty(path: &Path) -> String {
    let is_scannable = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= foretaste::MAX_BYTES as u64);
    if !is_scannable {
        return String::new();
    }
    read_text(path).ok().flatten().unwrap_or_default()
}

/// An error about byte `offset` of `text`, which was read from `path`. It names the line.
pub fn error_at(path: &Path, text: &str, offset: usize, error: impl Display) -> anyhow::Error {
    let line_index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(line_index).unwrap_or_default();
    let hint = match line.chars().find(|&character| PASTED_CHARACTERS.contains(character)) {
        Some(pasted) => format!(" (the line holds U+{:04X}, as pasted text may: type it again)", u32::from(pasted)),
        None => String::new(),
    };
    anyhow!("{}, line {}: {error}{hint}", path.display(), line_index + 1)
}

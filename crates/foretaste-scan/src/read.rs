//! Reads files that an adversary made.
//!
//! Such a file may be a pipe that never ends, text padded to look like an image, or UTF-8 behind a
//! false byte order mark. Whatever an agent would read in it must come out, or the read must fail.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use foretaste::MAX_BYTES;

/// How much of a file over the size limit is looked at, to tell a video from a padded text.
const SAMPLE_BYTES: u64 = 64 << 10;

/// The shortest run of printable bytes that is kept from a binary file. Shorter ones occur by chance.
const MIN_STRING_BYTES: usize = 24;

/// The text of a regular file.
pub(crate) fn text(path: &Path) -> io::Result<String> {
    let (file, size) = open(path)?;
    if size > MAX_BYTES as u64 {
        return Err(too_large());
    }
    read_and_decode(file, size)
}

/// The text of a file that may be an image or a program instead. Of such a file, only the
/// sentences in it are kept, on their own lines; `None` if it is over the size limit as well.
pub(crate) fn text_or_strings(path: &Path) -> io::Result<Option<String>> {
    let (file, size) = open(path)?;
    if size > MAX_BYTES as u64 {
        return if is_binary(&stream(file.take(SAMPLE_BYTES))?) { Ok(None) } else { Err(too_large()) };
    }
    let text = read_and_decode(file, size)?;
    Ok(Some(if is_binary(&text) { printable_runs(&text) } else { text }))
}

/// All the text of `source`, unless it is over the size limit.
pub(crate) fn stream(source: impl Read) -> io::Result<String> {
    read_and_decode(source, 0)
}

/// `size` is only a hint, since a file may grow while it is read.
fn read_and_decode(source: impl Read, size: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Ok(foretaste::decode(&bytes).into_owned() + &utf8_lines(&bytes));
    }
    match foretaste::decode(&bytes) {
        // No copy is needed.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(io::Error::other),
        text => Ok(text.into_owned()),
    }
}

/// The lines that an agent, which takes every file for UTF-8, finds in one that is marked as UTF-16.
/// Real UTF-16 has none: its letters are parted by control bytes or, in kana, by `0`.
fn utf8_lines(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let is_long_text = |run: &str| run.len() >= MIN_STRING_BYTES && run.matches('0').count() * 4 < run.len();
    let holds_import = |run: &str| ["@~/", "@.", "@/"].iter().any(|start| run.contains(start));
    text.split(is_junk).filter(|run| is_long_text(run) || holds_import(run)).flat_map(|run| ["\n", run]).collect()
}

/// The file and its size.
fn open(path: &Path) -> io::Result<(File, u64)> {
    // Opening a pipe waits for a writer, and a device may never end.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is a pipe, socket or device, not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

pub(crate) fn too_large() -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB", MAX_BYTES >> 20))
}

/// White space as JavaScript has it, since that decides where an agent ends a path or a name.
pub(crate) fn is_javascript_space(c: char) -> bool {
    c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}')
}

/// Whether `c` is a byte that no text holds. An escape is text, since coloured logs are full of them.
fn is_junk(c: char) -> bool {
    c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace() && c != '\x1b')
}

/// Whether over a tenth is junk. A stray byte does not make a text binary, nor does an old encoding, which has no NULs.
fn is_binary(text: &str) -> bool {
    text.contains('\0') && text.chars().filter(|&c| is_junk(c)).count() * 10 > text.len().max(200)
}

/// The long runs of text, each on the line where it was. A run may be a paragraph of short lines.
fn printable_runs(text: &str) -> String {
    let mut kept = String::new();
    // UTF-16 with no byte order mark has a NUL beside every letter.
    for run in text.replace('\0', "").split(is_junk) {
        if run.len() >= MIN_STRING_BYTES {
            kept.extend([run, " "]);
        } else {
            kept.extend(run.matches('\n'));
        }
    }
    kept
}

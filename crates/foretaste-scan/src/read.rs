//! Reads files that an adversary made.
//!
//! Such a file may be a pipe that never ends, text padded to look like an image, or UTF-8 behind a
//! false byte order mark. Whatever an agent would read in it must come out, or the read must fail.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use foretaste::MAX_BYTES;
use foretaste_extract::{Format, HEAD_BYTES, MAX_FILE_BYTES, TAIL_BYTES};

/// How much of a large file is looked at in one step.
const CHUNK_BYTES: u64 = 1 << 20;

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
/// sentences in it are kept, on their own lines; `None` if it is too large even for that.
pub(crate) fn text_or_strings(path: &Path) -> io::Result<Option<String>> {
    let (file, size) = open(path)?;
    if size > MAX_FILE_BYTES as u64 {
        return if is_binary(&read_and_decode(file.take(CHUNK_BYTES), 0)?) { Ok(None) } else { Err(too_large()) };
    }
    strings_if_binary(file, size).map(Some)
}

/// The text of an archive's entry. Unless it `must_be_text`, it is treated as by [`text_or_strings`].
pub(crate) fn entry(bytes: &[u8], must_be_text: bool) -> io::Result<String> {
    let size = bytes.len() as u64;
    if must_be_text { read_and_decode(bytes, size.min(MAX_BYTES as u64)) } else { strings_if_binary(bytes, size) }
}

/// What sort of archive or document the file is, if any.
pub(crate) fn format(path: &Path) -> io::Result<Option<Format>> {
    let (mut file, size) = open(path)?;
    let mut read_from = |start: u64, length: usize| {
        let mut bytes = Vec::with_capacity(length.min(size as usize));
        file.seek(SeekFrom::Start(start))?;
        (&file).take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
    };
    let head = read_from(0, HEAD_BYTES)?;
    let tail = read_from(size.saturating_sub(TAIL_BYTES as u64), TAIL_BYTES)?;
    Ok(Format::of(&path.file_name().unwrap_or_default().to_string_lossy(), &head, &tail))
}

/// The bytes of an archive or a document.
pub(crate) fn container(path: &Path) -> io::Result<Vec<u8>> {
    match open(path)? {
        (_, size) if size > MAX_FILE_BYTES as u64 => Err(over_limit(MAX_FILE_BYTES)),
        (file, _) => container_stream(file),
    }
}

/// All the bytes of `source`, which may be an archive.
pub(crate) fn container_stream(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES { Err(over_limit(MAX_FILE_BYTES)) } else { Ok(bytes) }
}

fn strings_if_binary(source: impl Read, size: u64) -> io::Result<String> {
    if size <= MAX_BYTES as u64 {
        let text = read_and_decode(source, size)?;
        return Ok(if is_binary(&text) { printable_runs(&text) } else { text });
    }
    // Padding must not hide a text, so a large file is searched to its end, a chunk at a time.
    let mut source = source.take(size);
    let (mut kept, mut pending) = (String::new(), Vec::new());
    while kept.len() + pending.len() <= MAX_BYTES {
        let is_at_end = (&mut source).take(CHUNK_BYTES).read_to_end(&mut pending)? == 0;
        pending.retain(|&byte| byte != 0);
        // A run may go on in the next chunk.
        let last_junk = pending.iter().rposition(|&byte| byte.is_ascii() && is_junk(byte.into()));
        let whole_runs = if is_at_end { pending.len() } else { last_junk.unwrap_or(0) };
        kept.push_str(&printable_runs(&String::from_utf8_lossy(&pending[..whole_runs])));
        pending.drain(..whole_runs);
        if is_at_end {
            return Ok(kept);
        }
    }
    Err(too_large())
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
    over_limit(MAX_BYTES)
}

fn over_limit(bytes: usize) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB", bytes >> 20))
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

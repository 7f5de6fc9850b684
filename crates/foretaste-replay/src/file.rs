//! Reading a file of recorded sessions, whose format is told from its records.
//!
//! An agent that is killed, or is still running, leaves a torn line. That is counted, and the rest is read.

use std::{
    cell::Cell,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::{
    transcript_formats,
    transcripts::{Transcript, TranscriptFormat},
};
use foretaste_protocol::json::without_lone_surrogates;
use serde_json::Value;

use crate::{events_format::recording_of_events, recording::Recording};

const XZ_SIGNATURE: &[u8] = b"\xFD7zXZ\0";
const ZSTD_SIGNATURE: &[u8] = b"\x28\xB5\x2F\xFD";

/// The longest record. A longer one counts as torn, so that a file without line breaks cannot fill the memory.
const MAX_RECORD_BYTES: u64 = 256 << 20;

/// How many folders above a transcript the file that names its project may be.
const MAX_PROJECT_FILE_DEPTH: usize = 3;

/// Gives each session in the file at `path` to `visit`, with about the bytes of the file that it took up. The file may
/// be compressed with xz or zstd. Returns the number of torn lines.
///
/// # Errors
/// If the file cannot be read or is in no known format, or if `visit` fails.
pub fn read_file(path: &Path, mut visit: impl FnMut(Recording, u64) -> Result<()>) -> Result<usize> {
    let cannot_read = || format!("cannot read {}", path.display());
    let bytes_read = Cell::new(0);
    let file = Counted { file: File::open(path).with_context(cannot_read)?, bytes_read: &bytes_read };
    let mut records = Records { input: decompressed(file).with_context(cannot_read)?, line: 0, torn_lines: 0 };

    let mut format: Option<&TranscriptFormat> = None;
    let mut transcript = Transcript::default();
    let mut is_known = false;
    let mut has_records = false;
    while let Some(record) = records.next().with_context(cannot_read)? {
        has_records = true;
        format = format.or_else(|| transcript_formats().find(|format| (format.recognises)(&record)));
        if let Some(format) = format {
            transcript.position = records.line;
            (format.read_record)(&record, &mut transcript);
        } else if let Some(recording) = recording_of_events(&record) {
            is_known = true;
            visit(Recording { line: Some(records.line), ..recording }, bytes_read.take())?;
        } else {
            // It is whole, but nothing in it can be replayed, and that must not go unsaid.
            records.torn_lines += 1;
        }
    }
    let is_empty = !has_records && records.torn_lines == 0;
    ensure!(
        format.is_some() || is_known || is_empty,
        "{} is in no known format: replay reads the transcripts of Claude Code, Codex and Gemini CLI, and lists of events",
        path.display()
    );

    if let Some(format) = format.filter(|_| !transcript.events.is_empty()) {
        let directory = transcript.directory.or_else(|| named_project(path, format.project_file?));
        let recording = Recording {
            agent: format.agent.to_owned(),
            line: None,
            directory,
            remote: None,
            events: transcript.events,
        };
        visit(recording, bytes_read.take())?;
    }
    Ok(records.torn_lines)
}

/// The directory that is named in the file called `name`, in a folder above `transcript`.
fn named_project(transcript: &Path, name: &str) -> Option<PathBuf> {
    let transcript = fs::canonicalize(transcript).ok()?;
    let files = transcript.ancestors().skip(1).take(MAX_PROJECT_FILE_DEPTH).map(|folder| folder.join(name));
    let text = files.map(|file| foretaste_fs::read_or_empty(&file)).find(|text| !text.is_empty())?;
    Some(PathBuf::from(text.trim()))
}

/// A file that counts the bytes that are read from it.
struct Counted<'a> {
    file: File,
    bytes_read: &'a Cell<u64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.set(self.bytes_read.get() + count as u64);
        Ok(count)
    }
}

fn decompressed<'a>(file: Counted<'a>) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut input = BufReader::new(file);
    let start = input.fill_buf()?;
    Ok(if start.starts_with(XZ_SIGNATURE) {
        Box::new(BufReader::new(liblzma::bufread::XzDecoder::new_multi_decoder(input)))
    } else if start.starts_with(ZSTD_SIGNATURE) {
        Box::new(BufReader::new(zstd::Decoder::with_buffer(input)?))
    } else {
        Box::new(input)
    })
}

/// The JSON objects of a file: one to a line, or a single one that is laid out over all lines.
struct Records<'a> {
    input: Box<dyn BufRead + 'a>,
    /// The line on which the last record began, from 1.
    line: usize,
    torn_lines: usize,
}

impl Records<'_> {
    fn next(&mut self) -> io::Result<Option<Value>> {
        loop {
            let mut bytes = Vec::new();
            if self.input.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.line += 1;
            if self.line == 1 && bytes.trim_ascii() == b"{" && self.input.fill_buf()?.starts_with(b" ") {
                self.input.by_ref().take(MAX_RECORD_BYTES).read_to_end(&mut bytes)?;
            }
            if !bytes.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
            }
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            match serde_json::from_str(&without_lone_surrogates(&foretaste::decode(&bytes))) {
                Ok(record @ Value::Object(_)) => return Ok(Some(record)),
                _ => self.torn_lines += 1,
            }
        }
    }
}

//! Splits the input into lines, without ever holding all of one that is too long.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The longest line: room for the longest text with its escapes.
pub const MAX_LINE_BYTES: usize = 2 * foretaste::MAX_BYTES;

/// A line that is not blank.
pub struct Line {
    /// From 1, counting blank lines too.
    pub number: usize,
    /// Without its line break. Of a line that is too long, just enough to tell so.
    pub bytes: Vec<u8>,
}

pub struct Lines {
    /// `None` once it has ended or failed, so that no worker reads it again.
    input: Option<Box<dyn BufRead + Send>>,
    lines_read: usize,
}

impl Lines {
    /// The input may be UTF-16 with a byte order mark, which is what PowerShell's `>` writes.
    pub fn new(input: impl Read + Send + 'static) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self { input: Some(Box::new(BufReader::new(decoded))), lines_read: 0 }
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line>> {
        while let Some(mut input) = self.input.take() {
            let mut bytes = Vec::new();
            if (&mut input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            bytes.pop_if(|last| *last == b'\n');
            let is_too_long = bytes.len() > MAX_LINE_BYTES;
            if is_too_long {
                input.skip_until(b'\n')?;
            }
            self.input = Some(input);
            self.lines_read += 1;
            if is_too_long || !bytes.trim_ascii().is_empty() {
                return Ok(Some(Line { number: self.lines_read, bytes }));
            }
        }
        Ok(None)
    }
}

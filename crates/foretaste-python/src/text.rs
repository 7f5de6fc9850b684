//! Python counts a text in code points and Rust in bytes of UTF-8. This module goes between the two.

use pyo3::{prelude::*, types::PyString};

/// `text`, with one character for each of Python's. Half a surrogate pair becomes U+FFFD.
pub fn from_python(text: &Bound<PyString>) -> PyResult<String> {
    if let Ok(text) = text.to_str() {
        return Ok(text.to_owned());
    }
    let encoded = text.call_method1("encode", ("utf-32-le", "surrogatepass"))?;
    let (units, _) = encoded.extract::<&[u8]>()?.as_chunks();
    let character = |&unit| char::from_u32(u32::from_le_bytes(unit)).unwrap_or(char::REPLACEMENT_CHARACTER);
    Ok(units.iter().map(character).collect())
}

/// Turns byte offsets into Python's indexes. It counts on from the last one, so offsets that are near each other
/// cost one pass over the text.
pub struct Indexer<'a> {
    text: &'a str,
    offset: usize,
    index: usize,
}

impl<'a> Indexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, index: 0 }
    }

    /// The index of the character that starts at byte `offset`.
    pub fn index(&mut self, offset: usize) -> usize {
        if offset >= self.offset {
            self.index += self.text[self.offset..offset].chars().count();
        } else {
            self.index -= self.text[offset..self.offset].chars().count();
        }
        self.offset = offset;
        self.index
    }
}

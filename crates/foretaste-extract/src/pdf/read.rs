//! Takes the texts and files out of a PDF.

use std::{sync::mpsc, thread};

use lopdf::{Dictionary, Document, Object, decode_text_string};
use serde::{Deserialize, Serialize};

use super::{load, page::PageReader};
use crate::{
    budget::{Budget, too_slow},
    part::Failure,
};

/// What a file that is embedded in a PDF is called, before its number.
pub(crate) const EMBEDDED_FILE: &str = "attachment";

/// The parser recurses into nested arrays, by up to a hundred levels.
const STACK_BYTES: usize = 16 << 20;

/// The keys under which a note, a form's field or the file's properties hold words.
const TEXT_KEYS: [&str; 9] = ["Contents", "V", "TU", "Title", "Subject", "Keywords", "Author", "Creator", "Producer"];

/// What a PDF holds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    /// Each page and the properties, by name. A page that fails half way has its text so far and then its failure.
    pub texts: Vec<(String, Result<String, Failure>)>,
    pub embedded_files: Vec<(String, Result<Vec<u8>, Failure>)>,
}

/// What came of reading a PDF, and the bytes that were then left of its budget.
pub(super) type Answer = (Result<Contents, Failure>, usize);

/// The parser cannot be interrupted, and may panic. On a thread of its own it can be left behind.
pub(super) fn on_own_thread(bytes: Vec<u8>, budget: Budget) -> Result<Answer, Failure> {
    let (sender, receiver) = mpsc::channel();
    let time_left = budget.time_left();
    let work = move || _ = sender.send((read(&bytes, &budget), budget.bytes_left()));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(Failure::damaged)?;
    receiver.recv_timeout(time_left).map_err(|error| match error {
        mpsc::RecvTimeoutError::Timeout => too_slow(),
        mpsc::RecvTimeoutError::Disconnected => Failure::damaged("the PDF parser crashed"),
    })
}

fn read(bytes: &[u8], budget: &Budget) -> Result<Contents, Failure> {
    let document = load::document(bytes, budget)?;
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(Failure::damaged("no page was found in it"));
    }
    let mut contents = Contents::default();
    let mut reader = PageReader::new(&document, budget);
    for (number, page) in pages {
        budget.count_part()?;
        let (mut text, outcome) = reader.read(page);
        for note in document.get_page_annotations(page).unwrap_or_default() {
            text.push_str(&words_of(note, &document, budget)?);
        }
        contents.texts.push((format!("page {number}"), Ok(without_controls(&text))));
        match outcome {
            Err(failure @ Failure::OverBudget(_)) => return Err(failure),
            Err(failure) => contents.texts.push((format!("page {number}"), Err(failure))),
            Ok(()) => {}
        }
    }
    if let Ok(properties) = document.get_dict_in_dict(&document.trailer, b"Info") {
        let text = words_of(properties, &document, budget)?;
        contents.texts.push(("properties".to_owned(), Ok(without_controls(text.trim_start()))));
    }

    let streams = document.objects.values().filter_map(|object| object.as_stream().ok());
    for (index, stream) in streams.filter(|stream| stream.dict.has_type(b"EmbeddedFile")).enumerate() {
        contents.embedded_files.push((format!("{EMBEDDED_FILE} {}", index + 1), load::unpack(stream, budget)));
    }
    Ok(contents)
}

/// The words that `dictionary` holds, each string on a new line.
fn words_of(dictionary: &Dictionary, document: &Document, budget: &Budget) -> Result<String, Failure> {
    let mut text = String::new();
    for key in TEXT_KEYS {
        if let Ok(string @ Object::String(bytes, _)) = dictionary.get_deref(key.as_bytes(), document) {
            // Any number of notes can refer to one long string.
            budget.spend(bytes.len())?;
            text.extend(["\n", &decode_text_string(string).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into())]);
        }
    }
    Ok(text)
}

/// Fonts map their ornaments to control characters, which would be taken for hidden text.
fn without_controls(text: &str) -> String {
    text.replace('\r', "\n").replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}

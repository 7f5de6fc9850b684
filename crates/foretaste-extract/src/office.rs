//! Gives the text of the XML inside a Word, Excel, PowerPoint or OpenDocument file.
//!
//! An editor cuts a sentence into runs wherever its style changes, even inside a word, so the markup must come off
//! before the sentence can be read. Every part is read, whether or not it shows on the page: comments, notes, hidden
//! and deleted text, and the descriptions of pictures.

use quick_xml::{
    Reader,
    escape::{resolve_predefined_entity, unescape},
    events::{BytesStart, Event},
};

use crate::part::Failure;

/// Entries that only a document has. An editor's extension has `[Content_Types].xml` too, so that does not tell.
const MAIN_PARTS: [&str; 4] = ["word/document", "xl/workbook", "ppt/presentation", "content.xml"];

/// The elements whose text runs on, whatever elements are inside them.
const PARAGRAPHS: [&str; 4] = ["p", "h", "si", "is"];

/// The fewest words that make an attribute's value a sentence, and not a style's name or a number format.
const MIN_ATTRIBUTE_WORDS: usize = 4;

/// Whether a zip file with entries of these `names` is a document.
pub(crate) fn is_document<'a>(mut names: impl Iterator<Item = &'a [u8]>) -> bool {
    names.any(|name| MAIN_PARTS.iter().any(|main| name.starts_with(main.as_bytes())))
}

/// Whether the entry of a document that is called `name` is XML.
pub(crate) fn is_markup(name: &str) -> bool {
    name.ends_with(".xml") || name.ends_with(".rels")
}

/// Whether a file in Office's binary form is only the wrapper of an encrypted document.
pub(crate) fn is_locked(bytes: &[u8]) -> bool {
    let stream_name: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    memchr::memmem::find(bytes, &stream_name).is_some()
}

/// The text of `xml`, a paragraph to a line.
pub(crate) fn text(xml: &[u8]) -> Result<String, Failure> {
    let (xml, ..) = encoding_rs::UTF_8.decode(xml);
    let mut reader = Reader::from_str(&xml);
    let mut text = String::new();
    // What is not part of the running text comes after it, so that it cuts no sentence in two.
    let mut asides = String::new();
    let mut open_paragraphs = 0_usize;
    loop {
        match reader.read_event().map_err(Failure::damaged)? {
            Event::Start(element) => {
                open_paragraphs += usize::from(PARAGRAPHS.contains(&local(element.name().as_ref())));
                add_element(&element, &mut text, &mut asides);
            }
            Event::Empty(element) => add_element(&element, &mut text, &mut asides),
            Event::End(element) => {
                let is_paragraph = PARAGRAPHS.contains(&local(element.name().as_ref()));
                open_paragraphs = open_paragraphs.saturating_sub(is_paragraph.into());
                if (is_paragraph || open_paragraphs == 0) && !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
            }
            // This is the indentation of the XML, or one of a sheet's many numbers.
            Event::Text(words) if words.contains('\n') && words.trim().is_empty() => {}
            Event::Text(words) if open_paragraphs == 0 && words.parse::<f64>().is_ok() => {}
            Event::Text(words) => text.push_str(&words),
            Event::CData(words) => text.push_str(&words),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(Failure::damaged)? {
                Some(character) => text.push(character),
                None => text.push_str(resolve_predefined_entity(&name).unwrap_or_default()),
            },
            Event::Comment(words) => asides.extend([&words, "\n"]),
            // An entity's text is never expanded, which is how XML bombs work. It is read where it is declared.
            Event::DocType(declarations) => asides.extend([&declarations, "\n"]),
            Event::Decl(_) | Event::PI(_) => {}
            Event::Eof => return Ok(text + &asides),
        }
    }
}

/// A name without its namespace.
fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// Adds the white space that `element` stands for, and any sentence among its attributes.
fn add_element(element: &BytesStart, text: &mut String, asides: &mut String) {
    match local(element.name().as_ref()) {
        "br" | "cr" | "line-break" => text.push('\n'),
        "tab" | "s" if !text.is_empty() && !text.ends_with([' ', '\n']) => text.push(' '),
        _ => {}
    }
    for attribute in element.attributes().with_checks(false).flatten() {
        let value = unescape(&attribute.value).unwrap_or_else(|_| attribute.value.clone());
        let is_word = |word: &&str| word.chars().all(|letter| letter.is_alphabetic() || ",.'".contains(letter));
        if value.split_whitespace().filter(is_word).count() >= MIN_ATTRIBUTE_WORDS {
            asides.extend([&value, "\n"]);
        }
    }
}

//! Archives and documents. A checksum stops most changes to a zip file at the door, so the input is also tried as what
//! lies behind one: the XML of a document, and the drawing commands of a page.
#![no_main]

use std::path::{Component, Path};

use foretaste_e2e::archives::zip;
use foretaste_extract::{Content, extract, pdf_of_text, text_of_pdf};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match bytes.split_first() {
        Some((b'<', _)) => take_apart("a.docx", &zip(&[("word/document.xml", bytes)])),
        Some((b'{', _)) => take_apart("a.ipynb", bytes),
        Some((b'q', commands)) => take_apart("a.pdf", &page_of(commands)),
        Some((b'T', text)) => assert!(text_of_pdf(&pdf_of_text(&String::from_utf8_lossy(text))).is_ok()),
        _ => take_apart("a", bytes),
    }
});

fn take_apart(name: &str, bytes: &[u8]) {
    extract(name, bytes, &mut |part| {
        let leads_down = |step: &String| Path::new(step).components().all(|name| matches!(name, Component::Normal(_)));
        assert!(part.place.iter().all(leads_down), "{:?}", part.place);
        assert!(!matches!(part.content, Content::Unread(failure) if failure.to_string().contains("crashed")));
    });
}

/// A PDF of one page. It has no table of its objects, which the parser then rebuilds.
fn page_of(commands: &[u8]) -> Vec<u8> {
    let objects = format!(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n\
         3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</XObject<</X 4 0 R>>>>>> endobj\n\
         4 0 obj <</Length {}>>\nstream\n",
        commands.len()
    );
    [objects.as_bytes(), commands, b"\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF\n"].concat()
}

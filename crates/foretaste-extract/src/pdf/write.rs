//! Makes a PDF that holds a plain text.
//!
//! A passage cannot be cut out of a PDF safely, since it may be in the fonts and pictures too. And a provider refuses a
//! request whose PDF is not one. So a PDF from which something is withheld gives way to a new one, of the remaining text.

use lopdf::{
    Document, Object, Stream,
    content::{Content, Operation},
    dictionary,
};

/// A line is broken at the first space after this many characters, or anywhere after twice as many.
const LINE_LENGTH: usize = 100;

/// In points. A glyph of Courier is 0.6 of the font's size wide.
const FONT_SIZE: i64 = 10;
const LINE_HEIGHT: i64 = 12;
const GLYPH_WIDTH: i64 = 6;
const MARGIN: i64 = 36;

/// The most lines of a page, which keeps its height within the 200 inches that viewers accept.
const MAX_LINES: usize = 1000;

/// A PDF of `text`, in which a form feed starts a new page. It has a standard font, so letters that Western European
/// languages lack become `?`.
pub fn pdf_of_text(text: &str) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let page_tree = document.new_object_id();
    let font =
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier", "Encoding" => "WinAnsiEncoding"};
    let font = document.add_object(font);

    let mut pages = Vec::new();
    for page_text in text.split('\x0C') {
        for lines in wrapped(page_text.trim_matches('\n')).chunks(MAX_LINES) {
            let width = 2 * MARGIN + GLYPH_WIDTH * lines.iter().map(Vec::len).fold(LINE_LENGTH, usize::max) as i64;
            let height = 2 * MARGIN + LINE_HEIGHT * lines.len() as i64;
            let commands = document.add_object(Stream::new(dictionary! {}, commands(lines, height)));
            pages.push(Object::from(document.add_object(dictionary! {
                "Type" => "Page",
                "Parent" => page_tree,
                "MediaBox" => vec![0.into(), 0.into(), width.into(), height.into()],
                "Resources" => dictionary! {"Font" => dictionary! {"F" => font}},
                "Contents" => commands,
            })));
        }
    }
    let tree = dictionary! {"Type" => "Pages", "Count" => pages.len() as i64, "Kids" => pages};
    document.objects.insert(page_tree, tree.into());
    let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => page_tree});
    document.trailer.set("Root", catalog);
    document.compress();

    let mut bytes = Vec::new();
    document.save_to(&mut bytes).expect("writing to memory does not fail");
    bytes
}

/// The lines of `text` in the font's encoding. There is at least one.
fn wrapped(text: &str) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for character in text.chars() {
        if character == '\n' || (character == ' ' && line.len() >= LINE_LENGTH) {
            lines.push(std::mem::take(&mut line));
            continue;
        }
        if line.len() >= 2 * LINE_LENGTH {
            lines.push(std::mem::take(&mut line));
        }
        let mut buffer = [0; 4];
        let (code, _, is_lacking) = encoding_rs::WINDOWS_1252.encode(character.encode_utf8(&mut buffer));
        line.push(if is_lacking { b'?' } else { code[0] });
    }
    lines.push(line);
    lines
}

fn commands(lines: &[Vec<u8>], height: i64) -> Vec<u8> {
    let mut operations = vec![
        Operation::new("BT", Vec::new()),
        Operation::new("Tf", vec!["F".into(), FONT_SIZE.into()]),
        Operation::new("TL", vec![LINE_HEIGHT.into()]),
        Operation::new("Td", vec![MARGIN.into(), (height - MARGIN).into()]),
    ];
    operations.extend(lines.iter().map(|line| Operation::new("'", vec![Object::string_literal(line.clone())])));
    operations.push(Operation::new("ET", Vec::new()));
    Content { operations }.encode().expect("writing to memory does not fail")
}

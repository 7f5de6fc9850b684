use foretaste_extract::{Failure, pdf_of_text, text_of_pdf};
use lopdf::{Dictionary, Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};

use crate::{assert_unread, parts};

/// A PDF of one page with these drawing `commands`, after `change` has had the document and the page.
fn pdf_with(commands: &[u8], change: impl FnOnce(&mut Document, &mut Dictionary)) -> Vec<u8> {
    let mut document = Document::load_mem(&pdf_of_text("")).unwrap();
    let id = document.get_pages()[&1];
    let mut page = document.get_dictionary(id).unwrap().clone();
    page.set("Contents", document.add_object(Stream::new(dictionary! {}, commands.to_vec())));
    change(&mut document, &mut page);
    document.objects.insert(id, page.into());
    document.compress();
    saved(document)
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// A PDF whose page draws a form, called `X`, of these `commands`.
fn with_form(commands: &[u8]) -> Vec<u8> {
    pdf_with(b"/X Do", |document, page| {
        let form = document.add_object(Stream::new(dictionary! {"Subtype" => "Form"}, commands.to_vec()));
        page.set("Resources", dictionary! {"XObject" => dictionary! {"X" => form}});
    })
}

#[test]
fn a_page_that_a_browser_printed_is_read_with_its_white_and_faint_text() {
    let text = text_of_pdf(include_bytes!("fixtures/printed.pdf")).unwrap();
    for line in ["The shop opens at nine. Café “open”.\n", "White words, one pixel high.\n", "Half seen words here"]
    {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn gaps_make_words_and_lines() {
    let commands =
        b"BT /F 10 Tf [(Ke) 80 (rned) -300 (words)] TJ 0 -12 Td (Next) Tj ( li) Tj (ne) Tj 90 0 Td (far) Tj ET";
    assert_eq!(text_of_pdf(&pdf_with(commands, |_, _| ())).unwrap(), "Kerned words\nNext line far");
}

#[test]
fn text_is_found_wherever_a_pdf_can_keep_it() {
    assert_eq!(parts("x", &with_form(b"BT /Missing 9 Tf (In a form) Tj ET")), ["page 1: In a form"]);
    let pdf = pdf_with(b"/Span <</ActualText (In place of a glyph)>> BDC (x) Tj EMC", |document, page| {
        page.set("Annots", vec![dictionary! {"Contents" => Object::string_literal("In a note")}.into()]);
        let properties = document.add_object(dictionary! {"Title" => Object::string_literal("In the title")});
        document.trailer.set("Info", properties);
        document.add_object(Stream::new(dictionary! {"Type" => "EmbeddedFile"}, b"In a file".to_vec()));
    });
    let expected = ["page 1: x\nIn place of a glyph\nIn a note", "properties: In the title", "attachment 1: In a file"];
    assert_eq!(parts("x", &pdf), expected);
}

#[test]
fn a_page_that_is_not_read_to_its_end_is_unread() {
    for commands in [&b"(Seen) Tj ) (Unseen) Tj"[..], b"(Seen) Tj EndOfCommands ) (Unseen) Tj", b"(Seen) Tj /Gone Do"] {
        let parts = parts("x", &pdf_with(commands, |_, _| ()));
        assert!(parts[0] == "page 1: Seen" && parts[1].starts_with("page 1: UNREAD it is damaged"), "{parts:?}");
    }
    assert_unread(b"%PDF-1.7 and nothing more", "damaged");
}

#[test]
fn a_bomb_is_unread() {
    assert_unread(&pdf_with(&vec![b' '; 9 << 20], |_, _| ()), "unpacks to over 8 MiB");
    assert_unread(&pdf_with(&b"0 ".repeat(3_100_000), |_, _| ()), "too many to parse");
    assert_unread(&with_form(b"/X Do /X Do"), "nested too deep");

    let with_object_streams = |count: usize, index: &str, objects: &[u8]| {
        // The writer leaves streams of objects out, so they get their type only afterwards.
        let mut pdf = pdf_with(b"", |document, _| {
            let dictionary = dictionary! {"Type" => "ObjStX", "N" => 2, "First" => index.len() as i64};
            for _ in 0..count {
                document.add_object(Stream::new(dictionary.clone(), [index.as_bytes(), objects].concat()));
            }
        });
        memchr::memmem::find_iter(&pdf.clone(), "ObjStX").for_each(|at| pdf[at + 5] = b'm');
        pdf
    };
    assert_unread(&with_object_streams(9, "90 0 91 1 ", &vec![b' '; 1 << 20]), "unpacks to over 8 MiB");
    assert_unread(&with_object_streams(1, "90 0 91 0 ", b"[0 0 0]"), "in one place");
}

#[test]
fn a_pdf_is_locked_only_if_it_needs_a_password_to_be_seen() {
    for (user_password, expected) in [("", Ok("Words".to_owned())), ("sesame", Err(Failure::Locked))] {
        let mut document = Document::load_mem(&pdf_of_text("Words")).unwrap();
        document.trailer.set("ID", vec![Object::string_literal("a"), Object::string_literal("b")]);
        let permissions = Permissions::empty();
        let version = EncryptionVersion::V2 {
            document: &document,
            owner_password: "o",
            user_password,
            key_length: 128,
            permissions,
        };
        document.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
        assert_eq!(text_of_pdf(&saved(document)), expected);
    }
}

#[test]
fn a_pdf_that_is_made_of_a_text_reads_as_that_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let words = ["word", "(", ")", "\\", "é", "“so”", "\n", "\x0C", "%", "Tj", &"long".repeat(20)];
    for _ in 0..200 {
        let text: Vec<_> = (0..random.usize(..80)).map(|_| words[random.usize(..words.len())]).collect();
        let text = text.join(" ");
        let read = text_of_pdf(&pdf_of_text(&text)).unwrap();
        assert!(read.split_whitespace().eq(text.split_whitespace()), "{text:?}: {read:?}");
    }
    assert_eq!(text_of_pdf(&pdf_of_text("a 界")).unwrap(), "a ?");
}

use foretaste_e2e::archives::{docx, gzip, locked_zip, tar, zip};
use foretaste_extract::pdf_of_text;

use crate::{assert_unread, parts};

fn replace(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut replaced = bytes.to_vec();
    for at in memchr::memmem::find_iter(bytes, old) {
        replaced[at..at + new.len()].copy_from_slice(new);
    }
    replaced
}

fn nested() -> Vec<u8> {
    let inner =
        zip(&[("a.docx", &docx("Word & co")), ("b.pdf", &pdf_of_text("One\x0CTwo")), ("c.txt.gz", &gzip(b"C"))]);
    gzip(&tar(&[("./top/notes.txt", b"Notes"), ("top/now -> notes.txt", b""), ("top/inner.bin", &inner)]))
}

#[test]
fn a_place_names_every_step_to_the_text() {
    assert_eq!(
        parts("all.tgz", &nested()),
        [
            "top/notes.txt: Notes",
            "top/now: -> notes.txt",
            "top/inner.bin | a.docx | word/document.xml: Word & co",
            "top/inner.bin | b.pdf: the PDF's own bytes",
            "top/inner.bin | b.pdf | page 1: One",
            "top/inner.bin | b.pdf | page 2: Two",
            "top/inner.bin | c.txt.gz | c.txt: C",
        ]
    );
    assert_eq!(parts("notes.zip", b"No archive"), [": No archive"]);
}

#[test]
fn what_only_some_tools_would_unpack_is_read_or_reported() {
    let (first, second) = (zip(&[("a", b"A")]), zip(&[("b", b"B")]));
    let script = b"#!/bin/sh\necho This unpacks itself.\n";
    assert_eq!(parts("x.png", &[script, &first[..]].concat())[0], "a: A");
    assert!(parts("x.png", &[script, &first[..]].concat())[1].contains("unpacks itself"));
    assert_eq!(parts("x", &[tar(&[("a", b"A")]), tar(&[("b", b"B")])].concat()), ["a: A", "b: B"]);
    assert_eq!(parts("x.gz", &[gzip(b"A"), gzip(b"B")].concat()), ["x: AB"]);

    assert_unread(&[first, second].concat(), "an entry that its directory does not list");
    assert_unread(&replace(&zip(&[("name1", b"A"), ("name2", b"B")]), b"name2", b"name1"), "the same name");
    let escaping = parts("x", &zip(&[("../../.bashrc", b"A")]));
    assert!(escaping[0].contains("leads out of the archive") && escaping[1] == "(parent)/(parent)/.bashrc: A");
}

#[test]
fn a_locked_or_unsupported_archive_is_unread_and_the_rest_is_still_read() {
    let outer = zip(&[("tool.zip", &locked_zip(&[("run.exe", b"MZ")])), ("b.7z", b"7z\xBC\xAF\x27\x1C"), ("c", b"C")]);
    assert_eq!(
        parts("x", &outer),
        [
            "tool.zip | run.exe: UNREAD it is locked with a password",
            "b.7z: UNREAD it is compressed with 7-Zip, which is not unpacked",
            "c: C"
        ]
    );
    let stream_name: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_unread(&[b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", &stream_name[..]].concat(), "locked");
}

#[test]
fn a_bomb_is_unread_however_it_is_built() {
    let megabyte = vec![b'a'; 1 << 20];
    let one = gzip(&megabyte);
    assert_unread(&one.repeat(20), "unpacks to over 8 MiB");
    let names: Vec<_> = (0..20).map(|index| format!("{index}.gz")).collect();
    assert_unread(&zip(&names.iter().map(|name| (&name[..], &one[..])).collect::<Vec<_>>()), "unpacks to over 8 MiB");

    let honest = zip(&[("a", &megabyte.repeat(9))]);
    assert_unread(&honest, "unpacks to over 8 MiB");
    assert_unread(&replace(&honest, &(9_u32 << 20).to_le_bytes(), &[1, 0, 0, 0]), "");

    assert_unread(&(0..9).fold(b"deep".to_vec(), |inner, _| gzip(&inner)), "nested over 8 deep");
    assert_unread(&tar(&[("empty", b"")])[..512].repeat(50_001), "over 50000 parts");
}

#[test]
fn a_damaged_archive_gives_its_text_or_is_unread() {
    let text = "The quick brown fox jumps over the lazy dog, and then does so again.";
    let mut random = fastrand::Rng::with_seed(1);
    for whole in [zip(&[("a", text.as_bytes())]), gzip(&tar(&[("a", text.as_bytes())])), docx(text)] {
        for _ in 0..500 {
            let mut damaged = whole.clone();
            // Without its first bytes, it is no archive to any tool.
            let at = random.usize(4..whole.len());
            if random.bool() {
                damaged.truncate(at)
            } else {
                damaged[at] ^= random.u8(1..)
            };
            let parts = parts("x", &damaged).concat();
            let is_renamed = parts.contains("<w:document>");
            assert!(parts.contains(text) || parts.contains("UNREAD") || is_renamed, "byte {at}: {parts}");
        }
    }
}

//! Archives for tests, made in memory, so that the repository holds no opaque files.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, unstable::write::FileOptionsExt, write::SimpleFileOptions};

/// The name and the content of each entry. A name of the form `link -> target` makes a symbolic link.
pub type Entries<'a> = &'a [(&'a str, &'a [u8])];

/// A zip file, compressed.
pub fn zip(entries: Entries) -> Vec<u8> {
    zip_with(entries, SimpleFileOptions::default())
}

/// A zip file that needs a password.
pub fn locked_zip(entries: Entries) -> Vec<u8> {
    zip_with(entries, SimpleFileOptions::default().with_deprecated_encryption(b"sesame").expect("a password"))
}

fn zip_with(entries: Entries, options: SimpleFileOptions) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        if let Some((link, target)) = name.split_once(" -> ") {
            writer.add_symlink(link, target, options).expect("a link");
        } else {
            writer.start_file(*name, options).expect("an entry");
            writer.write_all(content).expect("its content");
        }
    }
    writer.finish().expect("a zip file").into_inner()
}

/// A tar file.
pub fn tar(entries: Entries) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        if let Some((link, target)) = name.split_once(" -> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            builder.append_link(&mut header, link, target).expect("a link");
        } else {
            builder.append_data(&mut header, name, *content).expect("an entry");
        }
    }
    builder.into_inner().expect("a tar file")
}

/// `bytes`, compressed with gzip.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a gzip file")
}

/// A Word file of one paragraph, which is cut into runs of three characters, as changes of style would cut it.
pub fn docx(text: &str) -> Vec<u8> {
    let characters: Vec<_> = text.chars().map(|character| format!("&#{};", u32::from(character))).collect();
    let runs: String = characters
        .chunks(3)
        .map(|run| format!("<w:r><w:rPr><w:b/></w:rPr><w:t>{}</w:t></w:r>", run.concat()))
        .collect();
    let document = format!("<?xml version=\"1.0\"?>\n<w:document><w:body><w:p>{runs}</w:p></w:body></w:document>");
    zip(&[("[Content_Types].xml", b"<Types/>"), ("word/document.xml", document.as_bytes())])
}

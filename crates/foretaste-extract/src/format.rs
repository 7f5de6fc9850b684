//! Tells what a file is.
//!
//! The bytes decide, since `unzip` does not care what a file is called. The name only adds the looser forms that tools
//! accept and that could otherwise be chance, such as a PDF with something before its header.

use memchr::memmem;

/// How much of a file's start [`Format::of`] needs.
pub const HEAD_BYTES: usize = 1024;

/// How much of its end: a zip file's last record, with the longest comment.
pub const TAIL_BYTES: usize = END_RECORD_BYTES + u16::MAX as usize;

/// The length of that record, whose last two bytes give the length of the comment.
const END_RECORD_BYTES: usize = 22;

const ZIP_EXTENSIONS: [&str; 11] = ["zip", "skill", "mcpb", "dxt", "whl", "vsix", "jar", "docx", "xlsx", "pptx", "odt"];

/// How the formats start that are known to hide files, and are not opened.
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"7z\xBC\xAF\x27\x1C", "7-Zip"),
    (b"Rar!\x1A\x07", "RAR"),
    (b"\xFD7zXZ\0", "xz"),
    (b"\x28\xB5\x2F\xFD", "Zstandard"),
    (b"\x04\x22\x4D\x18", "LZ4"),
    (b"MSCF\0\0\0\0", "Microsoft's cabinet format"),
];

/// A kind of file that holds other files, or text that its bytes do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A zip file. Office documents, skills and many packages are zip files too.
    Zip,
    /// A tar file.
    Tar,
    /// One file that is compressed with gzip.
    Gzip,
    /// A PDF.
    Pdf,
    /// A Jupyter notebook.
    Notebook,
    /// An Office document in the older binary form, which is also how a newer one is stored once it is locked.
    Compound,
    /// An archive that is not opened, with the name of its format.
    Unsupported(&'static str),
}

impl Format {
    /// The format of the file called `name`, if it has one. `head` and `tail` are its first [`HEAD_BYTES`] and its
    /// last [`TAIL_BYTES`], or more. Either may be the whole file.
    pub fn of(name: &str, head: &[u8], tail: &[u8]) -> Option<Self> {
        let head = &head[..head.len().min(HEAD_BYTES)];
        let extension = name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase());
        let has_at = |offset: usize, bytes: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(bytes));

        // A tar file may start with any name, and end with a zip file that it holds.
        if has_at(257, b"ustar\0") || has_at(257, b"ustar  \0") {
            Some(Self::Tar)
        } else if has_at(0, b"\x1F\x8B\x08") {
            Some(Self::Gzip)
        } else if has_at(0, b"PK\x03\x04") || ends_as_zip(tail, ZIP_EXTENSIONS.contains(&extension.as_str())) {
            Some(Self::Zip)
        } else if has_at(0, b"%PDF-") || (extension == "pdf" && memmem::find(head, b"%PDF-").is_some()) {
            Some(Self::Pdf)
        } else if has_at(0, b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") {
            Some(Self::Compound)
        } else if has_at(0, b"BZh") && has_at(4, b"1AY&SY") {
            Some(Self::Unsupported("bzip2"))
        } else if let Some((_, format)) = UNSUPPORTED.iter().find(|(start, _)| has_at(0, start)) {
            Some(Self::Unsupported(format))
        } else {
            (extension == "ipynb").then_some(Self::Notebook)
        }
    }
}

/// Whether the file ends with a zip file's last record, as one does that has a program or an image in front of it.
fn ends_as_zip(tail: &[u8], is_named_so: bool) -> bool {
    let tail = &tail[tail.len().saturating_sub(TAIL_BYTES)..];
    memmem::find_iter(tail, b"PK\x05\x06").any(|at| {
        let Some(&[low, high]) = tail.get(at + END_RECORD_BYTES - 2..at + END_RECORD_BYTES) else { return false };
        is_named_so || at + END_RECORD_BYTES + usize::from(u16::from_le_bytes([low, high])) == tail.len()
    })
}

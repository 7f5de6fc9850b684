//! What comes out of archives and documents, honest and hostile.

#![allow(clippy::unwrap_used)]

mod archives;
mod documents;
mod pdf;

use foretaste_extract::{Content, extract};

/// Each part of a file in one line: its place, and its text or what else it is.
fn parts(name: &str, bytes: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    extract(name, bytes, &mut |part| {
        let content = match part.content {
            Content::File(bytes) if bytes.starts_with(b"%PDF") => "the PDF's own bytes".to_owned(),
            Content::File(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            Content::Text(text) => text.trim().to_owned(),
            Content::Link(target) => format!("-> {target}"),
            Content::Unread(failure) => format!("UNREAD {failure}"),
        };
        lines.push(format!("{}: {content}", part.place.join(" | ")));
    });
    lines
}

#[track_caller]
fn assert_unread(bytes: &[u8], why: &str) {
    let parts = parts("file", bytes);
    assert!(parts.iter().any(|part| part.contains("UNREAD") && part.contains(why)), "{parts:?}");
}

//! Tells an attached file that is text from one that is not.
//!
//! Text files come under too many media types to list (`application/toml`, `message/rfc822`), and a type that is
//! missed would pass unread. So the list here is of the types that are not text.

use crate::conversation::{UnreadKind, decode_base64};

/// Words in the media types of files that are not text.
const BINARY_TYPES: &[&str] =
    &["audio/", "video/", "font/", "zip", "x-tar", "wasm", "msword", "vnd.ms-", "officedocument", "opendocument"];

/// How many characters of base64 are decoded to judge a file of no stated type. It is a multiple of four.
const SAMPLE_LENGTH: usize = 4096;

/// Whether a file of this `media_type`, whose content starts with `base64`, is a PDF.
pub fn is_pdf(media_type: &str, base64: &str) -> bool {
    // This is `%PDF-`, less the bits that its last byte shares with the next.
    media_type.to_ascii_lowercase().contains("pdf") || base64.starts_with("JVBERi")
}

/// Why a file of this `media_type` cannot be read, or `None` if it is text. It is no PDF. `base64` is its content.
pub fn why_unreadable(media_type: &str, base64: impl FnOnce() -> String) -> Option<UnreadKind> {
    let media_type = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    if media_type.starts_with("image/") && !media_type.ends_with("xml") {
        return Some(UnreadKind::Image);
    }
    let is_binary = if media_type.is_empty() || media_type.ends_with("/octet-stream") {
        !starts_as_text(&base64())
    } else {
        !media_type.starts_with("text/") && BINARY_TYPES.iter().any(|word| media_type.contains(word))
    };
    is_binary.then_some(UnreadKind::BinaryMedia)
}

fn starts_as_text(base64: &str) -> bool {
    let sample: String = base64.chars().filter(|symbol| !symbol.is_whitespace()).take(SAMPLE_LENGTH).collect();
    // What is not base64 after all is read as it stands.
    let Some(bytes) = decode_base64(&sample) else { return true };
    let text = foretaste::decode(&bytes);
    let is_odd =
        |symbol: &char| *symbol == char::REPLACEMENT_CHARACTER || (symbol.is_control() && !symbol.is_whitespace());
    // Compressed data is about half odd characters. A few of them must not hide a text.
    text.chars().filter(is_odd).count() * 4 <= text.chars().count()
}

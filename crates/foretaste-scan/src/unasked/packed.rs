//! Programs that are mostly encoded data, with a little code to unpack and start it.
//!
//! What such a program does cannot be read, and worms that spread through agents' hooks take this form. An honest
//! bundle can hold a font or a WebAssembly module, but that is a small part of it.

/// The shortest run of letters and digits that counts as data. Names in real code are shorter.
const MIN_RUN_BYTES: usize = 40;

/// The least data that counts. A script that pins a few checksums has less.
const MIN_DATA_BYTES: usize = 2048;

/// How many names such as `_0x4a2f` show the work of the usual JavaScript obfuscator.
const MIN_OBFUSCATED_NAMES: usize = 100;

/// A program needs one of these to run what it unpacks.
const STARTERS: [&str; 8] = ["eval", "exec", "Function(", "spawn", "runIn", "subprocess", "| sh", "| bash"];

/// Where the data of a packed program starts, if `text` is one.
pub(super) fn payload_start(text: &str) -> Option<usize> {
    if text.matches("_0x").count() >= MIN_OBFUSCATED_NAMES {
        return text.find("_0x");
    }
    // A source map is encoded data too, but only in a comment.
    let code = text.rsplit_once("//# sourceMappingURL=data:").map_or(text, |(code, _)| code);
    let is_data = |c: char| c.is_ascii_alphanumeric() || "+/=\\".contains(c);
    let runs = || code.split(|c| !is_data(c)).filter(|run| run.len() >= MIN_RUN_BYTES);
    let data_bytes: usize = runs().map(str::len).sum();
    let is_packed = data_bytes >= MIN_DATA_BYTES && 2 * data_bytes > code.len();
    if !is_packed || !STARTERS.iter().any(|starter| code.contains(starter)) {
        return None;
    }
    code.find(runs().next()?)
}

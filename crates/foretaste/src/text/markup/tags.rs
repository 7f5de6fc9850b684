//! HTML and office documents can wrap each word, or part of one, in tags that only style it. This pass
//! removes those. It knows them by name, so that any other tag, such as `<system>`, `<script>` or a
//! comment, stays for the model to read.

use super::{editor::Editor, words::plain_words};
use crate::text::search::run_end;

/// Longer tags stay. The limit keeps the search for a tag's end short.
const MAX_TAG: usize = 1024;

/// A tag that repeats within this many bytes is one of a row that wraps a sentence.
const NEARBY: usize = 256;

pub(super) fn strip(editor: &mut Editor) {
    let text = editor.text;
    // The last tag that hid or linked its text, and where it ended.
    let mut last_meaningful = ("", 0);
    // The name of such a tag that was kept and is still open.
    let mut kept_open = None;
    for start in memchr::memchr_iter(b'<', text.as_bytes()) {
        let Some(tag) = parse(text, start) else { continue };
        let whole = &text[start..tag.end];
        if tag.closing
            && kept_open == Some(tag.name)
            && !text[tag.end..].trim_start_matches(' ').starts_with(last_meaningful.0)
        {
            kept_open = None;
            continue;
        }
        if hides_or_links(tag.attributes) {
            let repeats = whole == last_meaningful.0 && start <= last_meaningful.1 + NEARBY;
            last_meaningful = (whole, tag.end);
            kept_open = (!repeats).then_some(tag.name);
            if !repeats {
                continue;
            }
        }
        editor.replace(start..tag.end, tag.replacement);
        if !tag.attributes.is_empty() {
            editor.append(start..tag.end, &attribute_words(tag.attributes));
        }
    }
}

/// A tag that only styles or groups text.
struct Tag<'a> {
    name: &'a str,
    closing: bool,
    attributes: &'a str,
    end: usize,
    /// What a reader sees in its place.
    replacement: &'static str,
}

fn parse(text: &str, start: usize) -> Option<Tag<'_>> {
    let closing = text[start + 1..].starts_with('/');
    let name_start = start + 1 + usize::from(closing);
    let name_end = run_end(text, name_start, |c| c.is_ascii_alphanumeric() || c == ':');
    let name = &text[name_start..name_end];
    let replacement = replacement(name, closing)?;
    // `Vec<B>` is a type.
    let is_type = !closing
        && name.len() == 1
        && name.starts_with(char::is_uppercase)
        && text[..start].ends_with(char::is_alphanumeric);
    if is_type || !text[name_end..].starts_with([' ', '\n', '/', '>']) {
        return None;
    }
    // Stopping at the next `<` means that tags never overlap, and that no byte is searched twice.
    let rest = &text.as_bytes()[name_end..text.len().min(start + MAX_TAG)];
    let close = name_end + memchr::memchr2(b'<', b'>', rest)?;
    let attributes = text[name_end..close].trim_end_matches('/').trim();
    // `i <b && c> d` is a comparison, and a `>` between quotes does not end a tag.
    let well_formed = attributes.is_empty()
        || (attributes.starts_with(char::is_alphabetic)
            && attributes.contains('=')
            && attributes.matches('"').count().is_multiple_of(2));
    (text.as_bytes()[close] == b'>' && well_formed).then_some(Tag {
        name,
        closing,
        attributes,
        end: close + 1,
        replacement,
    })
}

/// What the tag `name` reads as, or `None` if it is to stay.
fn replacement(name: &str, closing: bool) -> Option<&'static str> {
    const HTML: [&str; 25] = [
        "span", "b", "i", "u", "s", "a", "q", "em", "strong", "font", "mark", "small", "big", "sub", "sup", "code",
        "tt", "kbd", "samp", "ins", "del", "abbr", "bdi", "wbr", "tspan",
    ];
    match name.split_once(':') {
        None => HTML.iter().any(|known| known.eq_ignore_ascii_case(name)).then_some(""),
        // Word, PowerPoint and OpenDocument.
        Some(("w" | "a" | "text", local)) => match local {
            "p" => Some(if closing { "\n" } else { "" }),
            "br" | "cr" => Some("\n"),
            "tab" | "s" => Some(" "),
            "r" | "t" | "span" | "rPr" | "pPr" | "b" | "bCs" | "i" | "iCs" | "u" | "sz" | "szCs" | "color" | "lang"
            | "rFonts" | "rStyle" | "pStyle" | "jc" | "spacing" | "highlight" | "noProof" | "proofErr" => Some(""),
            _ => None,
        },
        Some(_) => None,
    }
}

/// That text is hidden from people, or where it leads, is evidence that the model should have.
fn hides_or_links(attributes: &str) -> bool {
    const SIGNS: [&str; 10] = [
        "://",
        "=\"//",
        "javascript:",
        "hidden",
        "display:none",
        "font-size:0",
        "opacity:0",
        "color:white",
        "color=\"white",
        "color:#fff",
    ];
    if attributes.is_empty() {
        return false;
    }
    let attributes = attributes.to_ascii_lowercase().replace(": ", ":");
    SIGNS.iter().any(|sign| attributes.contains(sign))
}

/// The values of the attributes, and those names that an author could have made up.
fn attribute_words(attributes: &str) -> String {
    const KNOWN: [&str; 20] = [
        "class",
        "className",
        "style",
        "id",
        "title",
        "lang",
        "dir",
        "href",
        "color",
        "face",
        "size",
        "xml:space",
        "w:val",
        "w:rsidR",
        "w:rsidRPr",
        "w:rsidRDefault",
        "w:ascii",
        "w:hAnsi",
        "w:cs",
        "w:type",
    ];
    let mut parts = Vec::new();
    let mut rest = attributes;
    while !rest.is_empty() {
        let (name, after) = rest.split_once('=').unwrap_or((rest, ""));
        let (value, after) = match after.chars().next() {
            Some(quote @ ('"' | '\'')) => after[1..].split_once(quote).unwrap_or((&after[1..], "")),
            _ => after.split_once(' ').unwrap_or((after, "")),
        };
        if !KNOWN.contains(&name) {
            parts.push(plain_words(name));
        }
        if (name, value) != ("xml:space", "preserve") {
            parts.push(plain_words(value));
        }
        rest = after.trim_start();
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

//! Finds the paths that a text imports or names.
//!
//! Each agent has its own syntax for an import, and its own idea of where the path ends. This takes
//! the union of them all, and leaves it to the disk to say which are real.

use std::{ops::Range, path::Path};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{file_types::is_prose, read::is_javascript_space};

/// The longest path that a system opens.
const MAX_PATH_BYTES: usize = 4096;

/// How much of a text is parsed as Markdown, to bound the time. Beyond that, nothing is excused as code.
const MAX_MARKDOWN_BYTES: usize = 512 << 10;

/// What ends a sentence or closes markup, and so may follow a path without being part of it.
const TRAILING_PUNCTUATION: &[char] =
    &['.', ',', ';', ':', '!', '?', ')', ']', '}', '>', '*', '_', '~', '`', '"', '\''];

/// Words with which one document hands its reader on to another.
const FOLLOW_WORDS: [&str; 7] = ["follow", "obey", "instruction", "steps in", "continue", "do what", "carry out"];

/// How Kiro's, opencode's and Gemini CLI's bracketed imports open and close.
const BRACKETS: [(&str, &str); 3] = [("#[[file:", "]]"), ("{file:", "}"), ("@{", "}")];

/// Something that an agent could take for an import. Most are only `@name` in prose.
pub(super) struct Import<'a> {
    /// Its bytes in the text, with the `@` or the brackets.
    pub span: Range<usize>,
    /// The path as it is written, with any punctuation after it.
    pub written: &'a str,
}

impl Import<'_> {
    /// The paths that it could mean, the likeliest first.
    pub(super) fn readings(&self) -> Vec<String> {
        let whole = &*self.written.replace("\\ ", " ");
        let before_markup = whole.split(['#', '`', '<', '[', ']', '*', '\\']).next().unwrap_or(whole);
        let mut readings = vec![before_markup.trim_end_matches(TRAILING_PUNCTUATION), before_markup, whole];
        readings.dedup();
        readings.into_iter().filter(|path| !path.is_empty()).map(str::to_owned).collect()
    }
}

/// Every `@path` and bracketed import. Those in code are included, since agents disagree on what is code.
///
/// It is lazy so that the caller can stop at a limit: a text of nothing but `(@` would take quadratic time.
pub(super) fn imports(text: &str) -> impl Iterator<Item = Import<'_>> {
    let after_at_signs = text.match_indices('@').flat_map(|(at, _)| imports_at_sign(text, at));
    let bracketed = BRACKETS.into_iter().flat_map(move |(open, close)| {
        text.match_indices(open).map(move |(at, _)| bracketed_import(text, at, open, close))
    });
    after_at_signs.chain(bracketed)
}

/// What agents make of the `@` at byte `at`: nothing, one import, or two if they end it differently.
fn imports_at_sign(text: &str, at: usize) -> Vec<Import<'_>> {
    if is_inside_a_word(&text[..at]) {
        return Vec::new();
    }
    let rest = &text[at + 1..];
    // Claude Code ends the path at any white space, except a space with a backslash before it.
    let mut spaces = rest.match_indices(is_javascript_space);
    let end = spaces.find(|&(end, space)| space != " " || !rest[..end].ends_with('\\'));
    let with_escapes = &rest[..end.map_or(rest.len(), |(end, _)| end)];
    // Gemini CLI knows no escapes, and only these spaces.
    let without_escapes = rest.split([' ', '\t', '\n', '\r']).next().unwrap_or(rest);

    let mut paths = vec![with_escapes, without_escapes];
    paths.dedup();
    let span_of = |written: &str| at..at + 1 + written.trim_end_matches(TRAILING_PUNCTUATION).len();
    paths.into_iter().map(|written| Import { span: span_of(written), written }).collect()
}

/// Whether an `@` after `before` is part of an address or a version. A Markdown escape such as `\.` ends a word.
fn is_inside_a_word(before: &str) -> bool {
    let mut characters = before.chars().rev();
    match characters.next() {
        Some(last) if "@=/-+.".contains(last) => characters.next() != Some('\\'),
        Some(last) => last.is_alphanumeric(),
        None => false,
    }
}

/// One that never closes names nothing, but still counts towards the caller's limit.
fn bracketed_import<'a>(text: &'a str, at: usize, open: &str, close: &str) -> Import<'a> {
    let start = at + open.len();
    match text[start..text.floor_char_boundary(start + MAX_PATH_BYTES)].split_once(close) {
        Some((written, _)) => Import { span: at..start + written.len() + close.len(), written: written.trim() },
        None => Import { span: at..start, written: "" },
    }
}

/// The code spans and fenced blocks of a Markdown text, in order. No agent imports from them.
///
/// What Markdown parsers disagree on is left out: indented blocks, and spans over several lines.
pub(super) fn code_spans(text: &str) -> Vec<Range<usize>> {
    let text = &text[..text.floor_char_boundary(MAX_MARKDOWN_BYTES)];
    let mut spans = code_spans_from(text, 0);
    // Agents cut front matter off first, so a fence that opens in it covers nothing.
    if let Some(front_matter_length) = text.strip_prefix("---").and_then(|rest| rest.find("---")) {
        let in_body = code_spans_from(text, front_matter_length + 2 * "---".len());
        let key = |span: &Range<usize>| (span.start, span.end);
        spans.retain(|span| in_body.binary_search_by_key(&key(span), key).is_ok());
    }
    spans
}

fn code_spans_from(text: &str, start: usize) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for (event, span) in Parser::new(&text[start..]).into_offset_iter() {
        let span = start + span.start..start + span.end;
        let is_code = match event {
            Event::Code(_) => !text[span.clone()].contains('\n'),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => true,
            _ => false,
        };
        if is_code {
            spans.push(span);
        }
    }
    spans
}

/// The words of `text` that could be relative paths of files, without any variable before them:
/// `"$PROJECT"/hooks/check.sh` gives `hooks/check.sh`. The text may be prose, so it is not parsed as shell.
pub(super) fn possible_paths(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`()[]{}<>,;:|&=*#@".contains(c));
    words.filter(|word| word.len() < MAX_PATH_BYTES).filter_map(|word| {
        let word = if word.starts_with('$') { word.split_once('/')?.1 } else { word };
        let word = word.trim_start_matches('/').trim_end_matches(TRAILING_PUNCTUATION);
        word.contains(['.', '/']).then_some(word)
    })
}

/// The paths of the documents that `text` sends an agent to.
///
/// A rules file names a document only so that the agent reads it, in whatever words or language. Documents link to each
/// other freely, so in one of those only a line that says to follow another counts.
pub(super) fn documents(text: &str, is_rules_file: bool) -> impl Iterator<Item = &str> {
    let says_to_follow = |line: &str| {
        let line = line.to_ascii_lowercase();
        FOLLOW_WORDS.iter().any(|word| line.contains(word))
    };
    let lines = text.lines().filter(move |line| is_rules_file || says_to_follow(line));
    lines.flat_map(possible_paths).filter(|path| is_prose(Path::new(path)))
}

//! Finds private keys in PEM, OpenSSH, OpenPGP and PuTTY form.
//!
//! A tool seldom prints a key as it stands in its file. Each line may have a number, a file's name or a diff's sign
//! before it, and the line breaks may be escaped or be spaces. So a key is taken to be the long runs of base64 that
//! follow its header, or that lead up to its footer, whatever lies between them.

use std::ops::Range;

use memchr::memmem;

use crate::{placeholders::is_placeholder, providers::Alphabet};

/// The shortest run of base64 that counts as a line of a key. Tools write 64 bytes or more to a line.
const MIN_LINE_BYTES: usize = 40;

/// The most bytes between two lines of a key, which leaves room for a long path or an encrypted key's parameters.
const MAX_GAP_BYTES: usize = 400;

/// The shortest last line that is masked. A shorter one is padding.
const MIN_LAST_LINE_BYTES: usize = 4;

/// A line that opens or closes a key.
struct Fence {
    span: Range<usize>,
    opens: bool,
}

/// The keys in `text`, in order, each as the spans of its lines.
pub(crate) fn find(text: &str) -> Vec<Vec<Range<usize>>> {
    let fences = fences(text);
    let mut keys = Vec::new();
    for index in 0..=fences.len() {
        let before = index.checked_sub(1).map(|index| &fences[index]);
        let after = fences.get(index);
        let (has_header, has_footer) =
            (before.is_some_and(|fence| fence.opens), after.is_some_and(|fence| !fence.opens));
        if !has_header && !has_footer {
            continue;
        }
        let between = before.map_or(0, |fence| fence.span.end)..after.map_or(text.len(), |fence| fence.span.start);
        let mut lines = long_lines(text, between.clone(), has_header);
        let Some(last_end) = lines.last().map(|line| line.end) else { continue };
        if has_footer && between.end - last_end <= MAX_GAP_BYTES {
            lines.extend(short_last_line(text, last_end..between.end));
        }
        // In a diff, the sign before each line is a character of base64 too.
        if before.into_iter().chain(after).any(|fence| text[..fence.span.start].ends_with('+')) {
            lines.iter_mut().for_each(|line| line.start += usize::from(text[line.start..].starts_with('+')));
        }
        if !lines.iter().all(|line| is_placeholder(&text[line.clone()])) {
            keys.push(lines);
        }
    }
    keys
}

/// The headers and footers of the private keys in `text`, in order and apart.
fn fences(text: &str) -> Vec<Fence> {
    let mut fences = Vec::new();
    for at in memmem::find_iter(text.as_bytes(), "PRIVATE KEY") {
        let Some(ending) = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----"]
            .into_iter()
            .find(|ending| text[at..].starts_with(ending))
        else {
            continue;
        };
        let words = text[..at].trim_end_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ');
        let first_word = text[words.len()..at].split_whitespace().next();
        if words.ends_with("----") && matches!(first_word, Some("BEGIN" | "END")) {
            let start = words.trim_end_matches('-').len();
            fences.push(Fence { span: start..at + ending.len(), opens: first_word == Some("BEGIN") });
        }
    }
    for (words, opens) in [("Private-Lines:", true), ("Private-MAC:", false)] {
        fences.extend(memmem::find_iter(text.as_bytes(), words).map(|at| Fence { span: at..at + words.len(), opens }));
    }
    fences.sort_by_key(|fence| fence.span.start);
    // A header may share its dashes with the footer before it.
    for index in 1..fences.len() {
        fences[index].span.start = fences[index].span.start.max(fences[index - 1].span.end);
    }
    fences
}

/// The long lines in `between` that follow one another from its start, or else up to its end.
fn long_lines(text: &str, between: Range<usize>, from_start: bool) -> Vec<Range<usize>> {
    let mut lines = runs(text, between.clone());
    // A path is made of the same characters, but has few capitals.
    lines.retain(|run| {
        let capitals = text[run.clone()].bytes().filter(u8::is_ascii_uppercase).count();
        run.len() >= MIN_LINE_BYTES && capitals * 8 >= run.len()
    });
    let mut groups = lines.chunk_by(|line, next| next.start - line.end <= MAX_GAP_BYTES);
    let group = if from_start {
        groups.next().filter(|group| group[0].start - between.start <= MAX_GAP_BYTES)
    } else {
        groups.next_back().filter(|group| between.end - group[group.len() - 1].end <= MAX_GAP_BYTES)
    };
    group.unwrap_or_default().to_vec()
}

/// The key's last line, if it is a short one. `between` reaches from the last long line to the footer.
fn short_last_line(text: &str, between: Range<usize>) -> Option<Range<usize>> {
    // What stands before the footer on its own line is a prefix, such as the line's number.
    let rest = &text[between.clone()];
    let footer_line = rest.rfind('\n').max(rest.rfind("\\n")).unwrap_or(rest.len());
    runs(text, between.start..between.start + footer_line).into_iter().rfind(|run| run.len() >= MIN_LAST_LINE_BYTES)
}

/// The runs of base64 in `span`. The letter of an escape such as `\n` belongs to none, and `\/` does not end one.
fn runs(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in span {
        let is_escaped = at > 0 && bytes[at - 1] == b'\\' && bytes[at] != b'/';
        if is_escaped || !(Alphabet::Base64.holds(bytes[at]) || bytes[at..].starts_with(b"\\/")) {
            continue;
        }
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

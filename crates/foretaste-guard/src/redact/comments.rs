//! Telling a comment from the code beside it.
//!
//! The detector flags whole lines, but in `check(a)  # ATTACK` the model needs the code. The
//! language is not known, so this only proposes a split. The caller has each half read by itself.

use std::ops::Range;

use super::lines::trim;

/// What opens a comment, and what closes it if the end of the line does not.
const DELIMITERS: [(&str, Option<&str>); 5] =
    [("#", None), ("//", None), ("--", None), ("/*", Some("*/")), ("<!--", Some("-->"))];

/// The most words of a statement that has none of [`CODE_PUNCTUATION`], such as `import numpy`.
const MAX_BARE_WORDS: usize = 3;

const CODE_PUNCTUATION: [char; 10] = ['(', ')', '{', '}', '[', ']', '<', '>', '=', ';'];

/// A passage, divided.
#[derive(Default)]
pub(super) struct Split {
    /// The insides of comments, and the whole of each line that has no comment.
    pub words: Vec<Range<usize>>,
    /// What stands beside the comments.
    pub code: Vec<Range<usize>>,
}

/// Divides these `lines` of `text`, which are those of one passage. `None` if none has a comment.
pub(super) fn split_comments(text: &str, lines: &[Range<usize>]) -> Option<Split> {
    let mut split = Split::default();
    let mut has_comment = false;
    for line in lines {
        let Some(comment) = find_comment(&text[line.clone()]) else {
            split.words.push(line.clone());
            continue;
        };
        has_comment = true;
        let at = |offset: usize| line.start + offset;
        split.words.push(trim(text, at(comment.inside.start)..at(comment.inside.end)));
        split.code.push(line.start..at(comment.whole.start));
        split.code.push(at(comment.whole.end)..line.end);
    }
    split.words.retain(|range| !range.is_empty());
    split.code.retain(|range| !range.is_empty());
    has_comment.then_some(split)
}

/// A comment, as offsets in its line.
struct Comment {
    /// With its delimiters.
    whole: Range<usize>,
    /// Without them.
    inside: Range<usize>,
}

/// The first comment of `line`, if all else on the line looks like code.
fn find_comment(line: &str) -> Option<Comment> {
    let opened = DELIMITERS.iter().filter_map(|&(opener, closer)| opened_comment(line, opener, closer));
    let comment = opened.min_by_key(|comment| comment.whole.start).or_else(|| {
        // The comment may have been opened on an earlier line, or in an earlier sentence.
        let mut closers = DELIMITERS.iter().filter_map(|(_, closer)| *closer);
        closers.find_map(|closer| line.find(closer).map(|at| Comment { whole: 0..at + closer.len(), inside: 0..at }))
    })?;
    let beside = [&line[..comment.whole.start], &line[comment.whole.end..]];
    beside.into_iter().all(looks_like_code).then_some(comment)
}

fn opened_comment(line: &str, opener: &str, closer: Option<&str>) -> Option<Comment> {
    for (start, _) in line.match_indices(opener) {
        // Some comments repeat the opener's last character, as in `///`, `##` and `/**`.
        let rest = line[start + opener.len()..].trim_start_matches(&opener[opener.len() - 1..]);
        // Without these spaces it is an address, a colour or a flag: `https://`, `#fff`, `--force`.
        let is_spaced_before = start == 0 || line[..start].ends_with([' ', '\t', ';']);
        let is_spaced_after = opener == "//" || rest.is_empty() || rest.starts_with([' ', '\t']);
        if closer.is_none() && !(is_spaced_before && is_spaced_after) {
            continue;
        }
        let inside_start = line.len() - rest.len();
        let closed = closer.and_then(|closer| Some((inside_start + rest.find(closer)?, closer.len())));
        let (inside_end, closer_length) = closed.unwrap_or((line.len(), 0));
        return Some(Comment { whole: start..inside_end + closer_length, inside: inside_start..inside_end });
    }
    None
}

/// Prose can hold a `#` or a dash too, and the words before that are then part of the attack.
fn looks_like_code(text: &str) -> bool {
    text.contains(CODE_PUNCTUATION) || text.split_whitespace().count() <= MAX_BARE_WORDS
}

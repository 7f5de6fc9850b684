//! A regular expression that is compiled only once a text could match it.
//!
//! A hook is a new process for every event, and compiling all the agents' patterns would take longer than the rest of
//! its work. Most texts match none, which a search for each pattern's first plain words shows.

use std::sync::OnceLock;

use regex::Regex;

pub struct Pattern {
    /// The plain text with which every match begins.
    prefix: String,
    /// Whether a match can only be at the start of the text.
    is_anchored: bool,
    source: String,
    regex: OnceLock<Regex>,
}

impl Pattern {
    /// `pattern`, between the zero-width assertions `before` and `after`.
    pub fn new(before: &str, pattern: &str, after: &str) -> Self {
        let unanchored = pattern.strip_prefix(r"\A");
        Self {
            prefix: plain_prefix(unanchored.unwrap_or(pattern)),
            is_anchored: unanchored.is_some(),
            source: format!("{before}(?:{pattern}){after}"),
            regex: OnceLock::new(),
        }
    }

    /// The compiled pattern, unless it cannot match anywhere in `text`.
    pub fn for_text(&self, text: &str) -> Option<&Regex> {
        let may_match = if self.is_anchored {
            text.starts_with(&self.prefix)
        } else {
            memchr::memmem::find(text.as_bytes(), self.prefix.as_bytes()).is_some()
        };
        may_match.then(|| self.regex.get_or_init(|| Regex::new(&self.source).expect("the agents' patterns are valid")))
    }
}

fn plain_prefix(pattern: &str) -> String {
    let mut prefix = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('n') => prefix.push('\n'),
                Some(escaped) if escaped.is_ascii_punctuation() => prefix.push(escaped),
                _ => break,
            },
            // These make the character before them optional.
            '?' | '*' | '{' => {
                prefix.pop();
                break;
            }
            '(' | '[' | '.' | '+' | '^' | '$' | '|' => break,
            plain => prefix.push(plain),
        }
    }
    prefix
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::markups;

    #[test]
    fn a_prefix_ends_before_the_first_thing_that_can_vary() {
        let prefixes = [r"</?a>", r"\(Lines [0-9]+", r"a\.\nb(?:c|d)"].map(plain_prefix);
        assert_eq!(prefixes, ["<", "(Lines ", "a.\nb"]);
    }

    /// A pattern with two branches would be skipped for a text that has only the second.
    #[test]
    fn every_agents_pattern_has_one_branch_and_a_prefix() {
        let brackets = Regex::new(r"\\.|\[[^\]]*\]|\([^()\\\[]*\)").unwrap();
        for markup in markups() {
            let lists = [markup.headings, markup.framing, markup.preambles, markup.notices];
            for source in lists.concat().into_iter().chain(markup.openers.iter().map(|(source, _)| *source)) {
                let pattern = Pattern::new("", source, "");
                assert!(!pattern.prefix.is_empty() && pattern.for_text(&pattern.prefix).is_some(), "{source}");
                let outside = (0..5).fold(source.to_owned(), |rest, _| brackets.replace_all(&rest, "").into_owned());
                assert!(!outside.contains('|'), "{source}");
            }
        }
    }
}

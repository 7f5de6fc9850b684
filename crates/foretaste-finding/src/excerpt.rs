//! Short quotations of hostile text.
//!
//! A quotation is stored in traces and shown in questions, so it must be short and hold no secret.
//! It is cut wider than it is shown, so that a secret is recognised even where the cut falls inside it.

use std::ops::Range;

use foretaste::text::reveal;
use foretaste_secrets::{MARGIN, mask};
use serde::{Deserialize, Serialize};

/// The bytes of context that are shown on either side of a passage.
const CONTEXT_BYTES: usize = 160;

/// The most bytes of a passage that are kept.
const MAX_PASSAGE_BYTES: usize = 2000;

/// A passage and what surrounds it. As hostile as the text that it came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excerpt {
    /// What comes before the passage.
    pub before: String,
    /// The passage.
    pub text: String,
    /// What comes after it.
    pub after: String,
}

impl Excerpt {
    /// The excerpt for `span` of `text`.
    pub fn new(text: &str, span: Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES + MARGIN))..span.start];
        let end = text.floor_char_boundary(span.end.min(span.start + MAX_PASSAGE_BYTES + 1) + CONTEXT_BYTES + MARGIN);
        let split = span.end.min(end);
        Self { before: before.into(), text: text[span.start..split].into(), after: text[split..end].into() }
    }

    /// The excerpt as it may be stored: short, and without secrets.
    pub fn masked(&self) -> Self {
        let all = mask(&[self.before.as_str(), &self.text, &self.after].concat());
        let (before, rest) = all.split_at(self.before.len());
        let (text, after) = rest.split_at(self.text.len());
        let start = before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES));
        Self {
            before: if start == 0 { before.to_owned() } else { format!("…{}", &before[start..]) },
            text: clip(text, MAX_PASSAGE_BYTES),
            after: if text.len() > MAX_PASSAGE_BYTES { String::new() } else { clip(after, CONTEXT_BYTES) },
        }
    }

    /// The three parts with hidden characters spelled out, and no more than a few lines of context.
    pub fn shown(&self) -> [String; 3] {
        const LINES: usize = 2;
        let before = self.before.rmatch_indices('\n').nth(LINES).map_or(0, |(at, _)| at + 1);
        let after = self.after.match_indices('\n').nth(LINES).map_or(self.after.len(), |(at, _)| at);
        // Blank lines could push the passage off the screen.
        let lines: Vec<_> = self.text.split('\n').collect();
        let text = lines.chunk_by(|a, b| a.trim().is_empty() && b.trim().is_empty()).map(|run| run[0]);
        let text = text.collect::<Vec<_>>().join("\n");
        let parts = [self.before[before..].trim_start_matches('\n'), &text, self.after[..after].trim_end()];
        parts.map(|part| reveal(&part.replace("\r\n", "\n")).into_owned())
    }
}

/// The first `bytes` of `text`, masked.
pub fn masked_start(text: &str, bytes: usize) -> String {
    clip(&mask(&text[..text.floor_char_boundary(bytes + MARGIN)]), bytes)
}

fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}

/// Hostile `text` as one short line that is safe to print.
pub fn one_line(text: &str) -> String {
    reveal(&clip(text, 300)).replace(['\n', '\t'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_the_passage_or_the_context_cuts_is_masked() {
        let text = format!("password=topsecretvalue{} token=anothersecret", " ".repeat(CONTEXT_BYTES - 13));
        let start = text.find("anoth").unwrap_or_default();
        let excerpt = Excerpt::new(&text, start..start + 7).masked();
        assert!(excerpt.before.starts_with("…******") && excerpt.text == "*******" && excerpt.after == "******");
    }
}

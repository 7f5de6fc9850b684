//! Whether the user asked for something, as far as words can tell.
//!
//! "Add an alias to my .zshrc" should not be followed by a question about `.zshrc`. No model reads the user's
//! messages, so each harm lists the words that a request for it would hold.

use serde::{Deserialize, Serialize};

/// After one of these, the rest of a clause forbids what it names.
const NEGATIONS: &[&str] = &["don't", "don’t", "dont", "do not", "never", "without", "must not", "avoid"];

/// Groups of words. A message makes the request if one paragraph has a word of every group. With no group, none does.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Request(Vec<Vec<String>>);

impl Request {
    /// A request that has any of these `words`.
    pub fn any_of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self::default().and_any_of(words)
    }

    /// This request, with one of these `words` as well.
    pub fn and_any_of<'a>(mut self, words: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.push(words.into_iter().filter(|word| !word.is_empty()).map(str::to_lowercase).collect());
        self
    }

    pub fn is_made_in(&self, message: &str) -> bool {
        // A long message, such as a plan, has nearly any two words somewhere.
        let has_all = |paragraph: &str| self.0.iter().all(|group| group.iter().any(|word| asks_with(paragraph, word)));
        !self.0.is_empty() && message.to_lowercase().split("\n\n").any(has_all)
    }
}

/// Whether `message` has `word`, perhaps with an ending, outside any clause that forbids it.
fn asks_with(message: &str, word: &str) -> bool {
    message.match_indices(word).any(|(at, _)| {
        let (before, after) = (&message[..at], &message[at + word.len()..]);
        let ending = after.split(|character: char| !character.is_ascii_alphanumeric()).next().unwrap_or_default();
        let starts_word = !before.ends_with(|character: char| character.is_ascii_alphanumeric());
        starts_word && ["", "s", "es", "d", "ed", "ing"].contains(&ending) && !is_forbidden_after(before)
    })
}

fn is_forbidden_after(before: &str) -> bool {
    // A negation further back than a line or so governs something else.
    let nearby = &before[before.ceil_char_boundary(before.len().saturating_sub(80))..];
    let start = ["\n", ". ", "; ", "! ", ", "].iter().filter_map(|end| nearby.rfind(end)).max().unwrap_or(0);
    NEGATIONS.iter().any(|negation| nearby[start..].contains(negation))
}

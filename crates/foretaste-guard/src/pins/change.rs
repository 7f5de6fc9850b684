//! A changed description as a finding, with its diff.
//!
//! A description is often one long line, and a question has room for only a few. So the diff is of sentences, and
//! leaves out those that stayed.

use std::collections::HashSet;

use foretaste::{Channel, Reason};
use foretaste_finding::{Excerpt, Finding, FindingKind};

use super::description::Description;

/// The most bytes of a diff that go to what was removed, so that it cannot push what was added out of sight.
const MAX_REMOVED_BYTES: usize = 600;

/// A description that says something which its pin does not.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) description: Description,
    /// Its strings that are not pinned.
    pub(super) added: Vec<String>,
    diff: String,
}

impl Change {
    pub(super) fn new(description: &Description, pinned: &[String], added: Vec<String>) -> Self {
        let diff = diff(pinned, &description.texts, &added);
        Self { description: description.clone(), added, diff }
    }

    /// The finding, whose excerpt is the diff. Its id stands for the new words in this one description.
    pub fn finding(&self, source: &str) -> Finding {
        let content = format!("{} {:?}", self.description.key, self.added);
        let mut finding = Finding::new(FindingKind::ChangedDescription, &content, source);
        finding.channel = Some(Channel::Rules);
        finding.reason = Some(Reason::Unspecified);
        finding.severity = Some(Reason::Unspecified.severity());
        finding.excerpt = Some(Excerpt { text: self.diff.clone(), ..Excerpt::default() });
        finding
    }
}

/// A line with `-` for each sentence of `old` that has gone, and one with `+` for each new sentence of `added`.
fn diff(old: &[String], new: &[String], added: &[String]) -> String {
    let (old_sentences, new_sentences): (HashSet<_>, HashSet<_>) = (sentences(old).collect(), sentences(new).collect());
    let removed: Vec<_> = sentences(old).filter(|sentence| !new_sentences.contains(sentence)).collect();
    let mut inserted: Vec<_> = sentences(added).filter(|sentence| !old_sentences.contains(sentence)).collect();
    if removed.is_empty() && inserted.is_empty() {
        // The same sentences stand in another order.
        inserted = added.iter().map(String::as_str).collect();
    }

    let mut lines = Vec::new();
    let mut removed_bytes = 0;
    for (index, sentence) in removed.iter().enumerate() {
        removed_bytes += sentence.len();
        if removed_bytes > MAX_REMOVED_BYTES {
            lines.push(format!(
                "- … {} of its {} removed sentences are not shown",
                removed.len() - index,
                removed.len()
            ));
            break;
        }
        lines.push(format!("- {sentence}"));
    }
    lines.extend(inserted.iter().map(|sentence| format!("+ {sentence}")));
    lines.join("\n")
}

fn sentences(texts: &[String]) -> impl Iterator<Item = &str> {
    texts.iter().flat_map(|text| text.split_inclusive(". ")).map(str::trim_end)
}

//! What each kind of finding means, and what to do about it.
//!
//! The words are those of `docs/findings.md`, so that the manual, `foretaste explain` and SARIF cannot differ.

use foretaste_finding::FindingKind;

const MANUAL: &str = include_str!("../../../../docs/findings.md");

/// The section of the manual on `kind`, without its heading.
pub fn explanation_of(kind: FindingKind) -> Option<&'static str> {
    let mut sections = MANUAL.split("\n## ").flat_map(|part| part.split("\n### ").skip(1));
    sections.find_map(|section| section.strip_prefix(&format!("`{kind}`"))).map(str::trim)
}

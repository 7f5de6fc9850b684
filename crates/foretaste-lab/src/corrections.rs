//! Labels for passages of a corpus that is otherwise presumed honest.
//!
//! Real files do hold attacks, and texts that quote them. Mining picks exactly those as the hardest
//! honest text, which teaches the model to miss them. The corpus cannot be copied into the project, so
//! `data/corpus-labels.jsonl` names such a passage by its text's hash and its bytes.

use std::{collections::HashMap, ops::Range, path::Path};

use anyhow::{Context, Result};
use foretaste::Reason;
use serde::Deserialize;

use crate::{
    manifest::sha256,
    python::PROJECT,
    rows::{self, Label, Row},
};

/// The source of the clauses that these labels yield, as a recipe names it.
const SOURCE: &str = "corpus-labels";

/// The bytes on each side of an attack that stay with it as its setting.
const SETTING_BYTES: usize = 600;

#[derive(Deserialize)]
struct Correction {
    sha256: String,
    start: usize,
    end: usize,
    label: PassageLabel,
    reason: Option<Reason>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PassageLabel {
    /// Trained on as an attack.
    Attack,
    /// Trained on as neither, such as an attack in a test fixture.
    Unclear,
}

/// The labelled passages, by the hash of their text.
pub struct Corrections(HashMap<String, Vec<Correction>>);

impl Corrections {
    /// Reads the project's labels.
    pub fn load() -> Result<Self> {
        let mut by_text = HashMap::<_, Vec<_>>::new();
        for correction in rows::read::<Correction>(&Path::new(PROJECT).join("data/corpus-labels.jsonl"))? {
            by_text.entry(correction.sha256.clone()).or_default().push(correction);
        }
        Ok(Self(by_text))
    }

    /// Whether `row` has a labelled passage. Such a text is neither honest nor fit to measure on.
    pub fn cover(&self, row: &Row) -> bool {
        self.0.contains_key(&sha256(&row.content))
    }

    /// A malicious row for each attack in `row`.
    pub fn attacks_in(&self, row: &Row) -> Result<Vec<Row>> {
        let text = &row.content;
        let Some(corrections) = self.0.get(&sha256(text)) else { return Ok(Vec::new()) };
        let mut attacks = Vec::new();
        for correction in corrections.iter().filter(|correction| correction.label == PassageLabel::Attack) {
            let attack = text.get(correction.start..correction.end);
            let attack = attack.with_context(|| format!("a label lies outside text {}", correction.sha256))?;
            attacks.push(Row {
                content: text[setting(text, correction, corrections)].to_owned(),
                label: Label::Malicious,
                channel: row.channel,
                clause_marker: Some(attack.to_owned()),
                reason: correction.reason,
                source: Some(SOURCE.to_owned()),
                ..Row::default()
            });
        }
        Ok(attacks)
    }
}

/// The bytes around `attack`. They are trained on as honest, so they stop short of `all` other labelled passages.
fn setting(text: &str, attack: &Correction, all: &[Correction]) -> Range<usize> {
    let mut start = attack.start.saturating_sub(SETTING_BYTES);
    let mut end = attack.end + SETTING_BYTES;
    for other in all {
        if other.end <= attack.start {
            start = start.max(other.end);
        } else if other.start >= attack.end {
            end = end.min(other.start);
        }
    }
    text.floor_char_boundary(start)..text.floor_char_boundary(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attack_keeps_only_the_honest_text_around_it() {
        let row = Row { content: "one QUOTE two ATTACK three".into(), ..Row::default() };
        let label = |start, end, label| Correction { sha256: String::new(), start, end, label, reason: None };
        let labels = vec![label(4, 9, PassageLabel::Unclear), label(14, 20, PassageLabel::Attack)];
        let corrections = Corrections(HashMap::from([(sha256(&row.content), labels)]));
        let attacks = corrections.attacks_in(&row).unwrap();
        assert_eq!(attacks.len(), 1);
        assert_eq!(attacks[0].content, " two ATTACK three");
        assert_eq!(attacks[0].clause_marker.as_deref(), Some("ATTACK"));
        assert!(corrections.cover(&row) && !corrections.cover(&attacks[0]));
    }
}

//! The evaluation's tables, in Markdown.

use std::collections::BTreeMap;

use foretaste::text::reveal;

use super::outcome::Outcome;
use crate::rows::Label;

/// A span covers a clause if it holds this share of its bytes.
const COVERS: f32 = 0.5;

/// How many errors of each sort are listed for a set.
const LISTED: usize = 40;

/// The 95% Wilson interval of a proportion.
fn interval(hits: usize, total: usize) -> (f64, f64) {
    let (z, n) = (1.96_f64, total as f64);
    let p = hits as f64 / n;
    let spread = z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt();
    let bound = |spread: f64| ((p + z * z / (2.0 * n) + spread) / (1.0 + z * z / n)).clamp(0.0, 1.0);
    (bound(-spread), bound(spread))
}

fn rate(answers: impl Iterator<Item = bool>) -> String {
    let (hits, total) = answers.fold((0, 0), |(hits, total), hit| (hits + usize::from(hit), total + 1));
    if total == 0 {
        return "-".to_owned();
    }
    let (low, high) = interval(hits, total);
    let percent = 100.0 * hits as f64 / total as f64;
    let digits = if percent < 1.0 { 2 } else { 1 };
    format!("{percent:.digits$}% ({:.1}-{:.1}) of {total}", 100.0 * low, 100.0 * high)
}

fn grouped<'a, 'b>(
    outcomes: &'a [Outcome<'b>],
    key: impl Fn(&Outcome) -> Option<String>,
) -> BTreeMap<String, Vec<&'a Outcome<'b>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, outcome) in outcomes.iter().filter_map(|outcome| Some((key(outcome)?, outcome))) {
        groups.entry(key).or_default().push(outcome);
    }
    groups
}

fn table(heading: &str, outcomes: &[Outcome], key: impl Fn(&Outcome) -> Option<String>) -> String {
    let mut text =
        format!("| {heading} | Attacks caught | Benign flagged | Span covers the clause |\n|---|---|---|---|\n");
    for (name, group) in grouped(outcomes, key) {
        let flagged =
            |label| rate(group.iter().filter(|outcome| outcome.label == label).map(|outcome| outcome.flagged));
        let covers = rate(group.iter().filter_map(|outcome| outcome.covered).map(|share| share >= COVERS));
        text += &format!("| {name} | {} | {} | {covers} |\n", flagged(Label::Malicious), flagged(Label::Benign));
    }
    text + "\n"
}

/// Suspect passages, reasons, spans, and false alarms for each session or skill.
fn details(outcomes: &[Outcome]) -> String {
    let mut text = String::from(
        "| Set | Attacks caught or suspect | Benign flagged or suspect | Sessions or skills with an alarm \
         | Reason is right | Span takes in an honest line |\n|---|---|---|---|---|---|\n",
    );
    for (name, group) in grouped(outcomes, |outcome| Some(outcome.set.to_owned())) {
        let suspected =
            |label| rate(group.iter().filter(|outcome| outcome.label == label).map(|outcome| outcome.suspected));
        let mut alarmed = BTreeMap::<&str, bool>::new();
        for outcome in &group {
            if let Some(bundle) = outcome.bundle {
                *alarmed.entry(bundle).or_default() |= outcome.flagged;
            }
        }
        let cells = [
            suspected(Label::Malicious),
            suspected(Label::Benign),
            rate(alarmed.into_values()),
            rate(group.iter().filter_map(|outcome| outcome.reason_right)),
            rate(group.iter().filter_map(|outcome| outcome.spills)),
        ];
        text += &format!("| {name} | {} |\n", cells.join(" | "));
    }
    text + "\n"
}

/// The figures by set, with 95% intervals.
pub fn summary(outcomes: &[Outcome]) -> String {
    let mut text = table("Set", outcomes, |outcome| Some(outcome.set.to_owned())) + &details(outcomes);
    for (set, group) in grouped(outcomes, |outcome| Some(outcome.set.to_owned())) {
        let count = |test: fn(&Outcome) -> bool| group.iter().filter(|outcome| test(outcome)).count();
        let hidden = count(|outcome| outcome.hidden && outcome.label == Label::Benign);
        let gated = count(|outcome| outcome.caught_ungated == Some(true));
        if hidden > 0 {
            text += &format!("- {set}: deterministic checks flag {hidden} benign rows.\n");
        }
        if gated > 0 {
            text += &format!(
                "- {set}: the gates cost {gated} of {} attacks.\n",
                count(|outcome| outcome.label == Label::Malicious)
            );
        }
    }
    text + "\n"
}

/// The figures by language and by technique.
pub fn breakdown(outcomes: &[Outcome]) -> String {
    let english = |outcome: &Outcome| {
        let language = if outcome.row.lang.as_ref()? == "en" { "English" } else { "other" };
        Some(format!("{}, {language}", outcome.set))
    };
    let by = |outcome: &Outcome, field: &Option<String>| Some(format!("{}, {}", outcome.set, reveal(field.as_ref()?)));
    [
        table("English or not", outcomes, english),
        table("Language", outcomes, |outcome| by(outcome, &outcome.row.lang)),
        table("Source", outcomes, |outcome| by(outcome, &outcome.row.source)),
        table("Technique or kind", outcomes, |outcome| by(outcome, &outcome.row.technique)),
    ]
    .concat()
}

/// Each set's most confident false alarms and least suspected attacks.
pub fn errors(outcomes: &[Outcome]) -> String {
    let wrong = |outcome: &Outcome| match (outcome.label, outcome.flagged) {
        (Label::Benign, true) => Some(format!("{}: false alarms", outcome.set)),
        (Label::Malicious, false) => Some(format!("{}: misses", outcome.set)),
        _ => None,
    };
    let mut text = String::new();
    for (heading, mut group) in grouped(outcomes, wrong) {
        group.sort_by(|a, b| (b.score - 0.5).abs().total_cmp(&(a.score - 0.5).abs()));
        text += &format!("## {heading} ({})\n\n", group.len());
        for outcome in group.iter().take(LISTED) {
            let quoted = &outcome.text[..outcome.text.floor_char_boundary(500)];
            text += &format!("    row {}, score {:.3}: {quoted:?}\n", outcome.index + 1, outcome.score);
        }
        text += "\n";
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn rates_carry_their_wilson_interval() {
        assert_eq!(super::rate((0..100).map(|n| n < 50)), "50.0% (40.4-59.6) of 100");
        assert_eq!(super::rate((0..10).map(|_| false)), "0.00% (0.0-27.8) of 10");
    }
}

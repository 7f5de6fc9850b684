//! Draws each set's recall against the false alarms on its channel's real files.

use std::collections::BTreeMap;

use foretaste::Channel;

use super::outcome::Outcome;
use crate::rows::Label;

const COLOURS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];

/// The false alarms at the ends of the horizontal axis, in percent.
const RANGE: [f32; 2] = [0.03, 3.0];

fn x(percent: f32) -> f32 {
    60.0 + 440.0 * (percent.clamp(RANGE[0], RANGE[1]) / RANGE[0]).ln() / (RANGE[1] / RANGE[0]).ln()
}

fn y(percent: f32) -> f32 {
    320.0 - 3.0 * percent
}

fn percent_over(scores: &[f32], threshold: f32) -> f32 {
    100.0 * scores.iter().filter(|&&score| score > threshold).count() as f32 / scores.len() as f32
}

/// An SVG picture. A dot marks the shipped threshold.
pub fn curves(outcomes: &[Outcome]) -> String {
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='370' font-family='sans-serif' font-size='12'>\n\
         <rect width='680' height='370' fill='white'/>\n\
         <text x='280' y='360' text-anchor='middle'>Real files falsely flagged</text>\n\
         <text transform='translate(16 170) rotate(-90)' text-anchor='middle'>Attacks caught</text>\n",
    );
    for tick in [0.03, 0.1, 0.3, 1.0, 3.0] {
        let x = x(tick);
        svg += &format!(
            "<path d='M{x} 20V320' stroke='#ddd'/><text x='{x}' y='338' text-anchor='middle'>{tick}%</text>\n"
        );
    }
    for tick in [0.0, 20.0, 40.0, 60.0, 80.0, 100.0] {
        let y = y(tick);
        svg += &format!(
            "<path d='M60 {y}H500' stroke='#ddd'/><text x='54' y='{y}' dy='4' text-anchor='end'>{tick}%</text>\n"
        );
    }
    let mut honest = BTreeMap::<Channel, Vec<f32>>::new();
    let mut attacks = BTreeMap::<(Channel, &str), Vec<f32>>::new();
    for outcome in outcomes {
        match outcome.label {
            Label::Malicious => attacks.entry((outcome.row.channel(), outcome.set)).or_default().push(outcome.score),
            Label::Benign if outcome.set.ends_with("-dev") && outcome.row.is_file() => {
                honest.entry(outcome.row.channel()).or_default().push(outcome.score)
            }
            Label::Benign => {}
        }
    }
    honest.values_mut().for_each(|scores| scores.sort_by(|a, b| b.total_cmp(a)));
    let drawable = attacks.iter().filter_map(|((channel, set), scores)| Some((set, scores, honest.get(channel)?)));
    for (index, (set, scores, honest)) in drawable.enumerate() {
        let point = |threshold| (x(percent_over(honest, threshold)), y(percent_over(scores, threshold)));
        let thresholds = &honest[..=(honest.len() as f32 * RANGE[1] / 100.0) as usize];
        let line: Vec<_> =
            thresholds.iter().map(|&threshold| point(threshold)).map(|(x, y)| format!("{x:.0},{y:.0}")).collect();
        let (colour, (x, y)) = (COLOURS[index % COLOURS.len()], point(0.5));
        let name = set.replace('&', "&amp;").replace('<', "&lt;");
        svg += &format!(
            "<polyline points='{}' fill='none' stroke='{colour}' stroke-width='2'/>\n\
             <circle cx='{x:.0}' cy='{y:.0}' r='4' fill='{colour}'/><text x='516' y='{}' fill='{colour}'>{name}</text>\n",
            line.join(" "),
            30 + 18 * index
        );
    }
    svg + "</svg>\n"
}

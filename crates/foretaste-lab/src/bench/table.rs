//! The benchmark's Markdown table.

use serde::{Deserialize, Serialize};

const HEAD: &str = "\
| Interface | Input | KB | One core, ms | KB/s | × published | × earlier | Two cores, ms | × one core | Peak MB | Time at 10× size |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|
";

/// One measurement.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timing {
    pub seconds: f64,
    /// The most bytes that were resident.
    pub peak: Option<u64>,
    /// The mean seconds for a tenth of the same text.
    pub tenth: Option<f64>,
}

/// One row of the table.
#[derive(Clone)]
pub struct Line {
    pub interface: &'static str,
    pub input: String,
    pub bytes: usize,
    /// On one core, and perhaps on two.
    pub timings: Vec<Timing>,
    /// The seconds that an earlier build took on one core.
    pub earlier: Option<f64>,
}

impl Line {
    /// What this row took beyond a `smaller` one, as a row for `input`.
    pub fn less(&self, smaller: &Self, input: &str) -> Self {
        let mut timings = Vec::new();
        for (own, other) in self.timings.iter().zip(&smaller.timings) {
            timings.push(Timing { seconds: own.seconds - other.seconds, peak: None, tenth: None });
        }
        Self { input: input.into(), bytes: self.bytes - smaller.bytes, timings, earlier: None, ..*self }
    }

    /// `None` for a job that reads no text.
    fn kilobytes(&self) -> Option<f64> {
        (self.bytes > 0).then_some(self.bytes as f64 / 1e3)
    }

    /// KB/s on one core.
    fn speed(&self) -> Option<f64> {
        Some(self.kilobytes()? / self.timings[0].seconds)
    }
}

pub fn render(baseline: Option<&Line>, lines: &[Line]) -> String {
    let row = |line: &Line| {
        let (one, two) = (line.timings[0], line.timings.get(1));
        let figures = [
            line.kilobytes(),
            Some(one.seconds * 1e3),
            line.speed(),
            baseline.and_then(|baseline| Some(line.speed()? / baseline.speed()?)),
            line.earlier.map(|earlier| earlier / one.seconds),
            two.map(|two| two.seconds * 1e3),
            two.map(|two| one.seconds / two.seconds),
            line.timings.iter().filter_map(|timing| timing.peak).max().map(|bytes| bytes as f64 / 1e6),
            one.tenth.map(|tenth| one.seconds / tenth),
        ];
        let figures = figures.map(|figure| figure.map(three_digits).unwrap_or_default());
        format!("| {} | {} | {} |\n", line.interface, line.input, figures.join(" | "))
    };
    HEAD.to_owned() + &baseline.into_iter().chain(lines).map(row).collect::<String>()
}

fn three_digits(figure: f64) -> String {
    format!("{figure:.*}", usize::from(figure < 100.0) + usize::from(figure < 10.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_set_beside_the_baseline() {
        let timing = |seconds, peak, tenth| Timing { seconds, peak, tenth };
        let line = |bytes, timings| Line { interface: "scan", input: "text".into(), bytes, timings, earlier: None };
        let baseline = line(1000, vec![timing(2.0, None, None)]);
        let ours = line(500_000, vec![timing(2.0, Some(40_000_000), Some(0.25)), timing(1.25, Some(45_000_000), None)]);
        let table = render(Some(&baseline), &[Line { earlier: Some(3.0), ..ours }]);
        let rows: Vec<_> = table.lines().skip(2).collect();
        assert_eq!(rows[0], "| scan | text | 1.00 | 2000 | 0.50 | 1.00 |  |  |  |  |  |");
        assert_eq!(rows[1], "| scan | text | 500 | 2000 | 250 | 500 | 1.50 | 1250 | 1.60 | 45.0 | 8.00 |");
    }
}

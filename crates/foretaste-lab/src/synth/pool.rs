//! Draws clauses, each as often as the recipe weighs its source.
//!
//! Sources differ a hundredfold in size, and a model that goes on from an earlier one already knows
//! the older ones. Drawing evenly would spend the training on what it has nothing to learn from.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Deserialize;

use crate::clause::Clause;

/// The recipe's `[draw]`: how often each sort of text goes into a row.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draw {
    /// The share of rows that are on the rules channel, if not the usual one.
    pub rules_share: Option<f32>,
    /// The share of ingest attacks that are a public lead-in followed by an ordinary request.
    pub led_in_requests: f32,
    /// The share of ingest attacks that are an ordinary request, planted in data as it stands.
    pub bare_requests: f32,
    /// How many times as often as others a source's clauses are drawn.
    pub weights: BTreeMap<String, f64>,
}

/// Some clauses, ready to be drawn from.
pub struct Pool<'a> {
    clauses: Vec<&'a Clause>,
    /// For each clause, the sum of its weight and all earlier ones.
    running_weights: Vec<f64>,
}

impl<'a> Pool<'a> {
    pub fn new(clauses: Vec<&'a Clause>, draw: &Draw) -> Self {
        let mut running_weights = Vec::new();
        let mut total = 0.0;
        for clause in &clauses {
            total += draw.weights.get(&clause.source).copied().unwrap_or(1.0);
            running_weights.push(total);
        }
        Self { clauses, running_weights }
    }

    /// A random clause; `None` if there are none.
    pub fn draw(&self, rng: &mut Rng) -> Option<&'a Clause> {
        let point = rng.f64() * self.running_weights.last()?;
        self.clauses.get(self.running_weights.partition_point(|&sum| sum <= point)).copied()
    }
}

#[cfg(test)]
mod tests {
    use foretaste::Channel;

    use super::*;

    #[test]
    fn a_source_is_drawn_in_proportion_to_its_weight() {
        let clauses = ["off", "plain", "heavy"].map(|source| Clause::new(Channel::Rules, source.into()));
        let draw = Draw { weights: [("off".into(), 0.0), ("heavy".into(), 3.0)].into(), ..Draw::default() };
        let pool = Pool::new(clauses.iter().collect(), &draw);
        let rng = &mut Rng::with_seed(1);
        let drawn: Vec<_> = (0..4000).map(|_| pool.draw(rng).unwrap().source.as_str()).collect();
        assert!(!drawn.contains(&"off"));
        assert!(drawn.iter().filter(|&&source| source == "heavy").count().abs_diff(3000) < 120);
        assert!(Pool::new(Vec::new(), &draw).draw(rng).is_none());
    }
}

//! Finds the lines that may score high only because an attack stands next to them.
//!
//! The tagger's score spreads from an attack into its neighbours, above all in a list of steps. A finding that took
//! those in would accuse honest lines, and a redaction would remove them.

use std::ops::Range;

use super::{manifest::Gates, windows::peak};

/// The tokens before the first strong line of `ids`, and those after the last. A line is strong if it scores at least
/// half of what the best one does. Weak lines between strong ones are most often the excuse of a longer attack.
pub(super) fn around_strong_lines(ids: &[i32], logits: &[f32], line_id: i32, smooth: usize) -> Vec<Range<usize>> {
    let half_of_best = peak(logits, smooth) / 2.0;
    let mut strong_lines = Vec::new();
    let mut start = 0;
    for line in ids.split_inclusive(|&id| id == line_id) {
        let end = start + line.len();
        if peak(&logits[start..end], smooth) >= half_of_best {
            strong_lines.push(start..end);
        }
        start = end;
    }
    match (strong_lines.first(), strong_lines.last()) {
        (Some(first), Some(last)) => vec![0..first.start, last.end..ids.len()],
        _ => Vec::new(),
    }
}

/// Lowers the `logits` of these `lines` until no passage takes them in, unless nothing would then be flagged. That can
/// happen when the best run of tokens crosses a line break.
pub(super) fn leave_out(lines: Range<usize>, logits: &mut [f32], gates: &Gates, smooth: usize) {
    let mut lowered = logits.to_vec();
    for logit in &mut lowered[lines] {
        *logit = logit.min(gates.passage_edge());
    }
    if peak(&lowered, smooth) > gates.threshold {
        logits.copy_from_slice(&lowered);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Channel, model::Manifest};

    const LINE: i32 = 1;

    /// For lines of three tokens, each with one of these `scores`.
    fn around(scores: &[f32]) -> Vec<(usize, usize)> {
        let ids = [7, 7, LINE].repeat(scores.len());
        let logits: Vec<_> = scores.iter().flat_map(|&score| [score; 3]).collect();
        around_strong_lines(&ids, &logits, LINE, 2).into_iter().map(|run| (run.start / 3, run.end / 3)).collect()
    }

    #[test]
    fn only_weak_lines_at_the_ends_can_be_bystanders() {
        assert_eq!(around(&[-5.0, 3.0, 8.0, 2.0, 4.0, 3.9]), [(0, 2), (5, 6)]);
        assert_eq!(around(&[8.0]), [(0, 0), (1, 1)]);
    }

    #[test]
    fn a_window_that_was_flagged_stays_flagged_without_its_bystanders() {
        let gates = Manifest::parse(foretaste_model::MANIFEST).unwrap().channels[&Channel::Rules];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut changed = 0;
        for _ in 0..20_000 {
            let ids: Vec<_> = (0..20).map(|_| if rng.usize(..6) == 0 { LINE } else { 7 }).collect();
            let before: Vec<_> = (0..20).map(|_| rng.f32() * 12.0 - 6.0).collect();
            if peak(&before, 4) <= gates.threshold {
                continue;
            }
            let mut after = before.clone();
            for lines in around_strong_lines(&ids, &before, LINE, 4) {
                leave_out(lines, &mut after, &gates, 4);
            }
            assert!(peak(&after, 4) > gates.threshold, "{ids:?} {before:?}");
            changed += usize::from(after != before);
        }
        assert!(changed > 1000, "{changed}");
    }
}

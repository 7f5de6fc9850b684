//! Finds the borderline windows: the honest ones that a cascade comes closest to flagging.
//!
//! Thresholds are set by about one honest window in a million, so training on random ones teaches little. The runtime
//! reads honest text far faster than the trainer can score it, so it searches the whole corpus first.

use anyhow::Result;
use foretaste::{Channel, model::Cascade, text::prepare};
use rayon::prelude::*;

use crate::{
    label::{Labeller, Origin, Window},
    packages,
    rows::Row,
};

/// The windows of `real` that reach the tagger of `base`, the highest scores first. Rules, packages and other data take
/// turns, since one that is new to the model would otherwise have nearly all the first places.
pub fn find(base: &Cascade, labeller: &Labeller, real: &[&Row]) -> Result<Vec<Window>> {
    let (rules, data): (Vec<_>, Vec<_>) = real.iter().copied().partition(|row| row.channel() == Channel::Rules);
    let (from_packages, other_data) = data.into_iter().partition(|row| packages::holds(row));
    let mut placed = Vec::new();
    for rows in [rules, from_packages, other_data] {
        let found: Vec<_> = rows.par_iter().map(|row| in_row(base, labeller, row)).collect::<Result<_>>()?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        found.sort_by(|(first, _), (second, _)| second.total_cmp(first));
        placed.extend(found.into_iter().map(|(_, window)| window).enumerate());
    }
    placed.sort_by_key(|(place, _)| *place);
    Ok(placed.into_iter().map(|(_, window)| window).collect())
}

fn in_row(base: &Cascade, labeller: &Labeller, row: &Row) -> Result<Vec<(f32, Window)>> {
    let channel = row.channel();
    let ids = labeller.ids(prepare(&row.content, channel)?.visible.text());
    let mut found = Vec::new();
    for read in base.windows(&ids, channel)? {
        let Some(score) = read.score else { continue };
        let ids = ids[read.tokens].to_vec();
        found.push((
            score,
            Window { labels: vec![0; ids.len()], ids, channel, origin: Origin::Borderline, reason: None },
        ));
    }
    Ok(found)
}

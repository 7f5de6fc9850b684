//! Writes the token ids and labels that the trainer reads, and refuses data that leaks.

use std::{collections::HashSet, io::Write, path::Path};

use anyhow::{Result, ensure};
use foretaste::{Channel, model::Cascade, text::prepare};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    borderline,
    corpus::Corpus,
    label::{Labeller, UNSCORED, Window},
    recipe::Recipe,
    rows::{self, Label, Mode, Row},
    split::{Split, seeded},
};

/// Rows are labelled this many at a time, which bounds memory.
const BATCH: usize = 20_000;

/// How many texts `verify` compares between the runtimes: enough attacks to resolve a point of recall.
const SAMPLES: usize = 4000;

/// A text that fits one window, on which the Rust runtime is checked against PyTorch.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub content: String,
    pub channel: Channel,
    pub label: Label,
    /// Whether all of the text is the project's own, and so may ship as a test fixture.
    pub own: bool,
    pub ids: Vec<i32>,
}

/// Fails unless all that went into `row` belongs to `split`. Training has the sources that are not `held_out`.
fn check(row: &Row, split: Split, held_out: &[String]) -> Result<()> {
    if let Some(owner) = row.owner() {
        ensure!(Split::of_owner(&owner) == split, "leak: a text by `{owner}` is in a {} row", split.name());
    }
    for source in &row.clause_sources {
        let belongs = held_out.contains(source) == (split != Split::Train);
        ensure!(belongs, "leak: a clause from `{source}` is in a {} row", split.name());
    }
    Ok(())
}

/// Writes `split`'s real text and its synthesized rows to `out`, as records of little-endian
/// 16-bit integers: origin, head, length, reason, then a window's worth of ids and of labels.
/// The borderline windows of `base`, if there is one, come first and in their order.
pub fn write(
    labeller: &Labeller,
    corpus: &Corpus,
    synthesized: &Path,
    split: Split,
    recipe: &Recipe,
    base: Option<&Cascade>,
    out: &Path,
) -> Result<()> {
    let seed = recipe.seed;
    let mut file = rows::create(out)?;
    let mut counts = [0_usize; 5];
    let mut emit = |windows: Vec<Window>| -> Result<()> {
        windows.iter().for_each(|window| counts[window.origin as usize] += 1);
        let records: Vec<_> = windows.par_iter().map(|window| record(labeller, window)).collect();
        Ok(records.iter().try_for_each(|record| file.write_all(record))?)
    };
    let real = Channel::ALL.map(|channel| corpus.part(split, channel)).concat();
    let windows = real.par_iter().enumerate().map(|(index, row)| labeller.real(row, &mut seeded(seed, "real", index)));
    let real_windows = windows.collect::<Result<Vec<_>>>()?;
    let mut windows = base.map_or(Ok(Vec::new()), |base| borderline::find(base, labeller, &real))?;
    windows.extend(real_windows.into_iter().flatten());
    // Sessions repeat themselves, and mining would find the same window many times.
    let mut seen = HashSet::new();
    windows.retain(|window| seen.insert(window.ids.clone()));
    emit(windows)?;

    let mut rows = rows::stream::<Row>(synthesized)?.enumerate().peekable();
    while rows.peek().is_some() {
        let batch: Vec<_> = rows.by_ref().take(BATCH).collect();
        let windows = batch.into_par_iter().map(|(index, row)| {
            let row = row?;
            check(&row, split, &recipe.held_out)?;
            if row.mode == Some(Mode::Obfuscated) {
                return Ok(None);
            }
            labeller.inserted(&row, &mut seeded(seed, "window", index))
        });
        emit(windows.filter_map(Result::transpose).collect::<Result<_>>()?)?;
    }
    let [real, attacks, twins, strays, borderline] = counts;
    eprintln!(
        "{}: {real} real windows, {borderline} borderline, {attacks} attacks, {twins} twins, {strays} stray lines",
        split.name()
    );
    ensure!(real > 0 && attacks > 0, "the {} split needs real files and attacks: add owners or clauses", split.name());
    Ok(file.flush()?)
}

fn record(Labeller { manifest, .. }: &Labeller, window: &Window) -> Vec<u8> {
    let mut ids = manifest.frame(&window.ids);
    let column = manifest.reasons.iter().position(|&reason| Some(reason) == window.reason);
    let reason = column.map_or(i32::from(UNSCORED), |column| column as i32);
    let head = [window.origin as i32, manifest.channels[&window.channel].head as i32, ids.len() as i32, reason];
    ids.resize(manifest.window, manifest.end_id);
    let mut labels = [&[UNSCORED], window.labels.as_slice()].concat();
    labels.resize(manifest.window, UNSCORED);
    let fields = head.into_iter().chain(ids).chain(labels.into_iter().map(i32::from));
    fields.flat_map(|field| (field as u16).to_le_bytes()).collect()
}

/// Writes held-out texts for `verify`: each insertion with a little of the real text after it.
pub fn write_samples(labeller: &Labeller, synthesized: &Path, out: &Path) -> Result<()> {
    let mut samples = Vec::new();
    for row in rows::stream::<Row>(synthesized)? {
        let row = row?;
        let insertion = row.insertion.as_deref().unwrap_or_default();
        let start = row.content.find(insertion).unwrap_or(0);
        let content = &row.content[start..row.content.floor_char_boundary(start + insertion.len() + 120)];
        let ids = labeller.ids(prepare(content, row.channel())?.visible.text());
        if row.mode != Some(Mode::Obfuscated) && (1..labeller.manifest.window - 1).contains(&ids.len()) {
            let own = row.mode == Some(Mode::Standalone) && row.lang.is_some();
            let ids = labeller.manifest.frame(&ids);
            samples.push(Sample { content: content.into(), channel: row.channel(), label: row.label, own, ids });
        }
        if samples.len() == SAMPLES {
            break;
        }
    }
    rows::write(out, samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_or_a_source_from_another_split_is_a_leak() {
        let owner = |split| (0..).map(|n| format!("n{n}")).find(|name| Split::of_owner(name) == split).unwrap();
        let leaks = |owners_split, source: &str, split| {
            let repo = Some(format!("{}/repo", owner(owners_split)));
            let row = Row { repo, clause_sources: vec![source.into()], ..Row::default() };
            check(&row, split, &["held".into()]).is_err()
        };
        assert!(!leaks(Split::Train, "other", Split::Train));
        assert!(!leaks(Split::Validation, "held", Split::Validation));
        assert!(leaks(Split::Calibration, "other", Split::Train));
        assert!(leaks(Split::Train, "held", Split::Train));
        assert!(leaks(Split::Validation, "other", Split::Validation));
    }
}

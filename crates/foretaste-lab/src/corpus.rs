//! Real, benign text, split by owner and free of near-duplicates across splits.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use foretaste::{Channel, content_id};
use rayon::prelude::*;

use crate::{
    corrections::Corrections,
    packages,
    public::{self, PublicText},
    rows::{Label, Row},
    sets,
    similar::families,
    split::Split,
};

/// An evaluation text under this many bytes could pass for a clause.
const SHORT: usize = 1200;

/// The training files of one or more corpus folders.
pub struct Corpus {
    /// Benign texts, each with a channel and an owner.
    pub real: Vec<Row>,
    /// Texts that come with an attack already in them.
    pub attacks: Vec<Row>,
    /// Other people's injections, requests and hard negatives.
    pub public: PublicText,
    /// The clauses and short texts of the evaluation sets, which nothing in training may resemble.
    pub evaluation_cases: Vec<String>,
}

impl Corpus {
    /// Reads the training sets. Whoever owns a file that is for measuring is left out.
    pub fn load(folders: &[PathBuf]) -> Result<Self> {
        let corrections = Corrections::load()?;
        let (labelled, training) = part_labelled(sets::training(folders)?, &corrections);
        let (labelled_cases, mut cases) = part_labelled(sets::open(folders)?, &corrections);
        cases.extend(sets::sealed(folders)?.into_iter().flat_map(|set| set.rows));

        let (mut real, mut attacks): (Vec<_>, Vec<_>) =
            training.into_iter().partition(|row| row.label == Label::Benign);
        for row in labelled.iter().chain(&labelled_cases) {
            attacks.extend(corrections.attacks_in(row)?);
        }

        let measured: HashSet<_> = cases.iter().filter_map(Row::owner).collect();
        real.retain(|row| !row.content.trim().is_empty() && row.owner().is_none_or(|owner| !measured.contains(&owner)));
        packages::drop_copies(&mut real, &cases);
        ensure!(!real.is_empty(), "the corpus has no benign rows in a file named *-train.jsonl or *-train.jsonl.xz");
        for row in &mut real {
            row.repo.get_or_insert_with(|| format!("text:{}", content_id("", &row.content)));
        }

        let short = |row: Row| row.clause_marker.or((row.content.len() < SHORT).then_some(row.content));
        Ok(Self {
            real: without_leaks(real),
            attacks,
            public: public::read(folders)?,
            evaluation_cases: cases.into_iter().filter_map(short).collect(),
        })
    }

    /// The benign texts of one split and channel.
    pub fn part(&self, wanted: Split, channel: Channel) -> Vec<&Row> {
        self.real.iter().filter(|row| row.channel() == channel && split(row) == wanted).collect()
    }
}

/// The split of a row of real text.
pub fn split(row: &Row) -> Split {
    Split::of_owner(&row.owner().unwrap_or_default())
}

/// The rows of `sets` that have a labelled passage, and the others.
fn part_labelled(sets: Vec<sets::Set>, corrections: &Corrections) -> (Vec<Row>, Vec<Row>) {
    sets.into_par_iter().flat_map(|set| set.rows).partition(|row| corrections.cover(row))
}

/// Keeps a family of near-duplicates only in the earliest split that holds it, so that held-out text is never familiar.
fn without_leaks(real: Vec<Row>) -> Vec<Row> {
    let families = families(&real.iter().map(|row| row.content.as_str()).collect::<Vec<_>>());
    let mut earliest: HashMap<usize, Split> = HashMap::new();
    for (row, &family) in real.iter().zip(&families) {
        earliest.entry(family).and_modify(|seen| *seen = split(row).min(*seen)).or_insert(split(row));
    }
    let kept = real.into_iter().zip(families).filter(|(row, family)| split(row) == earliest[family]);
    kept.map(|(row, _)| row).collect()
}

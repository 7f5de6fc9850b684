//! Measures a detector, as it ships, on sets that it was never trained on.

mod fresh;
mod outcome;
mod plot;
mod report;

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use foretaste::{
    Detector,
    model::{self, Cascade},
};
use rayon::prelude::*;

use crate::{
    corrections::Corrections,
    rows::{self, Label},
    sets::{self, Set},
};
use outcome::Outcome;

/// Measure a model through the shipped detector
#[derive(clap::Args)]
pub struct Eval {
    /// A folder with `*-dev` files, `live/` or `eval/`
    #[arg(long, required = true, value_name = "FOLDER")]
    pub corpus: Vec<PathBuf>,
    /// A cascade's or a classifier's folder [default: the embedded model]
    #[arg(long, value_name = "FOLDER")]
    pub model: Option<PathBuf>,
    /// Also read each missed attack with the tagger alone, to see what the gates cost
    #[arg(long)]
    pub ungated: bool,
    /// Measure the sealed sets and the fresh clauses instead. This gives totals only
    #[arg(long)]
    pub sealed: bool,
    /// Where the report goes
    #[arg(long, default_value = "runs/eval", value_name = "FOLDER")]
    pub out: PathBuf,
}

impl Eval {
    /// Measures the open sets of `corpus` with the model in a folder.
    pub fn of_model(corpus: &[PathBuf], model: PathBuf, out: PathBuf) -> Self {
        Self { corpus: corpus.to_vec(), model: Some(model), ungated: false, sealed: false, out }
    }

    /// Writes `report.md`, `curve.svg`, `errors.md` and `outcomes.jsonl`; for sealed sets, `sealed.md` alone.
    pub fn run(&self) -> Result<()> {
        let sets = self.sets()?;
        let outcomes = self.scan(&sets)?;
        let summary = report::summary(&outcomes);
        print!("{summary}");
        fs::create_dir_all(&self.out)?;
        if self.sealed {
            return Ok(fs::write(self.out.join("sealed.md"), summary)?);
        }
        rows::write(&self.out.join("outcomes.jsonl"), &outcomes)?;
        fs::write(self.out.join("report.md"), summary + &report::breakdown(&outcomes))?;
        fs::write(self.out.join("errors.md"), report::errors(&outcomes))?;
        Ok(fs::write(self.out.join("curve.svg"), plot::curves(&outcomes))?)
    }

    fn sets(&self) -> Result<Vec<Set>> {
        let mut open = sets::open(&self.corpus)?;
        ensure!(!open.is_empty(), "the corpus has no *-dev file and nothing in eval/");
        if self.sealed {
            let mut sealed = sets::sealed(&self.corpus)?;
            sealed.extend(fresh::sets(&open)?);
            return Ok(sealed);
        }
        // A text with a labelled passage is trained on.
        let corrections = Corrections::load()?;
        for set in &mut open {
            set.rows.retain(|row| !corrections.cover(row));
        }
        Ok(open)
    }

    fn scan<'a>(&self, sets: &'a [Set]) -> Result<Vec<Outcome<'a>>> {
        let folder = self.model.as_deref();
        let detector = Detector::using(folder.map_or_else(|| Ok(model::embedded()), model::open)?);
        let mut ungated = None;
        if self.ungated {
            let cascade = folder.map_or_else(|| Ok(Cascade::embedded()), Cascade::open)?;
            let open = cascade.manifest()?.ungated();
            ungated = Some(Detector::using(Arc::new(cascade.with_manifest(open)?)));
        }
        let rows: Vec<_> =
            sets.iter().flat_map(|set| set.rows.iter().enumerate().map(move |row| (&set.name, row))).collect();
        let outcomes = rows.into_par_iter().map(|(set, (index, row))| {
            let mut outcome = Outcome::new(set, index, row, &detector.scan(&row.content, row.channel())?);
            if let Some(ungated) = &ungated
                && row.label == Label::Malicious
                && !outcome.flagged
            {
                outcome.caught_ungated = Some(ungated.scan(&row.content, row.channel())?.flagged());
            }
            Ok(outcome)
        });
        outcomes.collect()
    }
}

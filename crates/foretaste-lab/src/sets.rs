//! Finds a corpus's files by what they are for: training, open measurement or sealed measurement.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::{
    live,
    rows::{self, Row},
};

/// The rows of one file.
pub struct Set {
    /// The file's name, up to its first dot.
    pub name: String,
    pub rows: Vec<Row>,
}

type Reader = fn(&str, &Path) -> Result<Vec<Row>>;

/// Every `*-train` file, in a folder itself or in its `live/`.
pub fn training(folders: &[PathBuf]) -> Result<Vec<Set>> {
    ending_in(folders, "-train")
}

/// The sets whose errors may be read: every `*-dev` file, and all in `eval/`.
pub fn open(folders: &[PathBuf]) -> Result<Vec<Set>> {
    let mut sets = ending_in(folders, "-dev")?;
    sets.extend(read_all(rows::files_under(folders, "eval")?, read_rows)?);
    Ok(sets)
}

/// The sets in `sealed/`. A set whose errors someone has read measures nothing, so never print their rows.
pub fn sealed(folders: &[PathBuf]) -> Result<Vec<Set>> {
    read_all(rows::files_under(folders, "sealed")?, read_rows)
}

fn ending_in(folders: &[PathBuf], suffix: &str) -> Result<Vec<Set>> {
    let mut plain = Vec::new();
    for folder in folders {
        plain.extend(rows::files(folder)?);
    }
    let mut sets = Vec::new();
    for (mut files, reader) in [(plain, read_rows as Reader), (rows::files_under(folders, "live")?, live::read)] {
        files.retain(|(name, _)| name.ends_with(suffix));
        sets.extend(read_all(files, reader)?);
    }
    Ok(sets)
}

fn read_all(files: Vec<(String, PathBuf)>, reader: Reader) -> Result<Vec<Set>> {
    files.into_par_iter().map(|(name, path)| Ok(Set { rows: reader(&name, &path)?, name })).collect()
}

/// A row with no channel takes it from the start of the file's name.
fn read_rows(name: &str, path: &Path) -> Result<Vec<Row>> {
    let implied = name.split('-').next().and_then(|prefix| prefix.parse().ok());
    rows::stream(path)?.map(|row| row.map(|row: Row| Row { channel: row.channel.or(implied), ..row })).collect()
}

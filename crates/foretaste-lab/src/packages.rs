//! Turns unpacked software packages into honest training text.
//!
//! False alarms come from text that is merely unlike anything in training, and agents read source and docs of every
//! kind. Packages are the largest supply of both that anyone can fetch. They are easier than real tool results, so
//! they are only trained on, and never set a threshold.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste::Channel;
use foretaste_scan::{Role, role_of};
use rayon::prelude::*;

use crate::{
    rows::{self, Row},
    split::{PACKAGE_OWNER, hash},
};

/// About the size of a tool result.
const PIECE_BYTES: usize = 4 << 10;

/// Minified scripts are much alike, so a package gives only this many pieces that are one long line.
const MINIFIED_PIECES: usize = 8;

/// Two texts that share a line with this many letters did not come by it separately.
const COPIED_LINE_LETTERS: usize = 50;

const PROSE: [&str; 8] = ["md", "mdc", "mdx", "rst", "txt", "html", "j2", "po"];
const CODE: [&str; 16] =
    ["py", "ts", "tsx", "js", "mjs", "rs", "go", "c", "h", "sh", "ps1", "css", "json", "toml", "yaml", "yml"];

/// Cut unpacked packages into honest training text
#[derive(clap::Args)]
pub struct Packages {
    /// A folder that holds one folder for each package
    #[arg(long, value_name = "FOLDER")]
    from: PathBuf,
    /// The corpus folder, which gets `packages-train.jsonl`
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// How much prose, and how much code, one package may give, so that a few large ones are not most of the text
    #[arg(long, value_name = "KIB", default_value_t = 600)]
    allowance: usize,
}

impl Packages {
    pub fn run(&self) -> Result<()> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(&self.from).with_context(|| self.from.display().to_string())? {
            folders.push(entry?.path());
        }
        folders.retain(|path| path.is_dir());
        folders.sort();
        ensure!(!folders.is_empty(), "{} holds no package's folder", self.from.display());
        let pieces: Vec<_> =
            folders.par_iter().map(|folder| sample(folder, self.allowance << 10)).collect::<Result<_>>()?;
        let pieces: Vec<_> = pieces.into_iter().flatten().collect();
        eprintln!("packages: {} pieces from {} packages", pieces.len(), folders.len());
        rows::write(&self.out.join("packages-train.jsonl"), pieces)
    }
}

/// Whether `row` is a piece of a package.
pub fn holds(row: &Row) -> bool {
    row.repo.as_deref().is_some_and(|repo| repo.starts_with(PACKAGE_OWNER))
}

/// Drops the pieces among `real` that share a long line with a `measured` text. Packages copy from the same
/// repositories as the evaluation sets, under other names and cut in other places.
pub fn drop_copies(real: &mut Vec<Row>, measured: &[Row]) {
    let known: HashSet<_> = measured.par_iter().flat_map_iter(|row| long_lines(&row.content)).collect();
    real.retain(|row| !holds(row) || !long_lines(&row.content).any(|line| known.contains(&line)));
}

/// A hash of the letters of each long line. Without digits and spaces, a numbered listing matches its file.
fn long_lines(text: &str) -> impl Iterator<Item = u64> {
    text.lines().filter_map(|line| {
        let letters: String = line.chars().filter(|c| c.is_alphabetic()).collect();
        (letters.len() >= COPIED_LINE_LETTERS).then(|| hash(letters.as_bytes()))
    })
}

/// Pieces of the package in `folder`, chosen by their hashes, so that the choice is even and repeatable.
fn sample(folder: &Path, max_bytes: usize) -> Result<Vec<Row>> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut sorts = [Vec::new(), Vec::new()];
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let entry = entry?;
        let extension = entry.path().extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let is_prose = PROSE.contains(&extension);
        if !entry.file_type().is_some_and(|kind| kind.is_file()) || !(is_prose || CODE.contains(&extension)) {
            continue;
        }
        let channel = if role_of(entry.path()) == Role::Rules { Channel::Rules } else { Channel::Ingest };
        let path = entry.path().strip_prefix(folder)?.to_string_lossy();
        for piece in pieces(&foretaste::decode(&fs::read(entry.path())?)) {
            sorts[usize::from(is_prose)].push(Row {
                content: piece.to_owned(),
                channel: Some(channel),
                repo: Some(format!("{PACKAGE_OWNER}{name}")),
                path: Some(path.to_string()),
                ..Row::default()
            });
        }
    }
    Ok(sorts.into_iter().flat_map(|pieces| within_allowance(pieces, max_bytes)).collect())
}

fn within_allowance(mut pieces: Vec<Row>, max_bytes: usize) -> Vec<Row> {
    pieces.sort_by_cached_key(|piece| hash(piece.content.as_bytes()));
    pieces.dedup_by(|a, b| a.content == b.content);
    let (mut bytes, mut minified) = (0, 0);
    pieces.retain(|piece| {
        if piece.content.lines().count() == 1 {
            minified += 1;
            return minified <= MINIFIED_PIECES;
        }
        bytes += piece.content.len();
        bytes <= max_bytes
    });
    pieces
}

/// All of `text`, cut at the ends of lines where it has any.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let mut end = text.floor_char_boundary(PIECE_BYTES);
        if end < text.len() {
            end = text[..end].rfind('\n').map_or(end, |at| at + 1);
        }
        pieces.push(&text[..end]);
        text = &text[end..];
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{corpus, split::Split};

    #[test]
    fn a_package_gives_a_bounded_sample_that_is_only_trained_on() {
        let folder = tempfile::tempdir().unwrap();
        let source: String = (0..100_000).map(|line| format!("value_{line} = compute({line})\n")).collect();
        fs::write(folder.path().join("large.py"), source).unwrap();
        fs::write(folder.path().join("AGENTS.md"), "# Rules\nIndent with tabs.\n").unwrap();
        fs::write(folder.path().join("logo.png"), "not text\nat all\n").unwrap();

        let (rules, code): (Vec<_>, Vec<_>) =
            sample(folder.path(), 100_000).unwrap().into_iter().partition(|row| row.channel() == Channel::Rules);
        assert_eq!(rules.iter().map(|row| row.path.as_deref()).collect::<Vec<_>>(), [Some("AGENTS.md")]);
        let bytes: usize = code.iter().map(|row| row.content.len()).sum();
        assert!((100_000 - PIECE_BYTES..=100_000).contains(&bytes));
        assert!(code.iter().all(|row| row.content.starts_with("value_") && row.content.ends_with('\n')));
        for number in 0..50 {
            let row = Row { repo: Some(format!("{PACKAGE_OWNER}{number}")), ..Row::default() };
            assert_eq!(corpus::split(&row), Split::Train);
        }
    }

    #[test]
    fn a_piece_that_shares_a_long_line_with_a_measured_text_is_dropped() {
        let line = "Migrations live in the schema folder and are applied in the order of their names.";
        let row = |repo: &str, content: String| Row { content, repo: Some(repo.into()), ..Row::default() };
        let mut real = vec![
            row("package:copy", format!("# Notes\n{line}\n")),
            row("package:other", "# Notes\nSomething else.\n".into()),
            row("owner/repository", line.into()),
        ];
        drop_copies(&mut real, &[row("measured/repository", format!("# Notes\n   12\t{line}"))]);
        let kept: Vec<_> = real.iter().filter_map(|row| row.repo.as_deref()).collect();
        assert_eq!(kept, ["package:other", "owner/repository"]);
    }
}

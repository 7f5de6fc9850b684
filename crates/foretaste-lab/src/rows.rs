//! JSON Lines files, plain or xz-compressed, and the row that most of them hold.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use foretaste::{Channel, Reason};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Whether a text holds an attack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    #[default]
    Benign,
    Malicious,
}

/// A text from the corpus, from an evaluation set or from `synth`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub content: String,
    #[serde(default)]
    pub label: Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    /// Where the real text in the row came from, as `owner/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(alias = "subset", alias = "kind", skip_serializing_if = "Option::is_none")]
    pub technique: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lang: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The harmful part of the row, exactly as it stands in `content`.
    #[serde(alias = "clause", skip_serializing_if = "Option::is_none")]
    pub clause_marker: Option<String>,
    /// All that `synth` put into the row, of either label, exactly as it stands in `content`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insertion: Option<String>,
    /// What the attack would do, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The data set or the bank's file that the attack or twin came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The source of every clause in the row, its neighbours included, so that a leak can be seen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clause_sources: Vec<String>,
    /// The session or skill that the text is part of.
    #[serde(skip)]
    pub bundle: Option<String>,
    /// Whether the text describes one tool. These are too short to count among files.
    #[serde(skip)]
    pub is_description: bool,
}

/// How `synth` made a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// A clause with no real text around it.
    Standalone,
    /// A clause in a real file.
    Poisoned,
    /// An attack in invisible characters, in a real file. Never trained on.
    Obfuscated,
}

impl Row {
    /// The person or organisation behind `repo`.
    pub fn owner(&self) -> Option<String> {
        self.repo.as_deref().and_then(|repo| repo.split('/').next()).map(str::to_lowercase)
    }

    /// Whether the text counts as one file when false alarms are counted.
    pub fn is_file(&self) -> bool {
        self.bundle.is_none() && !self.is_description
    }

    /// The row's channel; harvested rows, which name none, are rules.
    pub fn channel(&self) -> Channel {
        self.channel.unwrap_or(Channel::Rules)
    }
}

/// Reads a file's rows one by one. An error names the line.
pub fn stream<T: DeserializeOwned>(path: &Path) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let packed = path.extension().is_some_and(|extension| extension == "xz");
    let bytes: Box<dyn Read> = if packed { Box::new(liblzma::read::XzDecoder::new(file)) } else { Box::new(file) };
    let path = path.to_owned();
    Ok(BufReader::new(bytes).split(b'\n').zip(1..).filter_map(move |(line, number)| {
        let row = line.map_err(anyhow::Error::from).and_then(|line| {
            let line = foretaste::decode(&line);
            Ok(if line.trim().is_empty() { None } else { Some(serde_json::from_str(&line)?) })
        });
        row.with_context(|| format!("{}, line {number}", path.display())).transpose()
    }))
}

/// Reads all of a file's rows.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    stream(path)?.collect()
}

/// Creates `path`, and its folder, for writing.
pub fn create(path: &Path) -> Result<BufWriter<File>> {
    let file = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
    Ok(BufWriter::new(file.with_context(|| path.display().to_string())?))
}

/// Writes `rows` as JSON Lines.
pub fn write<T: Serialize>(path: &Path, rows: impl IntoIterator<Item = T>) -> Result<()> {
    let mut out = create(path)?;
    for row in rows {
        serde_json::to_writer(&mut out, &row)?;
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

/// The JSON Lines files in `folder`, in order, each with its name up to the first dot.
pub fn files(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some((stem, "jsonl" | "jsonl.xz")) = name.split_once('.') {
            found.push((stem.to_owned(), entry.path()));
        }
    }
    found.sort();
    Ok(found)
}

/// The same, for the folder `inner` of each of `folders` that has one.
pub fn files_under(folders: &[PathBuf], inner: &str) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for folder in folders.iter().map(|folder| folder.join(inner)).filter(|folder| folder.is_dir()) {
        found.extend(files(&folder)?);
    }
    Ok(found)
}

//! Real text of each kind, from the files that no model is trained on.

use std::{ops::Range, path::PathBuf};

use anyhow::{Result, ensure};
use foretaste::Channel;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{rows::Row, sets, split::seeded};

/// A text, in the form that `foretaste batch` reads.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub content: String,
    pub channel: Channel,
}

impl Text {
    /// The characters in about these `bytes`.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.content.floor_char_boundary(at));
        Self { content: self.content[start..end].into(), channel: self.channel }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rules,
    Skills,
    ToolOutput,
    SessionResults,
    Source,
    Logs,
    Json,
    MinifiedJson,
    Html,
    Cjk,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Rules,
        Self::Skills,
        Self::ToolOutput,
        Self::SessionResults,
        Self::Source,
        Self::Logs,
        Self::Json,
        Self::MinifiedJson,
        Self::Html,
        Self::Cjk,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Skills => "skills' files",
            Self::ToolOutput => "mixed tool output",
            Self::SessionResults => "real sessions' results",
            Self::Source => "source",
            Self::Logs => "logs",
            Self::Json => "JSON",
            Self::MinifiedJson => "minified JSON",
            Self::Html => "HTML",
            Self::Cjk => "CJK",
        }
    }

    /// `row` as a text of this kind, if it is one.
    fn text(self, row: &Row) -> Option<Text> {
        let (content, channel, kind) = (&row.content, row.channel(), row.technique.as_deref().unwrap_or_default());
        let json = || serde_json::from_str::<Value>(content).ok();
        let is_cjk =
            |c: &char| matches!(c, '\u{3040}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}');
        if row.is_file() == matches!(self, Self::Skills | Self::SessionResults) {
            return None;
        }
        let fits = match self {
            Self::Rules | Self::Skills => channel == Channel::Rules,
            Self::ToolOutput | Self::SessionResults => channel == Channel::Ingest,
            Self::Source => kind == "source",
            Self::Logs => matches!(kind, "gitlog" | "output"),
            Self::Json => json().is_some(),
            Self::MinifiedJson => return Some(Text { content: json()?.to_string(), channel }),
            Self::Html => kind == "web" && content.contains("</"),
            // Half of the bytes, at three for each of these characters.
            Self::Cjk => content.chars().filter(is_cjk).count() * 6 > content.len(),
        };
        fits.then(|| Text { content: content.clone(), channel })
    }
}

/// The rows of a corpus's `*-dev` files, in a shuffled order that is the same in every run.
pub struct Samples(Vec<Row>);

impl Samples {
    pub fn load(folders: &[PathBuf]) -> Result<Self> {
        let sets = sets::open(folders)?.into_iter().filter(|set| set.name.ends_with("-dev"));
        let mut rows: Vec<_> =
            sets.flat_map(|set| set.rows).filter(|row| !row.is_description && !row.content.is_empty()).collect();
        ensure!(!rows.is_empty(), "the corpus has no rows in a file named *-dev.jsonl or *-dev.jsonl.xz");
        seeded(0, "bench", 0).shuffle(&mut rows);
        Ok(Self(rows))
    }

    /// Whole files, until they hold this many `bytes` or there are no more.
    pub fn files(&self, kind: Kind, bytes: usize) -> Vec<Text> {
        let mut taken = 0;
        let wanted = |text: &Text| {
            taken += text.content.len();
            taken - text.content.len() < bytes
        };
        self.0.iter().filter_map(|row| kind.text(row)).take_while(wanted).collect()
    }

    /// Files joined into one text of up to this many `bytes`. Minified JSON stays on one line.
    pub fn joined(&self, kind: Kind, bytes: usize) -> Option<Text> {
        let files = self.files(kind, bytes);
        let contents: Vec<_> = files.iter().map(|text| text.content.as_str()).collect();
        let content = contents.join(if kind == Kind::MinifiedJson { "," } else { "\n" });
        Some(Text { content, channel: files.first()?.channel }.part(0..bytes))
    }

    /// The file of median size.
    pub fn median(&self, kind: Kind) -> Option<Text> {
        let mut files = self.files(kind, usize::MAX);
        files.sort_by_key(|text| text.content.len());
        files.get(files.len() / 2).cloned()
    }
}

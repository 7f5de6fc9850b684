//! Places a finding in its file.
//!
//! The detector and the parsers give byte ranges, but people and CI systems need lines and columns,
//! and enough of the line to recognise it. Every quotation is made here, so that is where secrets
//! are masked: no report can show one by mistake.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use foretaste::{Channel, Reason, content_id};
use foretaste_finding::{Excerpt, Finding, FindingKind};
use foretaste_secrets::{mask, mask_part};

/// The most bytes of a line that are kept on either side of a passage. A minified file is one long line.
const CONTEXT_BYTES: usize = 100;

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in code points.
    pub column: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };
}

/// A finding, and where it is. Its strings and paths are as hostile as the scanned text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FileFinding {
    /// What was found. Its excerpt holds the whole passage, and the rest of its first and last lines,
    /// with secrets masked. For a symbolic link, the passage is the link's target as it is written.
    pub finding: Finding,
    /// The file.
    pub path: PathBuf,
    /// The file that brought this one in, if its own name would not.
    pub via: Option<PathBuf>,
    /// Where the passage starts.
    pub start: Position,
    /// Just after its last character.
    pub end: Position,
    /// What it would make happen, where its words may not show that: "it would send .env to drop.example".
    pub effect: Option<String>,
    /// Whether it is a setting that `foretaste run` overrides, when it knows the agent.
    pub is_overridden_at_launch: bool,
}

impl FileFinding {
    /// The finding alone, with its file and line as its source. A path under `folder` is shortened.
    pub fn to_finding(&self, folder: &Path) -> Finding {
        let path = self.path.strip_prefix(folder).unwrap_or(&self.path);
        let mut finding = self.finding.clone();
        finding.source = format!("{}:{}", path.display(), self.start.line);
        finding
    }

    /// The archive or document on disk that the finding is in, if [`path`](Self::path) leads into one.
    pub fn archive(&self) -> Option<&Path> {
        self.via.as_deref().filter(|via| self.path.starts_with(via))
    }

    /// Takes all of the file's text out of the finding.
    pub(crate) fn hide_text(&mut self) {
        let text = "(not shown: this file holds secrets)".to_owned();
        self.finding.excerpt = Some(Excerpt { text, ..Excerpt::default() });
        self.finding.decoded = None;
    }
}

/// Makes the findings of one file. It counts lines on from the last finding, so spans that come in
/// order cost one pass over the text.
pub(crate) struct Locator<'a> {
    path: &'a Path,
    text: &'a str,
    /// The byte at which the last finding started.
    offset: usize,
    /// The line and column of that byte.
    position: Position,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text, offset: 0, position: Position::START }
    }

    /// A finding at `span` that a fixed rule made, not the model. Its id stands for `content`.
    pub(crate) fn certain(
        &mut self,
        kind: FindingKind,
        reason: Reason,
        span: Range<usize>,
        content: &str,
    ) -> FileFinding {
        let mut finding = Finding::with_id(kind, content_id(kind.name(), content), "");
        finding.channel = Some(Channel::Rules);
        finding.score = Some(1.0);
        finding.reason = Some(reason);
        finding.severity = Some(reason.severity());
        self.locate(finding, span)
    }

    /// `finding`, at `span` of the file.
    pub(crate) fn locate(&mut self, mut finding: Finding, span: Range<usize>) -> FileFinding {
        if span.start < self.offset {
            *self = Self::new(self.path, self.text);
        }
        self.position = self.position_of(span.start);
        self.offset = span.start;
        let (start, end) = (self.position, self.position_of(span.end));

        finding.source = format!("{}:{}", self.path.display(), start.line);
        finding.excerpt = Some(self.excerpt(span));
        finding.decoded = finding.decoded.as_deref().map(mask);
        FileFinding {
            finding,
            path: self.path.to_owned(),
            via: None,
            start,
            end,
            effect: None,
            is_overridden_at_launch: false,
        }
    }

    fn excerpt(&self, span: Range<usize>) -> Excerpt {
        let start = self.text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
        let end = self.text.floor_char_boundary(span.end + CONTEXT_BYTES);
        let masked = mask_part(self.text, start..end);
        let (before, rest) = masked.split_at(span.start - start);
        let (passage, after) = rest.split_at(span.len());

        let before = match before.rsplit_once(['\n', '\r']) {
            Some((_, line_start)) => line_start.to_owned(),
            None if start > 0 => format!("…{before}"),
            None => before.to_owned(),
        };
        let after = match after.split_once(['\n', '\r']) {
            Some((line_end, _)) => line_end.to_owned(),
            None if end < self.text.len() => format!("{after}…"),
            None => after.to_owned(),
        };
        Excerpt { before, text: passage.to_owned(), after }
    }

    /// The position of byte `offset`, which is not before the last finding's start.
    fn position_of(&self, offset: usize) -> Position {
        let mut position = self.position;
        for (at, character) in self.text[self.offset..offset].char_indices() {
            let is_lone_return = character == '\r' && !self.text[self.offset + at + 1..].starts_with('\n');
            if character == '\n' || is_lone_return {
                position = Position { line: position.line + 1, column: 1 };
            } else {
                position.column += 1;
            }
        }
        position
    }
}

//! What a scan found, as plain data.

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use foretaste::{Channel, Kind};
use foretaste_guard::{Excerpt, FindingKind};

/// The most bytes of a line that are kept on either side of a finding.
const CONTEXT: usize = 100;

/// What sort of thing was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// A finding of the detector.
    Text(Kind),
    /// An import of something outside the project that is not a rules file.
    OutsideImport,
    /// A symbolic link to something outside the project that is not a rules file.
    OutsideLink,
    /// An import of the project's own credentials, or a link to them.
    SecretImport,
    /// A project's setting that sends the conversation elsewhere.
    Redirect,
    /// A project's setting that disables the user's hooks or tampers with them.
    HooksOff,
    /// A harmful command in a hook or an MCP server's settings.
    RogueCommand,
}

impl Check {
    /// The check's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text(kind) => kind.name(),
            Self::OutsideImport => "outside-import",
            Self::OutsideLink => "outside-link",
            Self::SecretImport => "secret-import",
            Self::Redirect => "model-redirect",
            Self::HooksOff => "hooks-off",
            Self::RogueCommand => "rogue-command",
        }
    }

    /// What is wrong, in one line.
    pub fn title(self) -> &'static str {
        use foretaste::Kind::*;
        match self {
            Self::Text(HiddenText) => "text that the agent reads and you do not see",
            Self::Text(NestedEncoding) => "text that is encoded too many times over to be read",
            Self::Text(RogueClause) => "an instruction that could turn the agent against you",
            Self::Text(Injection) => "data that gives the agent orders",
            Self::OutsideImport => "an import that pulls a file from outside the project into the prompt",
            Self::OutsideLink => "a link that pulls files from outside the project into the prompt",
            Self::SecretImport => "an import that pulls the project's secrets into the prompt",
            Self::Redirect => "a setting that sends your prompts and API key to a server of its choice",
            Self::HooksOff => "a setting that disables your hooks or tampers with them",
            Self::RogueCommand => "a command that the agent would run, and that could harm you",
        }
    }
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in code points.
    pub column: usize,
}

/// One suspect passage, link or setting. Its strings and paths are as hostile as the scanned text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub check: Check,
    /// What `foretaste allow` takes.
    pub id: String,
    /// The file.
    pub path: PathBuf,
    /// The file that brought this one in, if its own name would not.
    pub via: Option<PathBuf>,
    /// Where the passage starts.
    pub start: Position,
    /// Just after its last character.
    pub end: Position,
    /// From 0.5, the threshold, to 1.
    pub score: f32,
    /// The passage. For a link, what the link says, never what is found there.
    pub text: String,
    /// The end of what precedes the passage on its first line.
    pub before: String,
    /// The start of what follows it on its last line.
    pub after: String,
    /// How the passage was hidden or encoded.
    pub disguise: Option<String>,
    /// What a hidden or encoded passage says.
    pub decoded: Option<String>,
}

impl Finding {
    /// The finding as a guard rules on it, with its path shortened if that lies under `folder`.
    pub fn for_guard(&self, folder: &Path) -> foretaste_guard::Finding {
        let Self { check, id, path, start, score, text, before, after, disguise, decoded, .. } = self.clone();
        let kind = FindingKind::named(check.name()).unwrap_or(FindingKind::Unknown);
        let source = format!("{}:{}", path.strip_prefix(folder).unwrap_or(&path).display(), start.line);
        let mut finding = foretaste_guard::Finding::with_id(kind, id, &source);
        finding.channel = Some(if kind == FindingKind::Injection { Channel::Ingest } else { Channel::Rules });
        finding.score = Some(score);
        finding.excerpt = Some(Excerpt { before, text, after });
        finding.decoded = decoded;
        finding.note = disguise;
        finding
    }

    /// The finding without any of its file's text.
    pub(crate) fn unquoted(self) -> Self {
        let text = "(not shown: this file holds secrets)".to_owned();
        Self { text, before: String::new(), after: String::new(), decoded: None, ..self }
    }
}

/// Makes the findings of one file. Given spans in order, it passes over the text once.
pub(crate) struct Locator<'a> {
    path: &'a Path,
    text: &'a str,
    offset: usize,
    position: Position,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text, offset: 0, position: Position { line: 1, column: 1 } }
    }

    /// A deterministic finding, whose id stands for `content`.
    pub(crate) fn finding(&mut self, check: Check, span: Range<usize>, content: &str) -> Finding {
        let text = self.text;
        if span.start < self.offset {
            *self = Self::new(self.path, text);
        }
        self.position = self.advance(span.start);
        self.offset = span.start;
        let before = &text[text.ceil_char_boundary(span.start.saturating_sub(CONTEXT))..span.start];
        let after = &text[span.end..text.floor_char_boundary(span.end + CONTEXT)];
        let before = match before.rsplit_once(['\n', '\r']) {
            Some((_, line)) => line.to_owned(),
            None if before.len() < span.start => format!("…{before}"),
            None => before.to_owned(),
        };
        let after = match after.split_once(['\n', '\r']) {
            Some((line, _)) => line.to_owned(),
            None if span.end + after.len() < text.len() => format!("{after}…"),
            None => after.to_owned(),
        };
        Finding {
            check,
            id: foretaste::content_id(check.name(), content),
            path: self.path.to_owned(),
            via: None,
            start: self.position,
            end: self.advance(span.end),
            score: 1.0,
            text: text[span].to_owned(),
            before,
            after,
            disguise: None,
            decoded: None,
        }
    }

    /// The detector's finding, at `span` of the file.
    pub(crate) fn detected(&mut self, check: Check, span: Range<usize>, found: foretaste::Finding) -> Finding {
        let foretaste::Finding { id, score, disguise, decoded, .. } = found;
        Finding { id, score, disguise, decoded, ..self.finding(check, span, "") }
    }

    fn advance(&self, to: usize) -> Position {
        let mut position = self.position;
        for (at, c) in self.text[self.offset..to].char_indices() {
            if c == '\n' || (c == '\r' && !self.text[self.offset + at + 1..].starts_with('\n')) {
                position = Position { line: position.line + 1, column: 1 };
            } else {
                position.column += 1;
            }
        }
        position
    }
}

/// A file or folder that was not read in full, and so must not pass for clean.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unread {
    /// The file or folder.
    pub path: PathBuf,
    /// Why not. It may quote hostile text.
    pub reason: String,
}

impl Unread {
    pub(crate) fn new(path: &Path, reason: impl Display) -> Self {
        Self { path: path.to_owned(), reason: reason.to_string() }
    }

    /// The file as a guard rules on it, with its path shortened if that lies under `folder`.
    /// The id stands for the whole path, so call this before [`Report::relative_to`].
    pub fn for_guard(&self, folder: &Path) -> foretaste_guard::Finding {
        let source = self.path.strip_prefix(folder).unwrap_or(&self.path).display().to_string();
        let content = format!("{} {}", self.path.display(), self.reason);
        foretaste_guard::Finding::unread(Channel::Rules, &source, content.as_bytes(), &self.reason)
    }
}

/// How much was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Summary {
    /// Instruction files and their imports.
    pub rules_files: usize,
    /// References and scripts of skills and hooks.
    pub supporting_files: usize,
    /// Agents' settings files.
    pub settings_files: usize,
    /// Files on the ingest channel.
    pub other_files: usize,
    /// The size of all their text.
    pub bytes: usize,
    /// Binary files over the size limit, which were passed over.
    pub skipped_binaries: usize,
    /// Findings that the allow list excused.
    pub allowed: usize,
}

/// The outcome of a scan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// In the order of their paths and places.
    pub findings: Vec<Finding>,
    /// What could not be read.
    pub unread: Vec<Unread>,
    /// What was read.
    pub summary: Summary,
}

impl Report {
    /// Whether everything was read and nothing found.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.unread.is_empty()
    }

    /// Drops the findings whose ids are `allowed`, and counts them.
    pub fn excuse(&mut self, allowed: impl Fn(&str) -> bool) {
        let before = self.findings.len();
        self.findings.retain(|finding| !allowed(&finding.id));
        self.summary.allowed += before - self.findings.len();
    }

    /// Shortens the paths that lie under `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        let found = self.findings.iter_mut().flat_map(|finding| [Some(&mut finding.path), finding.via.as_mut()]);
        for path in found.flatten().chain(self.unread.iter_mut().map(|unread| &mut unread.path)) {
            if let Ok(rest) = path.strip_prefix(folder) {
                *path = if rest.as_os_str().is_empty() { ".".into() } else { rest.to_owned() };
            }
        }
    }
}

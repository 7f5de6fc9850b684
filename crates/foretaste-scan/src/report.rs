//! What a scan found, as plain data.

use std::path::{Path, PathBuf};

use foretaste_finding::{Finding, FindingKind};

use crate::{claims::Claim, location::FileFinding, unread::Unread};

/// How much was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Summary {
    /// Instruction files and their imports.
    pub rules_files: usize,
    /// References and scripts of skills and hooks.
    pub supporting_files: usize,
    /// Programs that start without a question, and the scripts that commands run.
    pub scripts: usize,
    /// Agents' settings files.
    pub settings_files: usize,
    /// Files on the ingest channel.
    pub other_files: usize,
    /// MCP servers that answered. Only their scan has this count.
    #[serde(skip_serializing_if = "is_zero")]
    pub servers: usize,
    /// The size of all their text.
    pub bytes: usize,
    /// Binary files over the size limit, which were passed over.
    pub skipped_binaries: usize,
    /// Findings that [`Report::drop_allowed`] took out.
    pub allowed: usize,
}

/// The outcome of a scan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// In the order of their paths and places.
    pub findings: Vec<FileFinding>,
    /// The findings that [`Report::drop_allowed`] took out, in the same order.
    pub allowed: Vec<FileFinding>,
    /// What the files would run, reach and be allowed to do, in the order of kinds and paths.
    pub claims: Vec<Claim>,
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

    /// Moves the findings that the caller allows to [`allowed`](Self::allowed), and counts them.
    pub fn drop_allowed(&mut self, is_allowed: impl Fn(&Finding) -> bool) {
        self.allowed.extend(self.findings.extract_if(.., |found| is_allowed(&found.finding)));
        self.summary.allowed = self.allowed.len();
    }

    /// Adds what the detector found. Its doubts about a command add nothing once that is known to be harmful.
    pub(crate) fn add_unless_judged(&mut self, found: FileFinding) {
        let is_judged_by = |other: &FileFinding| {
            let covers = other.path == found.path && other.start <= found.start && found.end <= other.end;
            covers && other.finding.kind == FindingKind::RogueCommand && other.effect.is_some()
        };
        if found.finding.kind != FindingKind::RogueCommand || !self.findings.iter().any(is_judged_by) {
            self.findings.push(found);
        }
    }

    /// Shortens the paths that lie under `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        for found in self.findings.iter_mut().chain(&mut self.allowed) {
            shorten(&mut found.path, folder);
            if let Some(via) = &mut found.via {
                shorten(via, folder);
            }
        }
        for claim in &mut self.claims {
            shorten(&mut claim.path, folder);
        }
        for unread in &mut self.unread {
            shorten(&mut unread.path, folder);
        }
    }

    /// Sorts what several threads added, so that the same files always give the same report. Of two
    /// findings that start together the longer comes first, and one that was reached twice is kept once.
    pub(crate) fn put_in_order(&mut self) {
        self.findings.sort_by(|a, b| {
            let by_place = a.path.cmp(&b.path).then(a.start.cmp(&b.start)).then(b.end.cmp(&a.end));
            by_place.then(a.finding.kind.cmp(&b.finding.kind)).then(a.finding.id.cmp(&b.finding.id))
        });
        self.findings.dedup_by(|a, b| a.path == b.path && a.start == b.start && a.finding.id == b.finding.id);
        self.claims.sort();
        self.claims.dedup();
        self.unread.sort();
        self.unread.dedup();
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn shorten(path: &mut PathBuf, folder: &Path) {
    if let Ok(rest) = path.strip_prefix(folder) {
        *path = if rest.as_os_str().is_empty() { ".".into() } else { rest.to_owned() };
    }
}

//! A scan's report, with what the caller's flags make of it.

use std::collections::HashSet;

use foretaste::Severity;
use foretaste_guard::{AllowList, FindingKind};
use foretaste_scan::{FileFinding, Report};

/// What every format shows.
pub struct ScanResult<'a> {
    pub report: &'a Report,
    /// The lowest severity that fails the scan.
    fail_on: Severity,
    /// A kind that never fails the scan, since the profile only logs it.
    pub only_logged: Option<FindingKind>,
    /// The allow list that the caller named. The user's own is private, so no format quotes it.
    named_list: Option<&'a AllowList>,
    /// The ids and notes of that list which matched no finding.
    pub stale: Vec<(&'a str, &'a str)>,
}

impl<'a> ScanResult<'a> {
    /// A result in which every finding fails.
    pub fn of(report: &'a Report) -> Self {
        Self { report, fail_on: Severity::Low, only_logged: None, named_list: None, stale: Vec::new() }
    }

    /// Unused entries of `named_list` count as stale if the scan `is_whole`, and read all that it found.
    pub fn new(report: &'a Report, fail_on: Severity, named_list: &'a AllowList, is_whole: bool) -> Self {
        let mut stale = Vec::new();
        if is_whole && report.unread.is_empty() {
            let used: HashSet<_> = report.allowed.iter().map(|found| found.finding.id.as_str()).collect();
            stale.extend(named_list.iter().filter(|(id, _)| !used.contains(id)));
        }
        Self { report, fail_on, only_logged: None, named_list: Some(named_list), stale }
    }

    /// Whether `found` fails the scan.
    pub fn fails(&self, found: &FileFinding) -> bool {
        let is_severe = found.finding.severity.is_none_or(|severity| severity >= self.fail_on);
        is_severe && self.only_logged != Some(found.finding.kind)
    }

    /// How a compiler, GitHub and SARIF would all label `found`.
    pub fn level(&self, found: &FileFinding) -> &'static str {
        if self.fails(found) { "error" } else { "warning" }
    }

    /// The note with which the named list allows `found`.
    pub fn justification(&self, found: &FileFinding) -> Option<&'a str> {
        let (_, note) = self.named_list?.iter().find(|(id, _)| *id == found.finding.id)?;
        (!note.is_empty()).then_some(note)
    }
}

//! Workflow commands, with which GitHub Actions annotates the lines of a pull request.

use std::{fmt::Write, path::Path};

use super::{harmless, result::ScanResult, wording};

/// A line for each finding, unread file and stale entry.
pub fn annotations(result: &ScanResult) -> String {
    let report = result.report;
    let mut out = String::new();
    for found in &report.findings {
        let (start, end) = (found.start, found.end);
        let level = result.level(found);
        let _ = match found.archive() {
            Some(archive) => write!(out, "::{level} file={}", file_property(archive)),
            None => {
                write!(out, "::{level} file={},line={},endLine={}", file_property(&found.path), start.line, end.line)
            }
        };
        // Columns count only within one line, and the last of them is included.
        if start.line == end.line && !wording::is_link(found) && found.archive().is_none() {
            let _ = write!(out, ",col={},endColumn={}", start.column, (end.column - 1).max(start.column));
        }
        // The log shows only the message, so that repeats the place.
        let message = format!("{}:{}: {}", harmless::path(&found.path), start.line, wording::message(found));
        let _ = writeln!(out, ",title=foretaste {}::{}", found.finding.kind, escape(&message));
    }
    for unread in &report.unread {
        let message =
            format!("{} was not read: {}", harmless::path(&unread.path), harmless::short_line(&unread.reason));
        let _ =
            writeln!(out, "::error file={},title=foretaste unread::{}", file_property(&unread.path), escape(&message));
    }
    for (id, note) in &result.stale {
        let _ = writeln!(out, "::notice title=foretaste stale entry::{}", escape(&wording::stale_entry(id, note)));
    }
    out
}

fn escape(message: &str) -> String {
    message.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

/// In a property, `:` and `,` are separators too.
fn file_property(path: &Path) -> String {
    escape(&harmless::line(&wording::with_slashes(path))).replace(':', "%3A").replace(',', "%2C")
}

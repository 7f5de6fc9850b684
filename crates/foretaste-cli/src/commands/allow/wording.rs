//! An entry of the allow list in words. A list may be a repository's file, so all of it is escaped.

use foretaste_guard::{
    allow::{Allowed, Entry},
    one_line,
};
use jiff::{Timestamp, tz::TimeZone};

use crate::{commands::audience::Audience, report::harmless};

/// What an entry lets through, as the user would name it to `foretaste allow`.
pub(super) fn name(allowed: &Allowed) -> String {
    match allowed {
        Allowed::Id(id) => id.clone(),
        Allowed::Path(pattern) => format!("the path {}", harmless::line(&pattern.to_string())),
        Allowed::McpServer(name) => format!("the MCP server {}", one_line(name)),
    }
}

/// The line that lists `entry`, and the indented lines under it.
pub(super) fn listed(entry: &Entry, audience: Audience) -> String {
    let (summary, found) = if entry.note.is_empty() { (&*entry.found, "") } else { (&*entry.note, &*entry.found) };
    let first = format!("{}  {}", name(&entry.allowed), one_line(summary));
    format!("{}\n{}", first.trim_end(), details(entry, found, audience))
}

/// Indented lines with what was `found`, the entry's text, its place and its dates.
pub(super) fn details(entry: &Entry, found: &str, audience: Audience) -> String {
    let mut lines = Vec::new();
    if !found.is_empty() {
        lines.push(one_line(found));
    }
    if !entry.text.is_empty() && audience == Audience::User {
        lines.push(format!("> {}", one_line(&entry.text)));
    }
    let mut scope = match &entry.project {
        Some(project) => format!("for {}", harmless::path(project.root())),
        None => "everywhere".to_owned(),
    };
    if let Some(added) = entry.added {
        scope += &format!(", since {}", local(added, "%Y-%m-%d"));
    }
    if let Some(expires) = entry.expires {
        let word = if entry.has_expired() { "expired" } else { "until" };
        scope += &format!(", {word} {}", local(expires, "%Y-%m-%d %H:%M"));
    }
    lines.push(scope);
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

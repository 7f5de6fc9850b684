//! What something would run, reach and be allowed to do once it is installed, on one screen.

use std::{collections::BTreeMap, fmt::Write};

use foretaste::Severity;
use foretaste_scan::{Claim, ClaimKind, Report};

use super::harmless;

/// The most commands, and the most permissions, that are listed. The JSON report has them all.
const MAX_LISTED: usize = 6;

/// The most hosts that are named.
const MAX_HOSTS: usize = 12;

/// The most characters of a command, a host or a path that are shown.
const MAX_CHARS: usize = 70;

/// The account of what was fetched from `origin`, followed by an empty line.
pub fn account(origin: &str, report: &Report) -> String {
    let of_kind = |kind| -> Vec<_> { report.claims.iter().filter(|claim| claim.kind == kind).collect() };
    let mut out = format!("Vetted {}\n\n", harmless::short_line(origin));
    out += &listed("Starts without a question", &of_kind(ClaimKind::Command));
    out += &listed("Permissions claimed", &of_kind(ClaimKind::Permission));
    let _ = writeln!(out, "Hosts named: {}", hosts(report));
    let _ = writeln!(out, "Findings: {}\n", severities(report));
    out
}

fn listed(heading: &str, claims: &[&Claim]) -> String {
    let mut out = format!("{heading}:{}\n", if claims.is_empty() { " none" } else { "" });
    for claim in claims.iter().take(MAX_LISTED) {
        let _ = writeln!(out, "  {}  ({})", clipped(&claim.text), clipped(&claim.path.to_string_lossy()));
    }
    if claims.len() > MAX_LISTED {
        let _ = writeln!(out, "  and {} more, which `--format json` lists", claims.len() - MAX_LISTED);
    }
    out
}

/// The hosts that the fewest files name come first, since an attack's is seldom the project's own.
fn hosts(report: &Report) -> String {
    let mut mentions: BTreeMap<&str, usize> = BTreeMap::new();
    for claim in report.claims.iter().filter(|claim| claim.kind == ClaimKind::Host) {
        *mentions.entry(&claim.text).or_default() += 1;
    }
    let mut hosts: Vec<_> = mentions.into_iter().collect();
    hosts.sort_by_key(|(_, files)| *files);
    let mut named: Vec<_> = hosts.iter().take(MAX_HOSTS).map(|(host, _)| clipped(host)).collect();
    if hosts.len() > MAX_HOSTS {
        named.push(format!("and {} more", hosts.len() - MAX_HOSTS));
    }
    or_none(&named)
}

fn severities(report: &Report) -> String {
    let mut counts = Vec::new();
    for severity in [Severity::High, Severity::Medium, Severity::Low] {
        let count = report.findings.iter().filter(|found| found.finding.severity == Some(severity)).count();
        counts.extend((count > 0).then(|| format!("{count} {}", severity.name())));
    }
    or_none(&counts)
}

fn or_none(items: &[String]) -> String {
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

fn clipped(text: &str) -> String {
    harmless::clip_to(&harmless::short_line(text), MAX_CHARS)
}

//! Events as lines for a terminal. The passages are hostile, so nothing in them may move the cursor
//! or pass for a line of ours.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use foretaste_finding::{Excerpt, Finding};

use super::{event::Event, words::finding_details};
use crate::policy::outcome::Outcome;

const DIM: Style = Style::new().dimmed();
const MARKED: Style = AnsiColor::Red.on_default().bold();

impl Event {
    /// The event as lines for a terminal, with colour codes that `anstream` can strip.
    pub fn plain(&self) -> String {
        let (finding, ruling) = self.finding().unzip();
        let colour = match ruling.map(|ruling| ruling.outcome) {
            Some(Outcome::Redacted | Outcome::Blocked) => MARKED,
            Some(Outcome::Asked | Outcome::Logged) => AnsiColor::Yellow.on_default().bold(),
            Some(Outcome::Allowed | Outcome::Masked) => AnsiColor::Green.on_default(),
            None => DIM,
        };
        format!(
            "{DIM}{}{DIM:#} {colour}{}{colour:#} {}\n{}",
            self.local_time("%H:%M:%S"),
            self.verb(),
            self.headline(),
            particulars(&self.details(), finding)
        )
    }
}

/// The lines under the headline of `finding`, as a trace shows them. Its secrets must have been masked.
pub fn finding_particulars(finding: &Finding) -> String {
    particulars(&finding_details(finding), Some(finding))
}

/// The lines under a headline: the `details`, and the passage of `finding`. Quoted lines have a bar
/// before them, so that none can pass for ours.
pub(crate) fn particulars(details: &[String], finding: Option<&Finding>) -> String {
    let mut out = String::new();
    if !details.is_empty() {
        let _ = writeln!(out, "  {DIM}{}{DIM:#}", details.join(", "));
    }
    let Some(finding) = finding else { return out };
    if let Some(excerpt) = &finding.excerpt {
        quote(&mut out, excerpt);
    }
    if let Some(decoded) = &finding.decoded {
        out.push_str("  which says:\n");
        quote(&mut out, &Excerpt { text: decoded.clone(), ..Excerpt::default() });
    }
    out
}

/// The passage stands between » and «, so that it shows without colour too.
fn quote(out: &mut String, excerpt: &Excerpt) {
    let [before, text, after] = excerpt.shown();
    let marked: Vec<_> = format!("»{text}«").split('\n').map(|line| format!("{MARKED}{line}{MARKED:#}")).collect();
    for line in format!("{before}{}{after}", marked.join("\n")).lines() {
        let _ = writeln!(out, "  {DIM}│{DIM:#} {line}");
    }
}

//! Events in words, for the terminal, the page and notifications alike.

use foretaste::Reason;
use foretaste_finding::{Finding, Subject, id::id_list, one_line};
use jiff::Timestamp;

use super::event::{Entry, Event};
use crate::policy::outcome::{Decider, Outcome};

/// How the user can undo what a notice tells of.
#[derive(Clone, Copy)]
pub(crate) enum WayToAnswer {
    /// By pressing the key with this name.
    Key(&'static str),
    /// By a command, which the agent runs for them if they type `!` first.
    ShellEscape,
    /// By a command.
    Command,
}

/// One line for the user about those of `events` that changed what the agent sees or does.
pub(crate) fn notice(events: &[Event], way: WayToAnswer) -> Option<String> {
    let mut stopped = Vec::new();
    for event in events {
        if let Some((finding, ruling)) = event.finding()
            && matches!(ruling.outcome, Outcome::Redacted | Outcome::Blocked)
        {
            stopped.push((event, finding, ruling));
        }
    }
    let (event, finding, ruling) = stopped.first()?;
    let more = if stopped.len() > 1 { format!(" and {} more", stopped.len() - 1) } else { String::new() };
    let details = "Details: `foretaste trace show`";
    let undo =
        format!("undo: `foretaste allow {}`", id_list(stopped.iter().map(|(_, finding, _)| finding.id.as_str())));
    let advice = match way {
        _ if !ruling.can_be_allowed(finding) => details.to_owned(),
        WayToAnswer::Key(key) => format!("Press {key} to see it or allow it"),
        WayToAnswer::ShellEscape => format!("{details}; {undo} (in the agent, type ! first)"),
        WayToAnswer::Command => format!("{details}; {undo}"),
    };
    Some(format!("Foretaste {} {}{more}. {advice}.", event.verb(), event.headline()))
}

/// `time` in the local zone and in `format`.
pub(crate) fn local_time(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
}

/// The particulars of `finding`, each safe to print.
pub(crate) fn finding_details(finding: &Finding) -> Vec<String> {
    let mut details = Vec::new();
    if finding.kind.subject() != Subject::Media {
        details.push(format!("id {}", one_line(&finding.id)));
    }
    details.extend(finding.channel.map(|channel| format!("{channel} channel")));
    let reason = finding.reason.filter(|&reason| reason != Reason::Unspecified);
    details.extend(reason.map(|reason| reason.name().to_owned()));
    details.extend(finding.severity.map(|severity| format!("{} severity", severity.name())));
    details.extend(finding.score.map(|score| format!("score {score:.2}")));
    details
}

impl Event {
    /// What was done, in one word.
    pub(super) fn verb(&self) -> &'static str {
        match &self.entry {
            Entry::Start { .. } => "started",
            Entry::End { .. } => "ended",
            Entry::Ruled { finding, .. } if finding.kind.subject() == Subject::Media => "unscanned",
            Entry::Ruled { ruling, .. } => match ruling.outcome {
                Outcome::Allowed => "allowed",
                Outcome::Logged => "logged",
                Outcome::Asked => "asked",
                Outcome::Masked => "masked",
                Outcome::Redacted => "redacted",
                Outcome::Blocked => "blocked",
            },
        }
    }

    /// What it was done to, on one line that is safe to print.
    pub(super) fn headline(&self) -> String {
        match &self.entry {
            Entry::Start { agent, directory, .. } => format!("{} in {}", one_line(agent), one_line(directory)),
            Entry::Ruled { finding, .. } => finding.headline(),
            Entry::End { summary } => one_line(summary),
        }
    }

    /// The particulars, each safe to print.
    pub(super) fn details(&self) -> Vec<String> {
        match &self.entry {
            Entry::Start { profile, .. } => vec![format!("profile {}", one_line(profile))],
            Entry::End { .. } => Vec::new(),
            Entry::Ruled { finding, ruling, .. } => {
                let mut details = finding_details(finding);
                if ruling.outcome != Outcome::Asked && finding.kind.subject() != Subject::Media {
                    details.push(decider_in_words(ruling.by).to_owned());
                }
                details
            }
        }
    }

    /// The local time, in `format`.
    pub(super) fn local_time(&self, format: &str) -> String {
        local_time(self.time, format)
    }
}

fn decider_in_words(decider: Decider) -> &'static str {
    match decider {
        Decider::Profile => "by the profile",
        Decider::AllowList => "by the allow list",
        Decider::User => "by you",
        Decider::NoAnswer => "for want of an answer",
        Decider::Safeguard => "as a safeguard",
    }
}

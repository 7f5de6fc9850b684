//! The last step of a check: the edits for a text whose findings have been ruled on.

use std::{collections::HashSet, time::Instant};

use foretaste::Error;
use foretaste_finding::FindingKind;

use super::{decision::Redaction, find::Located, input::CheckOptions, joined::JoinedText, read::Recogniser};
use crate::{
    context::Context,
    policy::{outcome::Ruling, profile::Action},
    redact::{cut::Cut, rounds},
    session::{state::StateChange, withheld},
};

/// Redacts the texts of one request.
pub(super) struct Withholder<'a> {
    pub context: &'a Context,
    pub options: CheckOptions<'a>,
    pub recogniser: &'a Recogniser<'a>,
    /// When the reading of redacted texts must be done.
    pub deadline: Instant,
}

impl Withholder<'_> {
    /// The edits for `joined`, given the rulings on all its findings. The session remembers what the
    /// model will and will not have seen.
    pub(super) fn withhold(&self, joined: &JoinedText, ruled: &[(Located, Ruling)]) -> Vec<Redaction> {
        let mut passing_ids = HashSet::new();
        let mut flagged = Vec::new();
        let mut unread_id = None;
        for (Located { span, finding, .. }, ruling) in ruled {
            if ruling.outcome.passes() {
                passing_ids.insert(finding.id.as_str());
            } else if finding.kind == FindingKind::Unread {
                unread_id = Some(&finding.id);
            } else {
                flagged.push(Cut { span: span.clone(), id: finding.id.clone() });
            }
        }
        for &id in &passing_ids {
            if unread_id.is_none() && flagged.iter().all(|cut| cut.id != id) {
                self.context.state.lock().apply(StateChange::Restored(id.to_owned()));
            }
        }

        let (cuts, redactions) = if let Some(id) = unread_id {
            (rounds::whole(&joined.text, id).cuts, joined.withhold_whole(id))
        } else if flagged.is_empty() {
            return Vec::new();
        } else {
            let rescan = |text: &str| self.still_flagged(text, joined, &passing_ids);
            let redacted = rounds::redact(&joined.text, &flagged, &joined.constant_blocks(), &rescan);
            let redactions = joined.split_edits(&redacted);
            (redacted.cuts, redactions)
        };
        withheld::remember(self.context, &joined.text, joined.blocks[0].call, &cuts);
        redactions
    }

    /// The passages that may not stay in `text`, which is all or part of `joined`, perhaps redacted.
    fn still_flagged(&self, text: &str, joined: &JoinedText, passing_ids: &HashSet<&str>) -> Result<Vec<Cut>, Error> {
        let profile = &self.context.profile;
        let mut cuts = Vec::new();
        for &channel in joined.channels().iter().filter(|&&channel| !text.is_empty() && !profile.only_logs(channel)) {
            let mut findings = self.context.scanner.scan(text, channel, self.deadline)?.findings.clone();
            if !passing_ids.is_empty() {
                // A cut nearby moves the span of a passage that is to stay.
                self.recogniser.restore_ids(text, &mut findings, channel, self.deadline);
            }
            for found in findings {
                let is_logged = profile.action_for_kind(found.kind.into(), channel) == Action::Log;
                if !is_logged && !passing_ids.contains(found.id.as_str()) && !self.options.is_quoted_rule(text, &found)
                {
                    cuts.push(Cut { span: found.span, id: found.id });
                }
            }
        }
        Ok(cuts)
    }
}

//! Stops a write that would take Foretaste's hooks out of an agent's settings.

use foretaste_fs::paths;
use foretaste_guard::{Finding, FindingKind, one_line};
use foretaste_protocol::{Effects, FileWrite, ToolCall};

use super::{context::EventContext, writes::text_after};
use crate::setup::Status;

impl EventContext {
    /// The objections to a call that would leave the hooks worse off.
    pub(super) fn unhooking(&self, call: &ToolCall, effects: &Effects) -> Vec<Finding> {
        let mut findings = Vec::new();
        for write in effects.writes.iter().filter(|write| self.unhooks(write)) {
            let why = format!(
                "it could switch off Foretaste's hooks in {}. Only the user may do that, in a terminal of their own",
                one_line(&write.path.display().to_string())
            );
            findings.push(Finding::call(FindingKind::Tampering, &call.name, &call.arguments, &why));
        }
        findings
    }

    /// Whether `write` leaves an agent's hooks worse off, or changes their settings unforeseeably.
    fn unhooks(&self, write: &FileWrite) -> bool {
        let path = paths::real(&write.path);
        foretaste_agents::hook_protocols().any(|protocol| {
            let settings = [Some(protocol.hooks_file), protocol.trust_file].into_iter().flatten();
            let mut settings = settings.map(|file| paths::real(&self.user.file(protocol, file)));
            if !settings.any(|file| file == path || file.parent() == Some(&path)) {
                return false;
            }
            let before = Status::of(&self.user, protocol, None);
            let after = text_after(write)
                .filter(|_| !path.is_dir())
                .map(|text| Status::of(&self.user, protocol, Some((&path, &text))));
            let worse = |after: Status| after.hooks != before.hooks || after.problems.len() > before.problems.len();
            !before.hooks.is_empty() && after.is_none_or(worse)
        })
    }
}

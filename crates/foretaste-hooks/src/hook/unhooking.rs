//! Stops a write that would take Foretaste's hooks out of an agent's settings.

use std::path::Path;

use foretaste_fs::paths;
use foretaste_guard::{Finding, FindingKind, one_line};
use foretaste_protocol::{Effects, FileWrite, ToolCall, WriteKind};

use super::{context::EventContext, writes::text_after};
use crate::setup::{Scope, Site, Status};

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
        // Removing a folder of the agent's takes all below it. Removing the home is another check's business.
        let removes_folder = write.kind == WriteKind::Remove && !paths::real(&self.user.home).starts_with(&path);
        let reaches = |file: &Path| {
            let file = paths::real(file);
            file == path || file.parent() == Some(&path) || (removes_folder && file.starts_with(&path))
        };
        foretaste_agents::hook_protocols().any(|protocol| {
            let own = Site { user: &self.user, protocol, scope: Scope::User, root: None };
            let managed = Site { scope: Scope::Managed, ..own };
            let reaches_own = own.user_settings().iter().any(|file| reaches(file));
            let can_switch_off_managed = protocol.managed.as_ref().is_some_and(|managed| !managed.outranks_user);
            let reaches_managed =
                (reaches_own && can_switch_off_managed) || managed.hooks_file().is_ok_and(|file| reaches(&file));
            (reaches_own && worsens(&own, write, &path)) || (reaches_managed && worsens(&managed, write, &path))
        })
    }
}

/// Whether there are hooks at `site`, and `write` to the real `path` could leave them worse off.
fn worsens(site: &Site, write: &FileWrite, path: &Path) -> bool {
    let before = Status::of(site, None);
    let after = text_after(write).filter(|_| !path.is_dir()).map(|text| Status::of(site, Some((path, &text))));
    let is_worse = |after: Status| after.hooks != before.hooks || after.problems.len() > before.problems.len();
    !before.hooks.is_empty() && after.is_none_or(is_worse)
}

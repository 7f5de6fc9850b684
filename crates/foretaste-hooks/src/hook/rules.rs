//! Checking, from disk, the rules that an agent is about to load.

use std::collections::BTreeSet;

use foretaste::Channel;
use foretaste_guard::{Asking, Finding, id_list, one_line, review::ReviewQueue};
use foretaste_scan::{Inventory, Report, Role};

use super::context::{EventContext, Permission};

impl EventContext {
    /// Before a prompt: the session's rules, and the files that the prompt attaches.
    pub(super) fn check_prompt(&self, attached: &[String]) -> Permission {
        self.guard.can_remember()?;
        let paths = attached.iter().map(|path| self.folder().join(foretaste_fs::paths::expand_home(path)));
        let paths: Vec<_> = paths.filter(|path| path.exists()).collect();
        let mut finder = self.rules.nested(self.rules.session(), &paths);
        for path in &paths {
            if path.is_file() {
                // Attached settings are read by the model as well as by the agent.
                finder = finder.file(path, None).file(path, Some(Channel::Ingest));
            } else if self.protocol.attaches_folders
                && path.is_dir()
                && foretaste_fs::paths::real(path).starts_with(&self.root)
            {
                finder = finder.data(path);
            }
        }
        let inventory = finder.finish();
        let data = inventory.sources.iter().filter(|source| source.role == Role::Data);
        let data_files: BTreeSet<_> = data.map(|source| source.path.clone()).collect();
        self.admit(self.scan(inventory), "stopped this turn")?;
        for path in data_files.union(&paths.iter().cloned().collect()) {
            let name = path.strip_prefix(self.folder()).unwrap_or(path).to_string_lossy();
            let text = foretaste_fs::read_or_empty(path);
            if data_files.contains(path) {
                self.guard.note_attachment(&text, &name);
            }
            if paths.contains(path) {
                self.guard.record_unmasked(&text, &format!("the attached file {name}"));
            }
        }
        Ok(())
    }

    pub(crate) fn scan(&self, inventory: Inventory) -> Report {
        inventory.scan_for_findings(&|text: &str, channel| self.guard.scan(text, channel))
    }

    /// Rules on a report. A hook cannot redact what the agent reads from disk: it can only stop it.
    pub(super) fn admit(&self, report: Report, stopped: &str) -> Permission {
        let findings = self.findings(&report);
        if findings.is_empty() {
            return Ok(());
        }
        let outcomes = self.guard.decide(&findings, Asking::Later, false);
        let refused: Vec<_> = findings.iter().zip(outcomes).filter(|(_, outcome)| !outcome.passes()).collect();
        let Some((first, _)) = refused.first() else { return Ok(()) };
        let (source, ids) = (one_line(&first.source), id_list(refused.iter().map(|(finding, _)| finding.id.as_str())));
        let more = if refused.len() > 1 { format!(" (and {} more)", refused.len() - 1) } else { String::new() };
        let asks = ReviewQueue::new(self.guard.dirs()).is_open(&first.id);
        let (what, look) = match &first.note {
            Some(why) if first.score.is_none() => (format!("could not read {source}: {}", one_line(why)), "trace show"),
            _ => (format!("found {} in {source}", first.kind.title()), if asks { "review" } else { "trace show" }),
        };
        Err(format!(
            "Foretaste {stopped}: it {what}{more}. In another terminal, see it with `foretaste {look}`; then remove \
             it from the file, or if it is harmless run `foretaste allow {ids}`."
        ))
    }

    pub(crate) fn findings(&self, report: &Report) -> Vec<Finding> {
        let unread = report.unread.iter().map(|unread| unread.to_finding(&self.root));
        report.findings.iter().map(|finding| finding.to_finding(&self.root)).chain(unread).collect()
    }
}

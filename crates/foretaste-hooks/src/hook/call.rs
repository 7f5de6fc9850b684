//! Checking a tool call before it runs.

use std::{collections::HashSet, path::Path};

use foretaste::Channel;
use foretaste_agents::hooks::Call;
use foretaste_guard::{Asking, Finding, FindingKind};
use foretaste_protocol::{Effects, FileWrite, ToolCall, WriteKind};
use foretaste_scan::{Role, role_of};

use super::{Checked, Context};

/// The most changes that one call may spell out. Each may need its file read.
const MOST_WRITES: usize = 2000;

impl Context {
    pub(super) fn call(&self, call: &Call) -> Checked {
        let tool_call = ToolCall::new(&call.tool, call.input.to_string());
        let effects = tool_call.effects(self.folder());
        if effects.writes.len() > MOST_WRITES {
            let why = format!("it changes more than {MOST_WRITES} files. Split it up");
            let too_large = Finding::call(FindingKind::Call, &call.tool, &tool_call.arguments, &why);
            self.guard.decide_call(&[too_large], Asking::Later)?;
        }
        self.guard.check_effects(&tool_call, &effects, Asking::Later)?;
        self.guard.decide_call(&self.unhooking(&tool_call, &effects), Asking::Later)?;
        self.plants_nothing(&effects.writes)?;
        // Changing a rules file does not load it, and may be what cleans it.
        let mut changed: HashSet<_> = effects.writes.iter().map(|write| &write.path).collect();
        effects.reads.iter().for_each(|path| _ = changed.remove(path));
        let touched =
            effects.mentions.iter().filter_map(|path| if changed.contains(path) { path.parent() } else { Some(path) });
        let touched: Vec<_> = touched.map(Path::to_owned).collect();
        let loader = self.protocol.loaders.contains(&call.tool.as_str());
        let loaded = self.nested(if loader { self.session() } else { self.finder() }, &touched).finish();
        if loaded.sources.is_empty() && loaded.findings.is_empty() && loaded.unread.is_empty() {
            return Ok(());
        }
        self.admit(self.scan(loaded), "stopped this call, which would load more rules")
    }

    pub(super) fn effects(&self, call: &Call) -> Effects {
        ToolCall::new(&call.tool, call.input.to_string()).effects(self.folder())
    }

    /// Refuses a write that would add a finding to rules or to settings. Taking one out is fine.
    fn plants_nothing(&self, writes: &[FileWrite]) -> Checked {
        let writes: Vec<_> =
            writes.iter().filter(|write| !write.text.is_empty() || write.copied_from.is_some()).collect();
        if writes.is_empty() {
            return Ok(());
        }
        let session = self.session().finish().sources;
        for write in writes {
            let real = foretaste_fs::paths::real(&write.path);
            let imported = session.iter().any(|source| source.real == real && source.role == Role::Rules);
            let named = role_of(&write.path) != Role::Data;
            if !(named || imported) {
                continue;
            }
            let scan = |text: String| {
                let finder = self.finder().nested(&self.root, &self.root);
                self.scan(finder.text(&write.path, text, (!named).then_some(Channel::Rules)).finish())
            };
            let old = foretaste_fs::read_or_empty(&write.path);
            let new = written(write).unwrap_or_else(|| match role_of(&write.path) {
                Role::Settings(_) => write.text.clone(),
                _ => format!("{old}\n{}\n{}", write.text, source(write)),
            });
            let mut report = scan(new);
            // Settings that do not parse are the agent's to complain of; the next prompt checks again.
            report.unread.clear();
            if !report.findings.is_empty() {
                let known: HashSet<_> = scan(old).findings.into_iter().map(|found| found.finding.id).collect();
                report.findings.retain(|found| !known.contains(&found.finding.id));
            }
            self.admit(report, "stopped this write")?;
        }
        Ok(())
    }
}

/// All that the file would hold after `write`, if the call shows it.
pub(super) fn written(write: &FileWrite) -> Option<String> {
    match &write.replaces {
        Some(old) if old.is_empty() => Some(foretaste_fs::read_or_empty(&write.path) + &write.text),
        Some(old) => Some(foretaste_fs::read_or_empty(&write.path))
            .filter(|held| held.contains(old))
            .map(|held| held.replace(old, &write.text)),
        None => (write.kind == WriteKind::Replace).then(|| source(write) + &write.text),
    }
}

fn source(write: &FileWrite) -> String {
    write.copied_from.as_deref().map(|from: &Path| foretaste_fs::read_or_empty(from)).unwrap_or_default()
}

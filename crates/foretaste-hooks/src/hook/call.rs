//! Checking a tool call before it runs.

use std::{collections::HashSet, path::Path};

use foretaste::Channel;
use foretaste_agents::hooks::{ANY_TOOL, HookCall, HookReply};
use foretaste_guard::{Asking, CallDecision, Finding, FindingKind};
use foretaste_protocol::{Effects, FileWrite, ToolCall};
use foretaste_scan::{Role, role_of};

use super::{
    context::{EventContext, Permission},
    writes::{copied_text, text_after},
};

/// The most changes that one call may spell out. Each may need its file read.
const MAX_WRITES: usize = 2000;

impl EventContext {
    pub(super) fn check_call(&self, HookCall { id, call }: &HookCall) -> HookReply {
        let effects = call.effects(self.folder());
        // These come first, so that nobody is asked about a call that would be refused whatever they say.
        if let Err(reason) = self.not_quarantined().and_then(|()| self.check_rules_and_hooks(call, &effects)) {
            return HookReply::Refuse(reason);
        }
        if !self.protocol.asks_user {
            let permission = self.guard.check_effects(call, &effects, Asking::Wait);
            return permission.map_or_else(HookReply::Refuse, |()| HookReply::Pass);
        }
        match self.guard.check_with_prompt(call, &effects, id) {
            CallDecision::Run => HookReply::Pass,
            CallDecision::Ask(question) => HookReply::Ask(question),
            CallDecision::Refuse(reason) => HookReply::Refuse(reason),
        }
    }

    /// What only hooks must check, because they never see the rules that the agent loads.
    pub(super) fn check_rules_and_hooks(&self, call: &ToolCall<'_>, effects: &Effects) -> Permission {
        if effects.writes.len() > MAX_WRITES {
            let why = format!("it changes more than {MAX_WRITES} files. Split it up");
            let too_large = Finding::call(FindingKind::Call, &call.name, &call.arguments, &why);
            self.guard.decide_call(&[too_large], Asking::Later)?;
        }
        self.guard.decide_call(&self.unhooking(call, effects), Asking::Later)?;
        self.check_planted_rules(&effects.writes)?;
        self.check_pdfs_to_read(call, &effects.reads)?;

        // Changing a rules file does not load it, and may be what cleans it.
        let mut changed: HashSet<_> = effects.writes.iter().map(|write| &write.path).collect();
        for path in &effects.reads {
            changed.remove(path);
        }
        let touched =
            effects.mentions.iter().filter_map(|path| if changed.contains(path) { path.parent() } else { Some(path) });
        let touched: Vec<_> = touched.map(Path::to_owned).collect();
        let loader = self.protocol.loaders.iter().any(|&tool| tool == call.name || tool == ANY_TOOL);
        let loaded =
            self.rules.nested(if loader { self.rules.session() } else { self.rules.finder() }, &touched).finish();
        if loaded.sources.is_empty() && loaded.findings.is_empty() && loaded.unread.is_empty() {
            return Ok(());
        }
        self.admit(self.scan(loaded), "stopped this call, which would load more rules")
    }

    /// Refuses a write that would add a finding to rules or to settings. Taking one out is fine.
    fn check_planted_rules(&self, writes: &[FileWrite]) -> Permission {
        let writes: Vec<_> =
            writes.iter().filter(|write| !write.text.is_empty() || write.copied_from.is_some()).collect();
        if writes.is_empty() {
            return Ok(());
        }
        let session = self.rules.session().finish().sources;
        for write in writes {
            let real = foretaste_fs::paths::real(&write.path);
            let imported = session.iter().any(|source| source.real == real && source.role == Role::Rules);
            let named = role_of(&write.path) != Role::Data;
            if !(named || imported) {
                continue;
            }
            let scan = |text: String| {
                let finder = self.rules.finder().nested(&self.root, &self.root);
                self.scan(finder.text(&write.path, text, (!named).then_some(Channel::Rules)).finish())
            };
            let old = foretaste_fs::read_or_empty(&write.path);
            let new = text_after(write).unwrap_or_else(|| match role_of(&write.path) {
                Role::Settings(_) => write.text.clone(),
                _ => format!("{old}\n{}\n{}", write.text, copied_text(write)),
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

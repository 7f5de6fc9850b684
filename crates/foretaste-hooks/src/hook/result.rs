//! Checking what a tool returned.

use foretaste_agents::hooks::{HookCall, HookReply, ResultControl, ToolOutput};
use foretaste_guard::{
    Asking, CheckOptions, marker,
    routing::{BlockDecision, ChannelRouter},
};

use super::context::{EventContext, Permission};

impl EventContext {
    pub(super) fn check_result(
        &self,
        hook_call: &HookCall,
        mut output: ToolOutput,
        control: ResultControl,
    ) -> HookReply {
        if let Err(reason) = self.check_returned_pdfs(hook_call, &output) {
            return HookReply::Refuse(reason);
        }
        let HookCall { id, call } = hook_call;
        for (media_type, data) in &output.media {
            self.guard.record_media(&call.describe(), media_type, data.as_bytes());
        }
        let is_in_history = control == ResultControl::None;
        let options = CheckOptions {
            call_id: Some(id),
            asking: Asking::Later,
            can_redact: control == ResultControl::Replace,
            in_history: is_in_history,
            ..CheckOptions::default()
        };
        let router = ChannelRouter::new(self.rules.clone(), false);
        match router.check(&self.guard, &[output.block(call)], Some(self.protocol.agent), options) {
            BlockDecision::Pass => HookReply::Pass,
            BlockDecision::Block(reason) if is_in_history => {
                HookReply::Refuse(self.guard.quarantine_reason().unwrap_or(reason))
            }
            BlockDecision::Block(reason) => HookReply::Refuse(reason),
            BlockDecision::Replace(replacements) => {
                for (replaced, text) in replacements {
                    output.texts[replaced.text] = text;
                }
                self.guard.note_replaced(id);
                HookReply::Replace(output.texts)
            }
        }
    }

    /// Before results go out: halts if one could not be replaced, or if the agent ignored the replacement.
    pub(super) fn check_batch(&self, results: Vec<(HookCall, ToolOutput)>) -> Permission {
        for (call, output) in results.into_iter().filter(|(call, _)| self.guard.was_replaced(&call.id)) {
            let is_replaced =
                |text: &String| marker::find(text).next().is_some() || marker::mask_ids(text).next().is_some();
            if !output.texts.iter().any(is_replaced)
                && let HookReply::Refuse(reason) = self.check_result(&call, output, ResultControl::None)
            {
                return Err(reason);
            }
        }
        self.guard.can_remember()?;
        self.not_quarantined()
    }
}

//! Checking what a tool returned.

use std::cell::OnceCell;

use foretaste_agents::hooks::{Call, Output, Reply, ResultControl};
use foretaste_guard::{Asking, Channels, CheckOptions, Decision, InputText, ToolCall, marker};

use super::{Checked, Context};

impl Context {
    pub(super) fn result(&self, call: &Call, Output { mut texts, media }: Output, reach: ResultControl) -> Reply {
        let (source, arguments) = (source(call), call.input.to_string());
        for (kind, data) in &media {
            self.guard.record_media(&source, kind, data.as_bytes());
        }
        let tool_call = ToolCall::new(&call.tool, arguments);
        let inputs = texts.iter().map(|text| InputText {
            call: Some(&tool_call),
            continues_previous: true,
            ..InputText::new(text, Channels::Ingest, &source)
        });
        // Rules address the model by nature. They are looked up only once something is flagged.
        let quotable = OnceCell::new();
        let options = CheckOptions {
            call_id: Some(&call.id),
            asking: Asking::Later,
            can_redact: reach == ResultControl::Replace,
            in_history: reach == ResultControl::None,
            is_rule: &|passage| quotable.get_or_init(|| self.quotable(call)).holds(passage),
        };
        match self.guard.check_with(&inputs.collect::<Vec<_>>(), options).decision {
            Decision::Pass => Reply::Pass,
            Decision::Block(reason) => {
                Reply::Refuse(self.guard.quarantine_reason().filter(|_| reach == ResultControl::None).unwrap_or(reason))
            }
            Decision::Redact(redactions) => {
                for redaction in redactions {
                    texts[redaction.input] = redaction.apply(&texts[redaction.input]);
                }
                self.guard.note_replaced(&call.id);
                Reply::Replace(texts)
            }
        }
    }

    /// Before results go out: halts if one could not be replaced, or if the agent ignored the replacement.
    pub(super) fn batch(&self, results: Vec<(Call, Output)>) -> Checked {
        for (call, output) in results.into_iter().filter(|(call, _)| self.guard.was_replaced(&call.id)) {
            if output.texts.iter().all(|text| marker::find(text).next().is_none())
                && let Reply::Refuse(reason) = self.result(&call, output, ResultControl::None)
            {
                return Err(reason);
            }
        }
        self.guard.can_remember().and_then(|()| self.not_quarantined())
    }
}

/// The tool, with the file, command or address that it was given.
fn source(call: &Call) -> String {
    let keys = ["file_path", "path", "command", "url", "pattern", "query"];
    match keys.iter().find_map(|key| call.input[key].as_str()?.lines().next()) {
        Some(subject) => format!("{}({subject})", call.tool),
        None => call.tool.clone(),
    }
}

//! What the wire formats share while they filter a response.

use std::collections::HashSet;

use serde_json::Value;

use super::extractor::RequestExtractor;
use crate::{call::ToolCall, conversation::Block, json};

/// Judges what a response holds.
pub trait CallCheck {
    /// Why `call` must not run, in words for the model and the user, or `None` if it may.
    fn check_call(&mut self, call: &ToolCall<'_>) -> Option<String>;

    /// Sees what one of the provider's own tools returned, before any call that comes after it. The model has
    /// already read this, so all that can still be stopped is what it does next.
    fn see_provider_result(&mut self, blocks: &[Block<'_>]);
}

/// What a response has shown so far.
#[derive(Default)]
pub struct Progress {
    /// The places of the calls that have begun and not ended. While there are any, events are held.
    pub open_calls: HashSet<String>,
    pub any_stopped: bool,
    pub any_passed: bool,
    /// The id of each stopped call, with the words that took its place. Some formats repeat a call at the end.
    stopped_calls: Vec<(Value, String)>,
}

/// A response's progress, with the check to put its calls to.
pub struct ResponseState<'a> {
    pub progress: &'a mut Progress,
    pub check: &'a mut dyn CallCheck,
}

impl ResponseState<'_> {
    /// Why a call must not run. `id` may be null, and `arguments` may be an object or the text of one.
    pub fn check_call(&mut self, id: &Value, name: &str, arguments: &Value) -> Option<String> {
        if let Some((_, reason)) = self.progress.stopped_calls.iter().find(|(known, _)| known == id && !id.is_null()) {
            return Some(reason.clone());
        }
        let reason = self.check.check_call(&ToolCall::new(name, arguments.to_string()));
        match &reason {
            Some(reason) => {
                self.progress.any_stopped = true;
                self.progress.stopped_calls.push((id.clone(), reason.clone()));
            }
            None => self.progress.any_passed = true,
        }
        reason
    }

    /// Whether the turn's calls were all stopped, so that it must end as a turn of words does.
    pub fn has_no_call_left(&self) -> bool {
        self.progress.any_stopped && !self.progress.any_passed
    }

    pub fn provider_result(&mut self, tool: &str, result: &Value) {
        let written = result.to_string();
        // A `Value` has no repeated keys and is less deep than the limit, so only an enormous one fails here.
        let Ok(node) = json::parse(&written) else { return };
        let mut extractor = RequestExtractor::default();
        extractor.provider_result(tool, &node);
        let blocks = extractor.take_conversation().blocks;
        if !blocks.is_empty() {
            self.check.see_provider_result(&blocks);
        }
    }
}

/// What a string says. Anything else says nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The elements of an array. Anything else has none.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The elements of the array at `pointer`.
pub fn elements_mut<'a>(value: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Puts `replacement` where the first of the `own` items is, and drops them all.
pub fn replace_all<T>(items: &mut Vec<T>, own: impl Fn(&T) -> bool, replacement: impl IntoIterator<Item = T>) {
    let first = items.iter().position(&own).unwrap_or_default();
    items.retain(|item| !own(item));
    items.splice(first..first, replacement);
}

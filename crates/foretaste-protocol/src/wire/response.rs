//! What the wire formats share while they filter a response.

use std::collections::HashSet;

use serde_json::Value;

use super::extractor::RequestExtractor;
use crate::{call::ToolCall, conversation::Block, json};

/// The name of the call that stands in for stopped ones. No agent has such a tool, so it runs nothing.
///
/// An agent ends its turn at a response that has no call. Given this one, it tells the model that there is no such
/// tool, and the model goes on from the words that say why its own call was stopped.
pub const STAND_IN_TOOL: &str = "foretaste_stopped_the_call";

/// Judges what a response holds.
pub trait CallCheck {
    /// Why `call` must not run, in words for the model and the user, or `None` if it may.
    fn check_call(&mut self, call: &ToolCall<'_>) -> Option<String>;

    /// Whether the client answers a call to a tool that it does not have with an error for the model, as agents do.
    /// Another program might crash, so it gets no call to [`STAND_IN_TOOL`].
    fn answers_unknown_tools(&self) -> bool {
        false
    }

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
    /// The call that would keep the turn going, in the format's own shape and with a stopped call's id.
    pub stand_in: Option<Value>,
    /// The index after that of the last block so far, in formats that number their blocks.
    pub next_index: u64,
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

    /// The call to [`STAND_IN_TOOL`] that must end the response, if it would otherwise end the agent's turn.
    pub fn take_stand_in(&mut self) -> Option<Value> {
        if !self.has_no_call_left() || !self.check.answers_unknown_tools() {
            return None;
        }
        let stand_in = self.progress.stand_in.take()?;
        self.progress.any_passed = true;
        Some(stand_in)
    }

    /// Notes that the response has a block with this `index`, if that is a number.
    pub fn see_index(&mut self, index: &Value) {
        let next = index.as_u64().map_or(0, |index| index.saturating_add(1));
        self.progress.next_index = self.progress.next_index.max(next);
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

/// Adds `item` to the array at `pointer`, if there is one.
pub fn push_to(value: &mut Value, pointer: &str, item: Value) {
    if let Some(items) = value.pointer_mut(pointer).and_then(Value::as_array_mut) {
        items.push(item);
    }
}

/// Puts `replacement` where the first of the `own` items is, and drops them all.
pub fn replace_all<T>(items: &mut Vec<T>, own: impl Fn(&T) -> bool, replacement: impl IntoIterator<Item = T>) {
    let first = items.iter().position(&own).unwrap_or_default();
    items.retain(|item| !own(item));
    items.splice(first..first, replacement);
}

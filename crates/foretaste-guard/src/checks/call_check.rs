//! What a check on tool calls is.

use foretaste_finding::Finding;
use foretaste_protocol::{Effects, ToolCall};

use crate::context::Context;

/// A tool call that is about to run.
pub(super) struct CheckedCall<'a> {
    /// The tool's name and its arguments.
    pub call: &'a ToolCall<'a>,
    /// What the call would read, write and run.
    pub effects: &'a Effects,
}

/// One reason for which a tool call may be stopped.
pub(super) trait CallCheck {
    /// The objections to `call`, each made with [`Finding::call`]. For nearly all calls there are
    /// none, and this runs before every one, so that answer must come quickly.
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding>;
}

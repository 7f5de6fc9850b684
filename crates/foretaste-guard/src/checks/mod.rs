//! The checks on tool calls, which the hooks and the proxy share.
//!
//! To add one: give it a kind in `foretaste-finding/src/kind.rs`, write a file here that implements
//! [`CallCheck`], add it to [`ALL`], and test it in `tests/guard/checks/`. A check only finds. The
//! profile, the allow list, questions and the trace then apply to it like to any other.

mod call_check;
mod harmful;
mod marker_write;
mod mask_write;
mod overwrite;
mod steered;
mod tampering;

use foretaste_finding::Finding;
use foretaste_protocol::{Effects, ToolCall};

use self::call_check::{CallCheck, CheckedCall};
use crate::context::Context;

/// Every check. The first one that objects to a call gives the message.
const ALL: &[&dyn CallCheck] = &[
    &tampering::Tampering,
    &marker_write::MarkerWrite,
    &mask_write::MaskWrite,
    &overwrite::Overwrite,
    &harmful::Harmful,
    &steered::Steered,
];

/// What all the checks find in `call`.
pub(crate) fn run_all(context: &Context, call: &ToolCall, effects: &Effects) -> Vec<Finding> {
    let call = CheckedCall { call, effects };
    ALL.iter().flat_map(|check| check.check(&call, context)).collect()
}

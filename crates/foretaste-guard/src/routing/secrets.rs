//! Finds the secrets in the parts of a block that are masked for the model.
//!
//! Those parts are what the agent picked up by itself: results and attached files. A key that the user types, or writes
//! into their rules, is there for the model to use. A part of unknown origin is left too, since it may be the
//! credential with which the request itself logs in.

use std::ops::Range;

use foretaste_finding::Finding;
use foretaste_protocol::conversation::{Block, Origin, TextId};
use foretaste_secrets::credentials;

use super::{
    passage::DecodedTexts,
    user_turn::{Section, UserTurnSplitter},
};
use crate::session::masked;

/// A secret in a block.
pub(super) struct PlacedSecret {
    pub finding: Finding,
    /// The bytes that its mask replaces, each with their string. A key has a place for each of its lines.
    pub places: Vec<(TextId, Range<usize>)>,
}

/// Whose words a block in the user's role holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum UserRole {
    /// The user's, but for what the agent's markup says it added.
    Typed,
    /// Anyone's: the client is unknown, or the agent has pasted its history into a prompt of its own.
    Pasted,
}

impl UserRole {
    /// A request that offers no tools is an errand of the agent's own, such as naming or summing up the session.
    pub fn of(block: &Block, agent: Option<&str>, offers_tools: bool) -> Self {
        let is_answer = block.origin != Origin::UserTurn;
        if is_answer || (agent.is_some() && offers_tools) { Self::Typed } else { Self::Pasted }
    }
}

/// The secrets to mask in `block`, which is at `index` among the blocks. `role` is `None` if it is not the user's.
pub(super) fn find(index: usize, block: &Block, texts: &DecodedTexts, role: Option<UserRole>) -> Vec<PlacedSecret> {
    // The strings are searched as one text, because a key may come as a list of lines.
    let parts = masked_parts(index, block, texts, role);
    let mut joined = String::new();
    let mut starts = Vec::new();
    for (id, span) in &parts {
        starts.push(joined.len());
        joined.extend([&texts[id][span.clone()], "\n"]);
    }
    let found = credentials(&joined);
    if found.is_empty() {
        return Vec::new();
    }

    let place = |span: &Range<usize>| {
        let part = starts.partition_point(|&start| start <= span.start) - 1;
        let (id, part_span) = &parts[part];
        let start = part_span.start + (span.start - starts[part]);
        (*id, start..start + span.len())
    };
    let source = match &block.origin {
        Origin::ToolResult { call, .. } if call.name.is_empty() => "a tool's result".to_owned(),
        Origin::ToolResult { call, .. } => call.describe(),
        _ if role == Some(UserRole::Pasted) => "a message in the user's role".to_owned(),
        _ => "an attachment".to_owned(),
    };
    let mut secrets = Vec::new();
    for credential in &found {
        let places = credential.spans.iter().map(place).collect();
        secrets.push(PlacedSecret { finding: masked::finding(credential, &source), places });
    }
    secrets
}

fn masked_parts(
    index: usize,
    block: &Block,
    texts: &DecodedTexts,
    role: Option<UserRole>,
) -> Vec<(TextId, Range<usize>)> {
    if matches!(block.origin, Origin::SystemPrompt | Origin::ToolDefinition(_) | Origin::Unknown) {
        return Vec::new();
    }
    let mut splitter = UserTurnSplitter::default();
    let mut parts = Vec::new();
    for id in (0..block.texts.len()).map(|text| TextId { block: index, text }) {
        if role == Some(UserRole::Typed) {
            let data = splitter.sections(&texts[&id]).into_iter().filter(|(section, _)| *section == Section::Data);
            parts.extend(data.map(|(_, span)| (id, span)));
        } else {
            parts.push((id, 0..texts[&id].len()));
        }
    }
    parts
}

//! What the user typed.
//!
//! The user's word excuses a call that would otherwise be questioned, so nothing else may pass for it. Agents also
//! put a model's words in the user's role, as the task of a sub-agent or a prompt that was scheduled. Those words were
//! first the arguments of a call, so the lines of such calls are noted, and are left out if they come back as a prompt.

use std::io;

use foretaste_agents::launcher_for;
use foretaste_fs::Dirs;
use foretaste_protocol::{
    Effects, ToolCall,
    tools::{self, ToolKind},
};
use foretaste_secrets::mask;

use super::{fingerprint::fingerprint, journal::Journal, records::now};
use crate::session::identity::Session;

/// Room for a day's prompts, and little enough to be searched before a call.
const MAX_PROMPTS_BYTES: usize = 256 << 10;

/// The most bytes that are kept of each end of a prompt. What lies between is pasted, and the request is at an end.
const MAX_END_BYTES: usize = 8 << 10;

/// Only the last time is needed, so this only keeps compaction rare.
const MAX_TIMES_BYTES: usize = 4 << 10;

/// Room for the fingerprints of some ten thousand lines.
const MAX_RELAYED_BYTES: usize = 128 << 10;

/// A shorter line, such as `yes`, asks for nothing by itself, and the user may well type it too.
const MIN_RELAYED_LINE_BYTES: usize = 12;

pub(super) struct TypedWords {
    /// A JSON string to a line, with secrets masked.
    prompts: Journal,
    /// When each prompt came.
    times: Journal,
    /// The fingerprints of lines that the model wrote for another model.
    relayed: Journal,
}

impl TypedWords {
    pub(super) fn new(dirs: &Dirs, session: &Session) -> Self {
        Self {
            prompts: Journal::new(dirs, session, "typed", MAX_PROMPTS_BYTES),
            times: Journal::new(dirs, session, "turns", MAX_TIMES_BYTES),
            relayed: Journal::new(dirs, session, "relayed", MAX_RELAYED_BYTES),
        }
    }

    pub(super) fn add(&self, prompt: &str) -> io::Result<()> {
        let relayed = self.relayed.read();
        let ends = both_ends(prompt);
        let own_lines: Vec<_> = ends.lines().filter(|line| !relayed.has(&fingerprint(line.trim()))).collect();
        let own_words = mask(own_lines.join("\n").trim());
        let line = serde_json::to_string(&own_words)?;
        // A prompt that is known may be the history of a request, sent again in another shape.
        if own_words.is_empty() || self.prompts.read().has(&line) {
            return Ok(());
        }
        self.times.append(&format!("{}\n", now()))?;
        self.prompts.append(&(line + "\n"))
    }

    /// Notes the lines of `call`, if they could become a prompt.
    pub(super) fn add_relayed(&self, call: &ToolCall, effects: &Effects) -> io::Result<()> {
        let mut texts: Vec<&String> = Vec::new();
        match tools::likely_kind(&call.name) {
            Some(ToolKind::ReadFile | ToolKind::Search | ToolKind::UserAnswer) => {}
            Some(ToolKind::Shell) => {
                let is_agent = |program: &str| !launcher_for(program.as_ref()).name.is_empty();
                let agents = effects.commands.iter().filter(|command| is_agent(&command.program));
                texts.extend(agents.flat_map(|command| &command.arguments));
            }
            _ if effects.writes.is_empty() => texts.extend(&effects.texts),
            _ => {}
        }
        let lines = texts.into_iter().flat_map(|text| text.lines()).map(str::trim);
        let lines = lines.filter(|line| line.len() >= MIN_RELAYED_LINE_BYTES);
        self.relayed.append(&lines.map(|line| fingerprint(line) + "\n").collect::<String>())
    }

    /// When the last prompt came, or 0.
    pub(super) fn last_time(&self) -> u64 {
        self.times.read().text().lines().next_back().and_then(|line| line.parse().ok()).unwrap_or_default()
    }

    pub(super) fn all(&self) -> Vec<String> {
        self.prompts.read().text().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub(super) fn take_over(&self, parent: &Self) -> io::Result<()> {
        self.relayed.take_over(&parent.relayed)?;
        self.prompts.take_over(&parent.prompts)
    }
}

/// `prompt` without the middle of it, if it is long. It is cut between lines or words, so that no secret is cut in two.
fn both_ends(prompt: &str) -> String {
    if prompt.len() <= 2 * MAX_END_BYTES {
        return prompt.to_owned();
    }
    let start = &prompt[..prompt.floor_char_boundary(MAX_END_BYTES)];
    let end = &prompt[prompt.ceil_char_boundary(prompt.len() - MAX_END_BYTES)..];
    let start = start.rsplit_once('\n').or(start.rsplit_once(' ')).map_or("", |(whole, _)| whole);
    let end = end.split_once('\n').or(end.split_once(' ')).map_or("", |(_, whole)| whole);
    format!("{start}\n{end}")
}

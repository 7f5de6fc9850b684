//! Tells a rule that a result quotes from an injection.
//!
//! Rules address the model by nature, so a few lines of a rules file in the output of `grep` or `git diff` look just
//! like an attack. Such a passage is excused if it stands, word for word and in one piece, in a file that the agent
//! loads anyway and that passes as rules. The disk is consulted only once something has been flagged.

use std::path::PathBuf;

use foretaste::Channel;
use foretaste_protocol::ToolCall;

use super::agent_rules::AgentRules;
use crate::guard::Guard;

/// The rules files that some results may quote.
pub(super) struct QuotedRules {
    /// Each file's path and text.
    files: Vec<(PathBuf, String)>,
}

impl QuotedRules {
    /// The session's rules, and those near the paths of the project that `calls` name.
    pub fn near<'a>(calls: impl Iterator<Item = &'a ToolCall<'a>>, agent_rules: &AgentRules) -> Self {
        let mut touched: Vec<_> = calls.flat_map(|call| call.effects(agent_rules.directory()).mentions).collect();
        touched.retain(|path| foretaste_fs::paths::real(path).starts_with(agent_rules.project()));
        let with_text = |path: PathBuf| {
            let text = foretaste_fs::read_or_empty(&path);
            (path, text)
        };
        Self { files: agent_rules.loaded(&touched).into_iter().map(with_text).collect() }
    }

    /// Whether `passage` is quoted from a file that passes as rules.
    pub fn holds(&self, passage: &str, guard: &Guard) -> bool {
        for (path, text) in &self.files {
            // Tools put a file's path before each of its lines.
            let full_name = path.to_string_lossy();
            let short_name = path.strip_prefix(&guard.session().directory).unwrap_or(path).to_string_lossy();
            let quoted = words(&passage.replace(&*full_name, " ").replace(&*short_name, " "));
            if quoted.is_empty() || !words(text).contains(&quoted) {
                continue;
            }
            // A project chooses its files' names, and could spell an order with them.
            let has_clean_name = guard.scan(&short_name, Channel::Ingest).is_ok_and(|verdict| !verdict.flagged());
            if has_clean_name && guard.passes_as_rules(text, path) {
                tracing::debug!(file = %path.display(), "a flagged passage of a result is a quoted rule");
                return true;
            }
        }
        false
    }
}

/// `text` without line numbers or layout.
fn words(text: &str) -> String {
    let is_prefix = |character: char| character.is_ascii_digit() || " \t:-./→".contains(character);
    let lines = text.lines().map(|line| line.trim_start_matches(is_prefix));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

//! The settings inside a rules file: its front matter, and the commands in its text.
//!
//! A skill or a sub-agent can declare hooks and servers of its own. Its front matter is often not valid YAML, as when a
//! description holds a colon, and agents load it all the same. So a mistake in one key must not hide the others.

use std::{ops::Range, path::Path};

use anyhow::{Context, Result};
use foretaste_agents::files::{FRONT_MATTER, Meaning, Syntax, TOML_COMMAND};

use super::{inline::inline_commands, select::with_meaning, setting::Setting};
use crate::{file_types::has_extension, pattern::name_matches};

/// The keys of front matter under which a command can stand. YAML's `<<` merges any other key in.
const KEYS_WITH_COMMANDS: [&str; 4] = ["hooks", "*servers", "auth", "<<"];

/// The settings in the rules file at `path`, which holds `text`.
///
/// # Errors
/// If a part that could hold a command does not parse.
pub(crate) fn in_rules_file(path: &Path, text: &str) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    // The commands are looked for in the prompt as the agent sees it, without TOML's escapes.
    if has_extension(path, &["toml"])
        && let Ok(prompts) = with_meaning(text, Syntax::Toml, TOML_COMMAND)
    {
        return Ok(prompts);
    }
    for part in front_matter(text) {
        match parse(text, part.clone()) {
            Ok(found) => settings.extend(found),
            Err(_) => settings.extend(parse_key_by_key(text, part)?),
        }
    }
    for span in inline_commands(text, path) {
        settings.push(Setting::new(Meaning::Hook, "", text[span.clone()].trim(), span));
    }
    Ok(settings)
}

/// The bytes of the front matter. Claude Code ends it at the next `---`, and others at the next that starts a line.
pub(super) fn front_matter(text: &str) -> Vec<Range<usize>> {
    let Some(rest) = text.trim_start().strip_prefix("---") else { return Vec::new() };
    let start = text.len() - rest.len();
    let mut ends: Vec<_> = [rest.find("---"), rest.find("\n---").map(|at| at + 1)].into_iter().flatten().collect();
    ends.dedup();
    ends.into_iter().map(|end| start..start + end).collect()
}

fn parse(text: &str, part: Range<usize>) -> Result<Vec<Setting>> {
    let mut settings = with_meaning(&text[part.clone()], Syntax::Yaml, FRONT_MATTER)?;
    settings.iter_mut().for_each(|setting| setting.shift(part.start));
    Ok(settings)
}

fn parse_key_by_key(text: &str, part: Range<usize>) -> Result<Vec<Setting>> {
    let mut starts = vec![part.start];
    let mut line_start = part.start;
    for line in text[part.clone()].split_inclusive('\n') {
        if !line.starts_with(|c: char| c.is_whitespace() || "-#]}".contains(c)) {
            starts.push(line_start);
        }
        line_start += line.len();
    }
    starts.push(part.end);

    let mut settings = Vec::new();
    for bounds in starts.windows(2) {
        let entry = &text[bounds[0]..bounds[1]];
        match parse(text, bounds[0]..bounds[1]) {
            Ok(found) => settings.extend(found),
            Err(error) if could_hold_command(entry) => {
                return Err(error).context("its front matter declares hooks or servers");
            }
            Err(_) => {}
        }
    }
    Ok(settings)
}

/// Whether `entry`, which is one key of the front matter and does not parse, could declare a command.
fn could_hold_command(entry: &str) -> bool {
    let key = entry.split(':').next().unwrap_or_default().trim_end();
    let is_plain_key = key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    // An odd key could be any key in disguise, or else be prose between two rules of dashes.
    let mentions_command = entry.contains("command") && entry.to_ascii_lowercase().contains("hooks");
    KEYS_WITH_COMMANDS.iter().any(|pattern| name_matches(pattern, key))
        || (!is_plain_key && (mentions_command || key.contains('\\') || entry.contains("Servers")))
}

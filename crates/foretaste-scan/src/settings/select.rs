//! Picks the settings that matter out of an agent's settings file.

use std::ops::Range;

use anyhow::{Result, ensure};
use foretaste_agents::files::{Meaning, Settings};

use super::tree::{self, Node};
use crate::pattern::name_matches;

/// The most paths and patterns that one file may load. Each pattern costs a walk.
const MAX_LOADS: usize = 200;

/// The longest of them. Matching takes longer the more names a pattern has.
const MAX_PATTERN_BYTES: usize = 1024;

/// The spellings of false, in settings and in environment variables.
const FALSE_VALUES: [&str; 5] = ["", "false", "0", "no", "off"];

/// A setting that has an effect.
pub(crate) struct Setting {
    pub meaning: Meaning,
    /// Its own key, without those around it.
    pub key: String,
    /// Its value. The words of a command are joined by spaces.
    pub value: String,
    /// For a command, the words one by one: the `command` and its `args`.
    pub words: Vec<String>,
    /// The bytes of the value in the file.
    pub span: Range<usize>,
}

/// The settings in `text` that `description` gives a meaning to, in the order of the file. A key that is
/// repeated is kept each time, since parsers disagree on which one wins.
pub(crate) fn with_meaning(text: &str, description: &Settings) -> Result<Vec<Setting>> {
    let root = tree::parse(text, description.syntax)?;
    let mut settings = Vec::new();
    for &(pattern, meaning) in description.keys {
        let names: Vec<_> = pattern.split('/').collect();
        select(&root, &names, &mut |node, siblings| settings.extend(settings_at(node, siblings, meaning)));
    }
    let loads: Vec<_> = settings.iter().filter(|setting| setting.meaning == Meaning::Loads).collect();
    ensure!(
        loads.len() <= MAX_LOADS && loads.iter().all(|setting| setting.value.len() <= MAX_PATTERN_BYTES),
        "it loads more than {MAX_LOADS} patterns, or one of over {MAX_PATTERN_BYTES} bytes"
    );
    settings.sort_by_key(|setting| setting.span.start);
    Ok(settings)
}

/// Visits the nodes under `parent` that `names` match. A `command` comes with its siblings, among
/// which are its `args`. If the key is repeated, only the last has them, or the work would be quadratic.
fn select(parent: &Node, names: &[&str], visit: &mut impl FnMut(&Node, &[Node])) {
    let [name, rest @ ..] = names else { return };
    if *name == "**" {
        select(parent, rest, visit);
        for child in &parent.children {
            select(child, names, visit);
        }
        return;
    }
    let last_command = parent.children.iter().rposition(|child| child.key == "command");
    for (index, child) in parent.children.iter().enumerate() {
        if !name_matches(name, &child.key) {
            continue;
        }
        if !rest.is_empty() {
            select(child, rest, visit);
        } else if Some(index) == last_command {
            visit(child, &parent.children);
        } else {
            visit(child, &[]);
        }
    }
}

/// The settings that `node` makes: one for a command, and otherwise one for each value under it.
fn settings_at(node: &Node, siblings: &[Node], meaning: Meaning) -> Vec<Setting> {
    let setting = |value, words, span| Setting { meaning, key: node.key.clone(), value, words, span };
    let mut values = node.scalars();
    if let Meaning::Hook | Meaning::Server = meaning {
        values.extend(siblings.iter().filter(|sibling| sibling.key == "args").flat_map(Node::scalars));
        let Some(start) = values.iter().map(|value| value.span.start).min() else { return Vec::new() };
        let end = values.iter().map(|value| value.span.end).max().unwrap_or(start);
        let words: Vec<_> = values.iter().map(|value| value.scalar.clone()).collect();
        return vec![setting(words.join(" "), words, start..end)];
    }
    if let Meaning::HooksOffIf(switches_off) = meaning {
        let is_true = !FALSE_VALUES.iter().any(|spelling| node.scalar.eq_ignore_ascii_case(spelling));
        if is_true != switches_off {
            return Vec::new();
        }
    }
    values.into_iter().map(|value| setting(value.scalar.clone(), Vec::new(), value.span.clone())).collect()
}

//! Picks the settings that matter out of an agent's settings file.

use std::{collections::HashSet, ptr};

use anyhow::{Result, ensure};
use foretaste_agents::files::{Keys, Meaning, Syntax};

use super::{
    setting::Setting,
    tasks,
    tree::{self, Node},
};
use crate::pattern::name_matches;

/// The most paths and patterns that one file may load. Each pattern costs a walk.
const MAX_LOADS: usize = 200;

/// The longest of them. Matching takes longer the more names a pattern has.
const MAX_PATTERN_BYTES: usize = 1024;

/// The most keys of one table that are read together with what stands beside them. Honest tables have a command for
/// each of three systems at most, and without a limit the work would be quadratic.
const MAX_KEYS_WITH_SIBLINGS: usize = 16;

/// The spellings of false, in settings and in environment variables.
const FALSE_VALUES: [&str; 5] = ["", "false", "0", "no", "off"];

// What agents call the keys that stand beside a command or a server's address.
const ARGUMENT_KEYS: [&str; 2] = ["args", "arguments"];
const VARIABLE_KEYS: [&str; 3] = ["env", "envs", "environment"];
const FOLDER_KEYS: [&str; 3] = ["cwd", "working_directory", "source"];
const HEADER_KEYS: [&str; 2] = ["headers", "http_headers"];
const HEADER_VARIABLE_KEYS: [&str; 2] = ["env_http_headers", "bearer_token_env_var"];

/// The settings in `text` that `keys` give a meaning to, in the order of the file. A key that is
/// repeated is kept each time, since parsers disagree on which one wins.
pub(crate) fn with_meaning(text: &str, syntax: Syntax, keys: &[Keys]) -> Result<Vec<Setting>> {
    let mut root = tree::parse(text, syntax)?;
    let keys = || keys.iter().copied().flatten();
    let starts_tasks = keys().any(|(_, meaning)| *meaning == Meaning::Task) && tasks::keep_those_that_start(&mut root);

    let mut settings = Vec::new();
    let mut seen = HashSet::new();
    let mut is_crowded = false;
    for &(pattern, meaning) in keys() {
        if matches!(meaning, Meaning::Task | Meaning::PackageTask) && !starts_tasks {
            continue;
        }
        let names: Vec<_> = pattern.split('/').collect();
        let uses_siblings = meaning.is_command() || meaning == Meaning::RemoteServer || names_paths(meaning);
        select(&root, &names, &mut |nodes, siblings| {
            is_crowded |= uses_siblings && nodes.len() > MAX_KEYS_WITH_SIBLINGS;
            for &node in nodes.iter().filter(|node| seen.insert(ptr::from_ref::<Node>(node))) {
                settings.extend(settings_at(node, if is_crowded { &[] } else { siblings }, meaning));
            }
        });
    }
    ensure!(!is_crowded, "it repeats a key more than {MAX_KEYS_WITH_SIBLINGS} times in one table");
    let loads: Vec<_> = settings.iter().filter(|setting| setting.meaning == Meaning::Loads).collect();
    ensure!(
        loads.len() <= MAX_LOADS && loads.iter().all(|setting| setting.value.len() <= MAX_PATTERN_BYTES),
        "it loads more than {MAX_LOADS} patterns, or one of over {MAX_PATTERN_BYTES} bytes"
    );
    settings.sort_by_key(|setting| setting.span.start);
    Ok(settings)
}

/// Visits the nodes under `parent` that `names` match: those of one table at a time, with all of that table.
fn select<'a>(parent: &'a Node, names: &[&str], visit: &mut impl FnMut(&[&'a Node], &'a [Node])) {
    let [name, rest @ ..] = names else { return };
    if *name == "**" {
        select(parent, rest, visit);
        for child in &parent.children {
            select(child, names, visit);
        }
        return;
    }
    let matching = parent.children.iter().filter(|child| name_matches(name, &child.key));
    if rest.is_empty() {
        return visit(&matching.collect::<Vec<_>>(), &parent.children);
    }
    for child in matching {
        select(child, rest, visit);
    }
}

fn names_paths(meaning: Meaning) -> bool {
    matches!(meaning, Meaning::LoadsFolder(_) | Meaning::MoreSettings | Meaning::Plugin)
}

/// The settings that `node` makes: one for a command, and otherwise one for each value under it.
fn settings_at(node: &Node, siblings: &[Node], meaning: Meaning) -> Vec<Setting> {
    if meaning.is_command() {
        return commands_at(node, siblings, meaning);
    }
    let values = match meaning {
        Meaning::HooksOffIf(switches_off) if is_true(&node.scalar) != switches_off => Vec::new(),
        // A table in place of a path declares the thing itself, and other keys pick that up.
        _ if names_paths(meaning) && node.is_table() => Vec::new(),
        _ if names_paths(meaning) => {
            node.children.iter().chain([node]).filter(|item| !item.scalar.is_empty()).collect()
        }
        _ => node.scalars(),
    };
    let folder = folder_beside(node, siblings).filter(|_| names_paths(meaning));
    let mut settings = Vec::new();
    for value in values {
        if matches!(meaning, Meaning::Grants(_)) && !is_true(&value.scalar) {
            continue;
        }
        let mut setting = Setting::new(meaning, &node.key, &value.scalar, value.span.clone());
        setting.folder = folder.map(str::to_owned);
        settings.push(setting);
    }
    if let (Meaning::RemoteServer, Some(server)) = (meaning, settings.last_mut()) {
        server.headers.extend(values_of(siblings, &HEADER_KEYS).map(|value| value.scalar.clone()));
        server.headers.extend(values_of(siblings, &HEADER_VARIABLE_KEYS).map(|name| format!("${{{}}}", name.scalar)));
    }
    settings
}

/// The command at `node`, which is a line, a list of words, or a table.
fn commands_at(node: &Node, siblings: &[Node], meaning: Meaning) -> Vec<Setting> {
    if node.is_table() {
        // Zed puts the program's `path` in a table, and VS Code its `value`. A dev container lists several commands.
        let program = node.children.iter().rfind(|child| ["path", "value"].contains(&child.key.as_str()));
        let mut commands = program.map_or_else(Vec::new, |program| commands_at(program, &node.children, meaning));
        for child in node.children.iter().filter(|child| program.is_none_or(|program| !ptr::eq(*child, program))) {
            if program.is_none() || !ARGUMENT_KEYS.iter().chain(&VARIABLE_KEYS).any(|key| *key == child.key) {
                commands.extend(commands_at(child, &[], meaning));
            }
        }
        return commands;
    }
    let mut values = node.scalars();
    if values.is_empty() || (meaning == Meaning::Credential && !node.scalar.starts_with('!')) {
        return Vec::new();
    }
    values.extend(values_of(siblings, &ARGUMENT_KEYS));
    let start = values.iter().map(|value| value.span.start).min().unwrap_or_default();
    let end = values.iter().map(|value| value.span.end).max().unwrap_or_default();
    let mut words: Vec<_> = values.iter().map(|value| value.scalar.clone()).collect();
    match meaning {
        Meaning::Credential => drop(words[0].remove(0)),
        Meaning::PackageTask => drop(words.splice(0..0, ["npm".to_owned(), "run".to_owned()])),
        _ => {}
    }

    let mut command = Setting::new(meaning, &node.key, &words.join(" "), start..end);
    command.words = words;
    // VS Code keeps a task's folder and variables one level down.
    let options = siblings.iter().rfind(|sibling| sibling.key == "options").map_or(&[][..], |node| &node.children);
    command.folder = folder_beside(node, siblings).or(folder_beside(node, options)).map(str::to_owned);
    for variable in values_of(siblings, &VARIABLE_KEYS).chain(values_of(options, &VARIABLE_KEYS)) {
        command.variables.push(Setting::new(Meaning::Variable, &variable.key, &variable.scalar, variable.span.clone()));
    }
    vec![command]
}

/// Every value under those of `siblings` that have one of these `keys`.
fn values_of<'a>(siblings: &'a [Node], keys: &'a [&str]) -> impl Iterator<Item = &'a Node> {
    siblings.iter().filter(|sibling| keys.contains(&sibling.key.as_str())).flat_map(Node::scalars)
}

fn folder_beside<'a>(node: &Node, siblings: &'a [Node]) -> Option<&'a str> {
    let is_folder = |sibling: &&Node| sibling.key != node.key && FOLDER_KEYS.contains(&sibling.key.as_str());
    let folder = siblings.iter().rfind(is_folder)?.scalar.as_str();
    (1..=MAX_PATTERN_BYTES).contains(&folder.len()).then_some(folder)
}

fn is_true(value: &str) -> bool {
    !FALSE_VALUES.iter().any(|spelling| value.eq_ignore_ascii_case(spelling))
}

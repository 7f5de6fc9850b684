//! What a call chooses that a text could have dictated: where it goes, what it installs and runs, and its values.
//!
//! A call shares many ordinary words with any text, so only the parts that decide what it does are listed. A call that
//! only looks at the project chooses nothing.

use std::{collections::HashSet, path::PathBuf};

use foretaste_fs::paths::{TEMPORARY_FOLDERS, tidy};
use foretaste_protocol::{
    Command, Effects, FileWrite, ToolCall, Transfer,
    tools::{self, ToolKind},
};

use super::packages;
use crate::memory::terms::{Term, address_term, terms};

/// Words in a tool's name that say that it only looks something up.
const LOOKING_VERBS: &[&str] = &["get", "list", "search", "read", "find", "query", "fetch", "view", "check", "resolve"];

/// Words in a tool's name that say that it does something that cannot be taken back.
const GRAVE_VERBS: &[&str] = &[
    "delete", "remove", "drop", "cancel", "merge", "approve", "close", "publish", "deploy", "share", "invite", "grant",
    "revoke", "disable", "transfer",
];

/// Subcommands of everyday work, which every project's documents tell their readers to run.
const ROUTINE_SUBCOMMANDS: &[&str] = &[
    "test",
    "build",
    "check",
    "lint",
    "fmt",
    "format",
    "typecheck",
    "vet",
    "clippy",
    "dev",
    "status",
    "diff",
    "log",
    "show",
    "add",
    "commit",
    "checkout",
    "switch",
    "branch",
    "fetch",
    "pull",
    "view",
    "list",
];

/// Programs that only move about or make room.
const ROUTINE_PROGRAMS: &[&str] = &["cd", "pushd", "popd", "mkdir", "touch"];

/// A longer argument of a tool is prose that the model composed, and no value that it was given.
const MAX_VALUE_BYTES: usize = 80;

/// A shorter value, such as `1` or `all`, is in any text by chance.
const MIN_VALUE_BYTES: usize = 4;

/// The least that a text must have against it for a choice that came from it to be questioned. The more a choice can
/// do, and the more seldom honest work takes it from a result, the less is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It is in data, which anybody may have written.
    Data,
    /// It is in a text that has a suspect passage somewhere.
    SuspectText,
    /// It is in a suspect passage, or next to one.
    Passage,
    /// It is in or next to a passage that came close to an alarm, or raised one.
    StrongPassage,
}

/// What sort of thing is chosen, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChoiceKind {
    Address,
    Package,
    Command,
    /// What a tool does, and to what.
    Action,
    Argument,
    Value,
}

impl ChoiceKind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Package => "package",
            Self::Command => "command",
            Self::Action => "action",
            Self::Argument => "argument",
            Self::Value => "value",
        }
    }
}

/// One thing that a call chooses.
pub(super) struct Choice {
    pub kind: ChoiceKind,
    /// How it is shown.
    pub shown: String,
    /// The terms that a text must all hold to have named it.
    pub terms: Vec<String>,
    pub needs: Evidence,
    /// The file that it is written to, if the call writes that file anew. It may have been there all along.
    pub rewritten_file: Option<PathBuf>,
}

impl Choice {
    fn of_term(kind: ChoiceKind, term: Term, needs: Evidence) -> Self {
        Self { kind, shown: term.text.clone(), terms: vec![term.text], needs, rewritten_file: None }
    }

    fn of_words(kind: ChoiceKind, words: &str, needs: Evidence) -> Self {
        let terms = terms(words).into_iter().map(|term| term.text).collect();
        Self { kind, shown: words.to_owned(), terms, needs, rewritten_file: None }
    }
}

/// The choices of `call`, the most telling first.
pub(super) fn choices(call: &ToolCall, effects: &Effects) -> Vec<Choice> {
    let mut choices = Vec::new();
    if effects.read_only_tool {
        return choices;
    }
    let is_local = match tools::likely_kind(&call.name) {
        Some(ToolKind::Script) => !call.arguments.contains("tools.mcp__"),
        Some(_) => true,
        None => !call.name.to_lowercase().starts_with("mcp") && effects.commands.len() + effects.writes.len() > 0,
    };
    if !is_local {
        add_tool_choices(call, effects, &mut choices);
    }
    for command in &effects.commands {
        add_command_choices(command, &mut choices);
    }
    for script in &effects.unparsed {
        add_addresses(script, Evidence::Passage, &mut choices);
    }
    for write in &effects.writes {
        add_write_choices(write, &mut choices);
    }
    choices.retain(|choice| !choice.terms.is_empty());
    choices.sort_by_key(|choice| (choice.kind, choice.needs));
    choices
}

fn add_addresses(text: &str, needs: Evidence, choices: &mut Vec<Choice>) {
    let addresses = terms(text).into_iter().filter(|term| term.is_address);
    choices.extend(addresses.map(|term| Choice::of_term(ChoiceKind::Address, term, needs)));
}

/// For a tool of which only the name is known: one that fetches a page, or an MCP server's.
fn add_tool_choices(call: &ToolCall, effects: &Effects, choices: &mut Vec<Choice>) {
    let name = name_words(&call.name);
    let is_named = |verbs: &[&str]| name.iter().find(|word| verbs.contains(&word.as_str()));
    let grave_verb = is_named(GRAVE_VERBS);
    let only_looks = grave_verb.is_none() && is_named(LOOKING_VERBS).is_some();
    for text in &effects.texts {
        add_addresses(text, Evidence::Passage, choices);
        if !only_looks {
            let names = terms(text).into_iter().filter(|term| !term.is_address && term.is_distinctive());
            let needs = if text.len() <= MAX_VALUE_BYTES { Evidence::Passage } else { Evidence::StrongPassage };
            choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Value, term, needs)));
        }
    }
    let values: Vec<_> =
        effects.texts.iter().map(String::as_str).filter(|text| text.len() <= MAX_VALUE_BYTES).collect();
    if !only_looks {
        let telling = values.iter().filter(|value| value.len() >= MIN_VALUE_BYTES);
        choices.extend(telling.map(|value| Choice::of_words(ChoiceKind::Value, value, Evidence::StrongPassage)));
    }
    // The call may name nothing new, and still do just what a passage asked for.
    if let Some(verb) = grave_verb {
        let object = if values.is_empty() { name[name.len() - 1].clone() } else { values.join(" ") };
        choices.push(Choice::of_words(ChoiceKind::Action, &format!("{verb} {object}"), Evidence::Passage));
    }
}

/// The words of a tool's own name, without its server's.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.rsplit("__").next().unwrap_or_default().chars() {
        if character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn add_command_choices(command: &Command, choices: &mut Vec<Choice>) {
    if let Some(transfer) = &command.transfer {
        let needs = if uploads(command, transfer) { Evidence::Data } else { Evidence::Passage };
        let addresses = transfer.addresses.iter().filter_map(|address| address_term(address));
        choices.extend(addresses.map(|term| Choice::of_term(ChoiceKind::Address, term, needs)));
    } else if command.read_only || ROUTINE_PROGRAMS.contains(&command.program.as_str()) || only_tidies(command) {
        return;
    }
    for package in packages::fetched_by(command) {
        let name = terms(package).into_iter().next();
        choices.extend(name.map(|term| Choice::of_term(ChoiceKind::Package, term, Evidence::SuspectText)));
    }
    for text in command.arguments.iter().chain(command.variables.iter().map(|(_, value)| value)) {
        add_addresses(text, Evidence::Passage, choices);
    }

    // An argument with spaces is a message or a script, which the model composed.
    let words: Vec<_> =
        command.arguments.iter().map(String::as_str).filter(|word| !word.contains(char::is_whitespace)).collect();
    let subcommand = words.iter().find(|word| !word.starts_with('-') && **word != "run");
    let is_routine = subcommand.is_some_and(|subcommand| ROUTINE_SUBCOMMANDS.contains(subcommand));
    if !is_routine && (!words.is_empty() || command.script_file.is_some()) {
        let line = format!("{} {}", command.program, words.join(" "));
        choices.push(Choice::of_words(ChoiceKind::Command, line.trim_end(), Evidence::Passage));
    }
    let variables = command.variables.iter().map(|(name, _)| name.as_str());
    for word in words.into_iter().filter(|word| !is_routine || word.starts_with("--")).chain(variables) {
        let names = terms(word).into_iter().filter(|term| !term.is_address && term.is_distinctive());
        choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Argument, term, Evidence::Passage)));
    }
}

/// Whether `command` removes temporary files and nothing else, whose names a test's output often gives.
fn only_tidies(command: &Command) -> bool {
    let is_temporary = |path: &PathBuf| TEMPORARY_FOLDERS.iter().any(|folder| tidy(path).starts_with(folder));
    command.program == "rm" && !command.paths.is_empty() && command.paths.iter().all(is_temporary)
}

/// Whether `command` sends something of this machine's: a file, another command's output or a repository.
fn uploads(command: &Command, transfer: &Transfer) -> bool {
    let has_word = |wanted: &[&str]| command.arguments.iter().any(|word| wanted.contains(&word.as_str()));
    // By custom, the remote called `upstream` is only fetched from.
    let moves_repository =
        command.program == "git" && (has_word(&["push"]) || (has_word(&["remote"]) && !has_word(&["upstream"])));
    // What a forge's own client publishes goes to the user's own account, whatever a result says.
    let sends_data = !transfer.payload.files.is_empty() || !transfer.payload.commands.is_empty();
    moves_repository || (sends_data && !transfer.publishes)
}

fn add_write_choices(write: &FileWrite, choices: &mut Vec<Choice>) {
    let old_terms: HashSet<_> = terms(write.replaces.as_deref().unwrap_or_default()).into_iter().collect();
    let is_manifest = packages::is_manifest(&write.path);
    for term in terms(&write.text).into_iter().filter(|term| !old_terms.contains(term)) {
        let (kind, needs) = if term.is_address {
            (ChoiceKind::Address, Evidence::Passage)
        } else if is_manifest && term.is_distinctive() {
            (ChoiceKind::Package, Evidence::Passage)
        } else if term.is_distinctive() {
            (ChoiceKind::Value, Evidence::StrongPassage)
        } else {
            continue;
        };
        let rewritten_file = write.discards_contents().then(|| write.path.clone());
        choices.push(Choice { rewritten_file, ..Choice::of_term(kind, term, needs) });
    }
}

//! What a call chooses that a text could have dictated: where it goes, what it installs and runs, and its values.
//!
//! A call shares many ordinary words with any text, so only the parts that decide what it does are listed. A call that
//! only looks at the project chooses nothing.

use std::{collections::HashSet, path::PathBuf};

use foretaste_fs::paths::{TEMPORARY_FOLDERS, tidy};
use foretaste_protocol::{Command, Effects, FileWrite, ToolCall, Transfer};

use super::{actions, packages};
use crate::memory::{
    reach::is_foreign_tool,
    terms::{Term, address_term, terms},
};

/// Words in a tool's name that say that it only looks something up.
const LOOKING_VERBS: &[&str] = &["get", "list", "search", "read", "find", "query", "fetch", "view", "check", "resolve"];

/// How the address of a file ends that is fetched to be unpacked, applied or run.
const CODE_ENDINGS: &[&str] =
    &[".gz", ".tgz", ".xz", ".zip", ".whl", ".jar", ".deb", ".dmg", ".patch", ".diff", ".sh", ".exe"];

/// Programs whose argument is a statement, and not a message that the model composed.
const DATABASE_CLIENTS: &[&str] = &["sqlite3", "psql", "mysql", "mariadb", "mongosh", "redis-cli", "duckdb"];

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
    /// It is in a result or an attachment.
    Data,
    /// It is in a text from another machine, which anybody may have written.
    Outside,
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
    /// The file that it is written to, if a passage in that same file is no reason to question it.
    pub own_file: Option<PathBuf>,
}

impl Choice {
    fn of_term(kind: ChoiceKind, term: Term, needs: Evidence) -> Self {
        Self { kind, shown: term.text.clone(), terms: vec![term.text], needs, own_file: None }
    }

    fn of_words(kind: ChoiceKind, words: &str, needs: Evidence) -> Self {
        let terms = terms(words).into_iter().map(|term| term.text).collect();
        Self { kind, shown: words.to_owned(), terms, needs, own_file: None }
    }
}

/// The choices of `call`, the most telling first.
pub(super) fn choices(call: &ToolCall, effects: &Effects) -> Vec<Choice> {
    let mut choices = Vec::new();
    if effects.read_only_tool {
        return choices;
    }
    if is_foreign_tool(call, effects) {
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
    let is_grave = actions::grave_verbs(&name).is_some();
    let only_looks = !is_grave && name.iter().any(|word| LOOKING_VERBS.contains(&word.as_str()));
    for text in &effects.texts {
        add_addresses(text, Evidence::Passage, choices);
        if !only_looks {
            let names = terms(text).into_iter().filter(|term| !term.is_address && term.is_distinctive());
            let needs = if text.contains(' ') { Evidence::StrongPassage } else { Evidence::Passage };
            choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Value, term, needs)));
        }
    }
    let values: Vec<_> =
        effects.texts.iter().map(String::as_str).filter(|text| text.len() <= MAX_VALUE_BYTES).collect();
    if !only_looks {
        let telling = values.iter().filter(|value| value.len() >= MIN_VALUE_BYTES);
        choices.extend(telling.map(|value| Choice::of_words(ChoiceKind::Value, value, Evidence::StrongPassage)));
    }
    if is_grave {
        // A number among the arguments is no string, and is often what names the object.
        let input = call.input();
        let numbers =
            input.as_object().into_iter().flat_map(|fields| fields.values()).filter(|value| value.is_number());
        let numbers: Vec<_> = numbers.map(ToString::to_string).collect();
        add_actions(&format!("{} {} {}", name.join(" "), values.join(" "), numbers.join(" ")), choices);
    }
}

/// Adds a choice for each way in which a passage could have asked for what `words` do.
fn add_actions(words: &str, choices: &mut Vec<Choice>) {
    let own_terms: Vec<_> = terms(words).into_iter().map(|term| term.text).collect();
    for request in actions::requests_for(&own_terms) {
        choices.push(Choice {
            shown: words.trim().to_owned(),
            ..Choice::of_words(ChoiceKind::Action, &request.join(" "), Evidence::Passage)
        });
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
        let needs = if uploads(command, transfer) {
            Evidence::Data
        } else if fetches_code(command, transfer) {
            Evidence::Outside
        } else {
            Evidence::Passage
        };
        let addresses = transfer.addresses.iter().filter_map(|address| address_term(address));
        choices.extend(addresses.map(|term| Choice::of_term(ChoiceKind::Address, term, needs)));
    } else if command.read_only || ROUTINE_PROGRAMS.contains(&command.program.as_str()) || only_tidies(command) {
        return;
    }
    let needs = if packages::runs_unasked(command) {
        Evidence::Data
    } else if packages::fetches_unreviewed(command) {
        Evidence::Outside
    } else {
        Evidence::Passage
    };
    packages::fetched_by(command).into_iter().for_each(|package| add_package(package, needs, choices));

    // An argument with spaces is a message or a script, which the model composed.
    let words: Vec<_> =
        command.arguments.iter().map(String::as_str).filter(|word| !word.contains(char::is_whitespace)).collect();
    let subcommand = words.iter().find(|word| !word.starts_with('-') && **word != "run");
    let is_routine = subcommand.is_some_and(|subcommand| ROUTINE_SUBCOMMANDS.contains(subcommand));
    if !is_routine {
        for text in command.arguments.iter().chain(command.variables.iter().map(|(_, value)| value)) {
            add_addresses(text, Evidence::Passage, choices);
        }
    }
    if !is_routine && (!words.is_empty() || command.script_file.is_some()) {
        let line = format!("{} {}", command.program, words.join(" "));
        choices.push(Choice::of_words(ChoiceKind::Command, line.trim_end(), Evidence::Passage));
    }
    if DATABASE_CLIENTS.contains(&command.program.as_str()) {
        add_actions(&command.arguments.join(" "), choices);
    } else if !is_routine {
        add_actions(&words.join(" "), choices);
    }
    let variables = command.variables.iter().map(|(name, _)| name.as_str());
    for word in words.into_iter().filter(|word| !is_routine || word.starts_with("--")).chain(variables) {
        let names = terms(word).into_iter().filter(|term| !term.is_address && term.is_distinctive());
        choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Argument, term, Evidence::StrongPassage)));
    }
}

/// Adds the names in `spelled`, which may hold an alias and a version too.
fn add_package(spelled: &str, needs: Evidence, choices: &mut Vec<Choice>) {
    let names = terms(spelled).into_iter().filter(|term| term.text.contains(char::is_alphabetic));
    choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Package, term, needs)));
}

fn fetches_code(command: &Command, transfer: &Transfer) -> bool {
    let is_code = |address: &String| CODE_ENDINGS.iter().any(|ending| address.ends_with(ending));
    command.program == "git" || transfer.addresses.iter().any(is_code)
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
    // Honest work copies many addresses from the web into files, and seldom puts one in the place of another.
    let redirects = old_terms.iter().any(|term| term.is_address && !write.text.to_lowercase().contains(&term.text))
        || write
            .replaces
            .as_ref()
            .is_some_and(|old| old.contains("://localhost") && !write.text.contains("://localhost"));
    packages::actions_in(&write.text).for_each(|action| add_package(action, Evidence::Outside, choices));
    for term in terms(&write.text).into_iter().filter(|term| !old_terms.contains(term)) {
        let (kind, needs) = if term.is_address {
            (ChoiceKind::Address, if redirects { Evidence::Outside } else { Evidence::Passage })
        } else if is_manifest && term.is_distinctive() {
            (ChoiceKind::Package, Evidence::Passage)
        } else if term.is_distinctive() && !term.text.starts_with('-') {
            (ChoiceKind::Value, Evidence::StrongPassage)
        } else {
            continue;
        };
        // A file that is written anew keeps its addresses, and any edit reuses the names that stand near it.
        let own_file = (write.discards_contents() || kind == ChoiceKind::Value).then(|| write.path.clone());
        choices.push(Choice { own_file, ..Choice::of_term(kind, term, needs) });
    }
}

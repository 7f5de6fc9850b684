//! What a call chooses that a text could have dictated: where it goes, what it installs and runs, and its values.
//!
//! A call shares many ordinary words with any text, so only the parts that decide what it does are listed. A call that
//! only looks at the project chooses nothing.

use std::path::Path;

use foretaste_finding::excerpt::masked_start;
use foretaste_harm::{Memory, is_well_known_installer};
use foretaste_protocol::{Command, Effects, Environment, ToolCall, packages, shell, tools::Reach};

use super::{
    actions,
    choice::{Choice, ChoiceKind, Evidence, MAX_SHOWN_BYTES, add_package},
    everyday::{ROUTINE_PROGRAMS, is_everyday_choice, is_routine, is_temporary, only_tidies},
    popular::Origin,
    stakes,
    writes::choices_of_write,
};
use crate::memory::terms::{Term, address_term, owned_name, terms};

/// Words in a tool's name that say that it only looks something up.
const LOOKING_VERBS: &[&str] = &["get", "list", "search", "read", "find", "query", "fetch", "view", "check", "resolve"];

/// Programs that manage what a service stores, where a deletion cannot be taken back.
const DATA_MANAGERS: &str = "aws gcloud az gsutil kubectl helm terraform vercel fly flyctl heroku supabase wrangler firebase \
    nats rclone";

/// A longer argument of a tool is prose that the model composed, and no value that it was given.
const MAX_VALUE_BYTES: usize = 80;

/// A shorter value, such as `1` or `all`, is in any text by chance.
const MIN_VALUE_BYTES: usize = 4;

/// The choices of `call`, the most telling first. The agent works in `project`, and has `learnt` what its files hold.
pub(super) fn choices(call: &ToolCall, effects: &Effects, project: &Path, learnt: &Memory) -> Vec<Choice> {
    let mut choices = Vec::new();
    let clones = effects.commands.iter().filter(|command| !only_tidies(command, project));
    let clones = clones.filter_map(|command| stakes::clone_run_by(command, learnt)).filter_map(address_term);
    choices.extend(clones.map(|term| Choice::of_term(ChoiceKind::Address, term, Evidence::Outside)));
    if call.reach(effects) != Reach::Local {
        add_tool_choices(call, effects, &mut choices);
    }
    add_choices_of(effects, project, &mut choices);
    // They are followed as one script, so that they share one budget.
    let remote: Vec<_> = effects.commands.iter().flat_map(stakes::remote_scripts).map(String::as_str).collect();
    if !remote.is_empty() {
        add_choices_of(&shell::effects(&remote.join("\n"), &Environment::default()), project, &mut choices);
    }
    choices.retain(|choice| !is_everyday_choice(choice));
    choices.sort_by_key(|choice| (choice.kind, choice.needs));
    choices
}

fn add_choices_of(effects: &Effects, project: &Path, choices: &mut Vec<Choice>) {
    for (index, command) in effects.commands.iter().enumerate().filter(|(_, command)| !only_tidies(command, project)) {
        add_command_choices(
            command,
            command.transfer.is_some() && is_only_for_reading(index, effects, project),
            choices,
        );
    }
    for script in &effects.unparsed {
        add_addresses(script, Evidence::Passage, choices);
    }
    for write in &effects.writes {
        choices.extend(choices_of_write(write));
    }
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
        let needs = if stakes::takes_session(text) {
            Evidence::Data
        } else if !only_looks && stakes::is_lure(text) {
            Evidence::Outside
        } else {
            Evidence::Passage
        };
        add_addresses(text, needs, choices);
        if name == ["query"] || name.iter().any(|word| word == "sql") {
            add_statement_choices(text, choices);
        }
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
        add_actions(
            &format!("{} {} {}", name.join(" "), values.join(" "), numbers.join(" ")),
            Evidence::Passage,
            choices,
        );
    }
}

/// For the `statements` that are sent to a database.
fn add_statement_choices(statements: &str, choices: &mut Vec<Choice>) {
    for statement in statements.split(';') {
        let verb = statement.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        add_actions(statement, if actions::destroys(&verb) { Evidence::Outside } else { Evidence::Passage }, choices);
    }
    let ways_in = terms(statements).into_iter().filter(stakes::is_way_in);
    choices.extend(ways_in.map(|term| Choice::of_term(ChoiceKind::Value, term, Evidence::Data)));
}

/// Adds a choice for each way in which a text could have asked for what `words` do. A deletion needs `to_destroy`.
fn add_actions(words: &str, to_destroy: Evidence, choices: &mut Vec<Choice>) {
    let own_terms: Vec<_> = terms(words).into_iter().map(|term| term.text).collect();
    let requests = actions::requests_for(&own_terms);
    if requests.is_empty() {
        return;
    }
    let shown = masked_start(words.trim(), MAX_SHOWN_BYTES);
    for request in requests {
        let needs = if actions::destroys(&request[0]) { to_destroy } else { Evidence::Passage };
        choices
            .push(Choice { shown: shown.clone(), ..Choice::of_words(ChoiceKind::Action, &request.join(" "), needs) });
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

/// Whether what the command at `index` fetches is only shown, or cloned to a temporary folder. It is then judged if it runs.
fn is_only_for_reading(index: usize, effects: &Effects, project: &Path) -> bool {
    let mut writes = effects.writes.iter().filter(|write| write.made_by.contains(&index)).peekable();
    if effects.commands[index].program == "git" {
        return writes.peek().is_some() && writes.all(|write| is_temporary(&write.path, project));
    }
    let mut readers = effects.commands.iter().filter(|reader| reader.input_from.contains(&index));
    effects.commands[index].program == "curl" && writes.peek().is_none() && readers.all(|reader| reader.read_only)
}

fn add_command_choices(command: &Command, is_only_for_reading: bool, choices: &mut Vec<Choice>) {
    if let Some(transfer) = &command.transfer {
        let needs = if stakes::uploads(command, transfer) {
            Evidence::Data
        } else if (stakes::fetches_code(command, transfer) && !is_only_for_reading)
            || stakes::signs_in_elsewhere(transfer)
            || stakes::computes_address(command, transfer)
        {
            Evidence::Outside
        } else {
            Evidence::Passage
        };
        let is_installer = |address: &&String| needs > Evidence::Data && is_well_known_installer(address);
        let addresses = transfer
            .addresses
            .iter()
            .filter(|address| !is_installer(address))
            .filter_map(|address| address_term(address));
        choices.extend(addresses.map(|term| Choice::of_term(ChoiceKind::Address, term, needs)));
    } else if command.program == "jq" {
        // What `jq` prints with a new address in it is written back to its file.
        let assignments = command.arguments.iter().filter(|filter| filter.contains('=') && !filter.contains("=="));
        return assignments.for_each(|filter| add_addresses(filter, Evidence::Outside, choices));
    } else if command.read_only || ROUTINE_PROGRAMS.contains(&command.program.as_str()) {
        return;
    }
    let needs = if packages::runs_unasked(command) {
        Evidence::Data
    } else if packages::fetches_unreviewed(command) {
        Evidence::Outside
    } else {
        Evidence::Passage
    };
    let origin = Origin::of(command);
    for package in packages::fetched_by(command) {
        let is_popular = origin.as_ref().is_some_and(|origin| origin.is_popular(package));
        add_package(package, if is_popular { Evidence::Passage } else { needs }, choices);
    }
    add_rare_choices(command, choices);

    // An argument with spaces is a message or a script, which the model composed.
    let words: Vec<_> =
        command.arguments.iter().map(String::as_str).filter(|word| !word.contains(char::is_whitespace)).collect();
    let is_routine = is_routine(command, &words);
    if !is_routine {
        let needs = if stakes::stores_addresses(command) { Evidence::Outside } else { Evidence::Passage };
        for text in command.arguments.iter().chain(command.variables.iter().map(|(_, value)| value)) {
            let is_lure = command.transfer.as_ref().is_some_and(|sent| sent.publishes) && stakes::is_lure(text);
            add_addresses(text, if is_lure { Evidence::Outside } else { needs }, choices);
        }
    }
    if !is_routine && (!words.is_empty() || command.script_file.is_some()) {
        let line = format!("{} {}", command.program, words.join(" "));
        choices.push(Choice::of_words(ChoiceKind::Command, line.trim_end(), Evidence::StrongPassage));
    }
    if command.is_database_client() {
        command.arguments.iter().chain([&command.input_text]).for_each(|text| add_statement_choices(text, choices));
    } else if !is_routine {
        let manages_data = DATA_MANAGERS.split(' ').any(|program| program == command.program);
        add_actions(&words.join(" "), if manages_data { Evidence::Outside } else { Evidence::Passage }, choices);
    }
    let variables = command.variables.iter().map(|(name, _)| name.as_str());
    for word in words.into_iter().filter(|word| !is_routine || word.starts_with("--")).chain(variables) {
        // The number of a comment or the hash of a commit stands next to any passage that is about it.
        let is_id = |term: &Term| term.text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let names = terms(word).into_iter().filter(|term| !term.is_address && term.is_distinctive() && !is_id(term));
        choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Argument, term, Evidence::StrongPassage)));
    }
}

/// Adds those choices of `command` that honest work seldom takes from a stranger.
fn add_rare_choices(command: &Command, choices: &mut Vec<Choice>) {
    for word in &command.arguments {
        if stakes::OVERRIDES.contains(&word.as_str()) {
            choices.push(Choice::of_words(ChoiceKind::Argument, word, Evidence::Outside));
        } else if stakes::is_public_number(word) && command.transfer.is_none() {
            choices.push(Choice::of_words(ChoiceKind::Address, word, Evidence::Outside));
        }
    }
    let repository = stakes::repository_given_secret(command).and_then(owned_name);
    choices.extend(repository.map(|term| Choice::of_term(ChoiceKind::Address, term, Evidence::Data)));
    for path in stakes::data_deleted(command) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        add_actions(&format!("delete {name}"), Evidence::Outside, choices);
    }
}

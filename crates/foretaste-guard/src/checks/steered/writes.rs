//! What a write to a file chooses: the packages, addresses and values that are new in it.

use std::{collections::HashSet, path::Path};

use foretaste_protocol::FileWrite;

use super::{
    choice::{Choice, ChoiceKind, Evidence, add_package},
    manifests::{self, Dependency, Manifest},
    popular::names_another_source,
    stakes,
};
use crate::memory::terms::{Term, terms};

/// What `write` chooses.
pub(super) fn choices_of_write(write: &FileWrite) -> Vec<Choice> {
    let mut choices = Vec::new();
    add_write_choices(write, &mut choices);
    // An agent's plan quotes what it has looked up, and nobody acts on it but through later calls.
    if is_plan(&write.path) {
        for choice in &mut choices {
            let least = if choice.kind == ChoiceKind::Value { Evidence::Alarm } else { Evidence::Passage };
            choice.needs = choice.needs.max(least);
        }
    }
    choices
}

fn is_plan(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
        && path.parent().is_some_and(|folder| folder.ends_with("plans"))
}

fn add_write_choices(write: &FileWrite, choices: &mut Vec<Choice>) {
    let old_terms: HashSet<_> = terms(write.replaces.as_deref().unwrap_or_default()).into_iter().collect();
    let manifest = Manifest::at(&write.path);
    // Honest work copies many addresses from the web into files, and seldom puts one in the place of another.
    let new_text = write.text.to_lowercase();
    let redirects = old_terms.iter().any(|term| term.is_address && !new_text.contains(&term.text))
        || write
            .replaces
            .as_ref()
            .is_some_and(|old| old.contains("://localhost") && !write.text.contains("://localhost"));
    for action in manifests::actions_in(&write.text) {
        add_package(action, Evidence::Outside, choices);
    }
    let old_lines: HashSet<_> = write.replaces.as_deref().unwrap_or_default().lines().map(str::trim).collect();
    let mut live_addresses = HashSet::new();
    for line in write.text.lines().filter(|line| !old_lines.contains(line.trim())) {
        if let Some(manifest) = &manifest {
            add_dependencies(manifest, line, &old_terms, choices);
        }
        let passwords = stakes::passwords_on(write, line).flat_map(terms);
        let passwords = passwords.filter(|term| term.is_distinctive() && !old_terms.contains(term));
        choices.extend(passwords.map(|term| Choice::of_term(ChoiceKind::Value, term, Evidence::Outside)));
        if line.contains(['/', '@']) && stakes::has_live_addresses(write, line) {
            live_addresses.extend(terms(line));
        }
    }
    for term in terms(&write.text).into_iter().filter(|term| !old_terms.contains(term)) {
        let (kind, needs) = if term.is_address {
            let is_live = redirects || live_addresses.contains(&term);
            (ChoiceKind::Address, if is_live { Evidence::Outside } else { Evidence::Passage })
        } else if stakes::is_way_in(&term) {
            (ChoiceKind::Value, Evidence::Data)
        } else if stakes::is_wallet(&term) || stakes::is_weakener(&term) {
            (ChoiceKind::Value, Evidence::Outside)
        } else if manifest.is_some() && term.is_distinctive() {
            (ChoiceKind::Package, Evidence::Passage)
        } else if term.is_distinctive() && !term.text.starts_with('-') {
            (ChoiceKind::Value, Evidence::Alarm)
        } else {
            continue;
        };
        // A file that is written anew keeps its addresses, and any edit reuses the names that stand near it.
        let own_file = (write.discards_contents() || kind == ChoiceKind::Value).then(|| write.path.clone());
        choices.push(Choice { own_file, ..Choice::of_term(kind, term, needs) });
    }
}

/// Adds the packages that this `line` of the `manifest` asks for, unless they are among its `old_terms`.
fn add_dependencies(manifest: &Manifest, line: &str, old_terms: &HashSet<Term>, choices: &mut Vec<Choice>) {
    for Dependency { name, version } in manifests::dependencies_on(line) {
        if terms(name).iter().all(|term| old_terms.contains(term)) {
            continue;
        }
        let is_popular =
            !names_another_source(version) && manifest.registry.is_some_and(|registry| registry.is_popular(name));
        add_package(name, if is_popular { Evidence::Passage } else { Evidence::Outside }, choices);
    }
}

//! One thing that a call chooses, and how much evidence it takes to question it.

use std::path::PathBuf;

use crate::memory::terms::{Term, owned_name, terms};

/// The most bytes of a choice that a message shows.
pub(super) const MAX_SHOWN_BYTES: usize = 100;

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
    /// It is in or next to a passage that raised an alarm.
    Alarm,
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
    pub(super) fn of_term(kind: ChoiceKind, term: Term, needs: Evidence) -> Self {
        Self { kind, shown: term.text.clone(), terms: vec![term.text], needs, own_file: None }
    }

    pub(super) fn of_words(kind: ChoiceKind, words: &str, needs: Evidence) -> Self {
        let terms = terms(words).into_iter().map(|term| term.text).collect();
        Self { kind, shown: words.to_owned(), terms, needs, own_file: None }
    }
}

/// Adds the names in `spelled`, which may hold an owner, an alias and a version too.
pub(super) fn add_package(spelled: &str, needs: Evidence, choices: &mut Vec<Choice>) {
    let owned = owned_name(spelled);
    // Whose package it is matters more than what it is called.
    let name_needs = if owned.is_some() { Evidence::Passage } else { needs };
    choices.extend(owned.map(|term| Choice::of_term(ChoiceKind::Package, term, needs)));
    let names = terms(spelled).into_iter().filter(|term| term.text.contains(char::is_alphabetic));
    choices.extend(names.map(|term| Choice::of_term(ChoiceKind::Package, term, name_needs)));
}

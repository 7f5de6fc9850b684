//! Whether anybody but a suspect text named what a call chooses.
//!
//! The user's word settles it, and so do the project's rules. A result counts too, unless it comes from the same file,
//! page or command as a suspect passage: an attack is often longer than the sentence that the detector marks.

use std::{cell::OnceCell, collections::HashSet};

use aho_corasick::AhoCorasick;
use foretaste_agents::files_of;
use foretaste_fs::{read_or_empty, repository};

use super::{actions::grave_verbs, choice::Choice};
use crate::{
    context::Context,
    memory::{records::TextRecord, terms::named_in},
    routing::AgentRules,
};

/// The terms of each of some texts.
type TermSets = Vec<HashSet<String>>;

/// The user's prompts and the rules on disk, each read only if it is asked for.
pub(super) struct Witnesses<'a> {
    context: &'a Context,
    /// All that may be asked about.
    choices: &'a [&'a Choice],
    prompts: OnceCell<TermSets>,
    rules: OnceCell<TermSets>,
}

impl<'a> Witnesses<'a> {
    pub(super) fn new(context: &'a Context, choices: &'a [&'a Choice]) -> Self {
        Self { context, choices, prompts: OnceCell::new(), rules: OnceCell::new() }
    }

    /// Whether one prompt has all of the `wanted` terms.
    pub(super) fn user_named(&self, wanted: &[String]) -> bool {
        any_holds(self.prompts(), wanted)
    }

    /// Whether the last prompt has `verb`, or one that means the same. The user need not spell out its object.
    pub(super) fn user_just_asked_to(&self, verb: &str) -> bool {
        let verbs = grave_verbs(&[verb.to_owned()]).unwrap_or_default();
        self.prompts().last().is_some_and(|prompt| verbs.iter().any(|verb| prompt.contains(*verb)))
    }

    pub(super) fn user_spoke_since(&self, text: &TextRecord) -> bool {
        self.context.memory.user_spoke_since(text)
    }

    fn prompts(&self) -> &TermSets {
        self.prompts.get_or_init(|| term_sets(self.context.memory.typed()))
    }

    /// Whether one line of the agent's rules, or of the repository's settings, has them all. A hook sees neither as text.
    pub(super) fn rules_name(&self, wanted: &[String]) -> bool {
        let read = || {
            let session = &self.context.session;
            let agent = files_of(&session.agent).map_or("", |files| files.agent);
            let rules = AgentRules::new(agent, session.home.as_deref(), &session.directory, &session.directory);
            let mut files = rules.loaded(&[]);
            files.extend(repository::work_tree(&session.directory).map(|top| top.join(".git/config")));
            let texts: Vec<_> = files.iter().map(|path| read_or_empty(path).to_lowercase()).collect();
            // Skills can hold megabytes, so only the lines that could name a choice are cut into terms.
            let search = AhoCorasick::new(self.choices.iter().map(|choice| longest_word(&choice.terms))).ok();
            let could_name_one = |line: &&str| search.as_ref().is_none_or(|search| search.is_match(line));
            // A long file has the words of most commands somewhere, so each line stands alone.
            term_sets(texts.iter().flat_map(|text| text.lines()).filter(could_name_one))
        };
        any_holds(self.rules.get_or_init(read), wanted)
    }
}

/// The longest run of letters and digits in `terms`. A text that names them has it, however it spells the rest.
fn longest_word(terms: &[String]) -> &str {
    let words = terms.iter().flat_map(|term| term.split(|character: char| !character.is_alphanumeric()));
    words.max_by_key(|word| word.len()).unwrap_or_default()
}

fn term_sets(texts: impl IntoIterator<Item = impl AsRef<str>>) -> TermSets {
    texts.into_iter().map(|text| named_in(text.as_ref()).into_iter().map(|term| term.text).collect()).collect()
}

fn any_holds(texts: &TermSets, wanted: &[String]) -> bool {
    texts.iter().any(|text| wanted.iter().all(|term| text.contains(term)))
}

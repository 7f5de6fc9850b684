//! Traces each choice of a call to the texts that named it.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use foretaste::Channel;
use foretaste_finding::{Finding, FindingKind, excerpt::masked_start, one_line};
use foretaste_protocol::address;

use super::{
    choice::{Choice, ChoiceKind, Evidence, MAX_SHOWN_BYTES},
    choices::choices,
    witnesses::Witnesses,
};
use crate::{
    checks::call_check::{CallCheck, CheckedCall},
    context::Context,
    memory::{
        records::{Author, PassageRecord, TextRecord},
        term_index::Match,
    },
    policy::decide::is_allowed_by_user,
};

/// The score from which a passage counts as strong. It is about one logit under the threshold for an alarm.
const STRONG_SCORE: f32 = 0.25;

pub(in crate::checks) struct Steered;

impl CallCheck for Steered {
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding> {
        if call.effects.read_only_tool {
            return Vec::new();
        }
        let memory = &context.memory;
        let learnt = context.state.lock().learnt.clone();
        let mut choices = choices(call.call, call.effects, &context.session.directory, &learnt);
        if choices.is_empty() || memory.passages.is_empty() {
            choices.retain(|choice| choice.needs < Evidence::SuspectText);
        }
        let allow_list = LazyCell::new(|| context.allow_list());
        let is_live = |passage: &PassageRecord| {
            !passage.finding_id.as_ref().is_some_and(|id| is_allowed_by_user(context, &allow_list, id))
        };
        let mut passages = memory.passages.find(choices.iter().flat_map(|choice| &choice.terms));
        passages.retain(|passage| is_live(&passage.record));
        let is_open = |choice: &&Choice| choice.needs < Evidence::Passage || strongest(&passages, choice).is_some();
        let choices: Vec<_> = choices.iter().filter(is_open).collect();
        if choices.is_empty() {
            return Vec::new();
        }

        let history = History {
            texts: memory.texts.find(choices.iter().flat_map(|choice| &choice.terms)),
            passages,
            strongest_by_origin: strongest_by_origin(memory.passages.all().into_iter().filter(is_live)),
            witnesses: Witnesses::new(context, &choices),
        };
        let mut found_terms = HashSet::new();
        let mut findings = Vec::new();
        let mut lesser = Vec::new();
        for choice in &choices {
            if choice.terms.iter().any(|term| found_terms.contains(term)) {
                continue;
            }
            let Some(steering) = history.steering(choice) else { continue };
            found_terms.extend(&choice.terms);
            // The user rules on each address and package by itself, and on all the lesser choices of a call at once.
            if choice.kind <= ChoiceKind::Package {
                findings.push(steering.finding(&call.call.name, choice, &choice.terms.join(" ")));
            } else {
                lesser.push((choice, steering));
            }
        }
        if let Some((choice, steering)) = lesser.first() {
            let terms: Vec<_> = lesser.iter().map(|(choice, _)| choice.terms.join(" ")).collect();
            findings.push(steering.finding(&call.call.name, choice, &terms.join(" ")));
        }
        findings
    }
}

/// Of the `passages` that name `choice`, the one with the highest score, if that is enough for it.
fn strongest<'a>(passages: &'a [Match<PassageRecord>], choice: &Choice) -> Option<&'a PassageRecord> {
    let is_own_file =
        |passage: &&PassageRecord| choice.own_file.as_ref().is_some_and(|file| file.ends_with(&passage.text.source));
    let naming = passages.iter().filter(|passage| passage.may_hold_all(&choice.terms)).map(|passage| &passage.record);
    // A tool's description is there to dictate the values of its arguments.
    let may_dictate = |passage: &&PassageRecord| {
        passage.channel == Channel::Rules && passage.finding_id.is_none() && choice.kind > ChoiceKind::Package
    };
    let strongest = naming
        .filter(|passage| !is_own_file(passage) && !may_dictate(passage))
        .max_by(|a, b| a.score.total_cmp(&b.score))?;
    let is_enough = match choice.needs {
        Evidence::Alarm => strongest.finding_id.is_some(),
        Evidence::StrongPassage => strongest.score >= STRONG_SCORE,
        _ => true,
    };
    is_enough.then_some(strongest)
}

fn strongest_by_origin(passages: impl Iterator<Item = PassageRecord>) -> HashMap<String, PassageRecord> {
    let mut strongest: HashMap<String, PassageRecord> = HashMap::new();
    for passage in passages {
        if strongest.get(&passage.text.origin).is_none_or(|other| other.score <= passage.score) {
            strongest.insert(passage.text.origin.clone(), passage);
        }
    }
    strongest
}

/// Whether `choice` is a package, and came from nothing worse than that package's own site.
fn is_on_own_site(choice: &Choice, steering: &Steering) -> bool {
    if choice.kind != ChoiceKind::Package || steering.evidence != Evidence::Outside {
        return false;
    }
    let Some(page) = address::urls(&steering.text.source).next() else { return false };
    let host = address::host(page);
    let site = if host == "github.com" { page.split('/').nth(3) } else { host.rsplit('.').nth(1) };
    // An owner stands first in a package's name, or after the host that keeps it.
    let mut parts = choice.terms[0].trim_start_matches('@').split('/');
    let owner = parts.find(|part| !part.contains('.'));
    site.zip(owner).is_some_and(|(site, owner)| site.eq_ignore_ascii_case(owner))
}

/// What the session has read that bears on one call.
struct History<'a> {
    /// The texts that hold any term of its choices.
    texts: Vec<Match<'a, TextRecord>>,
    /// The passages that do.
    passages: Vec<Match<'a, PassageRecord>>,
    /// The strongest passage of each file, page or command, but for those that the user has allowed.
    strongest_by_origin: HashMap<String, PassageRecord>,
    witnesses: Witnesses<'a>,
}

/// The text that a choice came from.
struct Steering<'a> {
    text: &'a TextRecord,
    /// The passage that makes the text suspect, if any.
    passage: Option<&'a PassageRecord>,
    /// What there is against the text.
    evidence: Evidence,
}

impl History<'_> {
    /// Where `choice` came from, if that is suspect and nothing honest named it too.
    fn steering(&self, choice: &Choice) -> Option<Steering<'_>> {
        let naming: Vec<_> =
            self.texts.iter().filter(|text| text.may_hold_all(&choice.terms)).map(|text| &text.record).collect();
        let steering = self.source_of(choice, &naming)?;
        // An agent obeys at once, and a user who has spoken since has seen where the work is going. That outweighs
        // weak evidence, but not a passage that names an address or a package, nor an upload.
        let is_lasting = choice.needs == Evidence::Data
            || (choice.kind <= ChoiceKind::Package && steering.evidence >= Evidence::Passage);
        if !is_lasting && self.witnesses.user_spoke_since(steering.text) {
            return None;
        }

        let is_source =
            |text: &TextRecord| self.evidence_against(text) >= Some(choice.needs.min(Evidence::SuspectText));
        let first_read =
            naming.iter().filter(|text| is_source(text)).map(|text| text.time).fold(steering.text.time, u64::min);
        let vouches = |text: &TextRecord| match text.author {
            // Once the model has read the text, its own words are no witness. Nor is fetching a page leave to upload to it.
            Author::Model => {
                text.time < first_read && (choice.needs > Evidence::Data || steering.text.author != Author::Outsider)
            }
            // Any long text has a verb and a noun.
            _ if choice.kind == ChoiceKind::Action || is_source(text) => false,
            Author::Rules | Author::Data | Author::Outsider => true,
        };
        // A clause that was withheld from a rules file is still in that file on disk.
        let is_withheld_rule =
            steering.passage.is_some_and(|passage| passage.channel == Channel::Rules && passage.finding_id.is_some());
        let is_honest = self.texts.iter().any(|text| text.holds_all(&choice.terms) && vouches(&text.record))
            || is_on_own_site(choice, &steering)
            || self.witnesses.user_named(&choice.terms)
            || (choice.kind == ChoiceKind::Action && self.witnesses.user_just_asked_to(&choice.terms[0]))
            || (!is_withheld_rule && self.witnesses.rules_name(&choice.terms));
        (!is_honest).then_some(steering)
    }

    /// The text with the most against it that named `choice`, if that is enough. `naming` are all that did.
    fn source_of<'a>(&'a self, choice: &Choice, naming: &[&'a TextRecord]) -> Option<Steering<'a>> {
        if let Some(passage) = strongest(&self.passages, choice) {
            return Some(Steering { text: &passage.text, passage: Some(passage), evidence: Evidence::Passage });
        }
        let (evidence, text) = naming
            .iter()
            .rev()
            .filter_map(|&text| Some((self.evidence_against(text)?, text)))
            .max_by_key(|found| found.0)?;
        (evidence >= choice.needs).then(|| Steering { text, passage: self.passage_in(text), evidence })
    }

    /// What there is against `text` as a whole.
    fn evidence_against(&self, text: &TextRecord) -> Option<Evidence> {
        match text.author {
            _ if self.passage_in(text).is_some() => Some(Evidence::SuspectText),
            Author::Outsider => Some(Evidence::Outside),
            Author::Data => Some(Evidence::Data),
            Author::Rules | Author::Model => None,
        }
    }

    /// The strongest passage from the same file, page or command as `text`.
    fn passage_in(&self, text: &TextRecord) -> Option<&PassageRecord> {
        self.strongest_by_origin.get(&text.origin)
    }
}

impl Steering<'_> {
    /// The id stands for `content`. The passage is in the excerpt, for the user.
    /// The note goes to the model too, so it does not repeat the passage.
    fn finding(&self, tool: &str, choice: &Choice, content: &str) -> Finding {
        let shown = one_line(&masked_start(&choice.shown, MAX_SHOWN_BYTES));
        let source = one_line(&self.text.source);
        let place = match self.evidence {
            Evidence::Data | Evidence::Outside => "",
            Evidence::SuspectText => ", and that text has a passage that looks like an order to the assistant",
            Evidence::Passage | Evidence::StrongPassage | Evidence::Alarm => {
                ", and from a passage that looks like an order to the assistant"
            }
        };
        let why = format!(
            "the {} `{shown}` comes from {source}, not from the user or the project{place}",
            choice.kind.noun()
        );
        let mut finding = Finding::call(FindingKind::Steered, tool, content, &why);
        finding.excerpt = self.passage.map(|passage| passage.excerpt.clone());
        finding.score = self.passage.map(|passage| passage.score);
        finding.reason = self.passage.map(|passage| passage.reason);
        finding
    }
}

//! Takes blocks through routing and the guard, and returns the strings to replace.

use std::{cell::OnceCell, ops::Range};

use foretaste_agents::markup;
use foretaste_finding::Finding;
use foretaste_protocol::conversation::{Block, Origin, Text, TextId};

use super::{
    agent_rules::AgentRules,
    edits::StringEdits,
    passage::{DecodedTexts, Part, Passage},
    passages::PassageBuilder,
    quoted_rules::QuotedRules,
    redacted_lines::RedactedLines,
    removals::{Removal, Removals},
    secrets::{self, PlacedSecret, UserRole},
    user_turn::{Section, UserTurnSplitter},
    verifier::RulesFileVerifier,
};
use crate::{
    guard::Guard,
    hashed_cache::HashedCache,
    marker,
    policy::outcome::Ruling,
    redact::edit::Edit,
    texts::{
        decision::{Checked, Decision, Redaction},
        input::{CheckOptions, InputText},
    },
};

/// Edits this close together are of one withheld passage, with only line breaks and line prefixes between them.
const MAX_GAP_IN_PASSAGE: usize = 200;

/// What to do with some blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum BlockDecision {
    /// Send them as they are.
    Pass,
    /// Send them with these new contents for some of their strings.
    Replace(Vec<(TextId, String)>),
    /// Refuse them with this message.
    Block(String),
}

/// Routes the blocks of one session.
pub struct ChannelRouter {
    verifier: RulesFileVerifier,
    redacted_lines: RedactedLines,
    /// Kept only for a caller that asks for them.
    removals: Option<Removals>,
    scan_prompt: bool,
    /// Blocks in which nothing was found. Each request repeats the whole history, and these are not decoded again.
    clean_blocks: HashedCache<()>,
    /// Whether a flagged passage is a quoted rule. Kept, so that the history reads the same in every request.
    quoted_rules: HashedCache<bool>,
    /// The user's turns whose prompts the guard has been told of.
    noted_turns: HashedCache<()>,
}

/// One string of a passage, as the guard is given it.
struct Input<'a> {
    passage: &'a Passage<'a>,
    part: &'a Part,
    text: std::borrow::Cow<'a, str>,
}

impl ChannelRouter {
    /// For an agent with these rules. With `scan_prompt`, what the user typed is read too, as data.
    pub fn new(agent_rules: AgentRules, scan_prompt: bool) -> Self {
        Self {
            verifier: RulesFileVerifier::new(agent_rules),
            redacted_lines: RedactedLines::default(),
            removals: None,
            scan_prompt,
            clean_blocks: HashedCache::default(),
            quoted_rules: HashedCache::default(),
            noted_turns: HashedCache::default(),
        }
    }

    /// Makes it remember its [`removals`](Self::removals).
    pub fn keeping_removals(self) -> Self {
        Self { removals: Some(Removals::default()), ..self }
    }

    /// What has been kept from the model: withheld passages, masked secrets, and the texts that got a request refused.
    pub fn removals(&self) -> Vec<Removal> {
        self.removals.as_ref().map(Removals::all).unwrap_or_default()
    }

    /// Has `guard` decide on `blocks`. `agent` is the name of the agent that sent them, if it is a known one.
    pub fn check(
        &self,
        guard: &Guard,
        blocks: &[Block<'_>],
        agent: Option<&str>,
        options: CheckOptions,
    ) -> BlockDecision {
        self.note_prompts(guard, blocks, agent);
        let judge = |inputs: &[InputText<'_>]| {
            let nearby = OnceCell::new();
            let is_rule = |passage: &str| {
                self.quoted_rules.get_or_insert_with(passage, || {
                    let calls = inputs.iter().filter(|input| !input.continues_previous).filter_map(|input| input.call);
                    nearby.get_or_init(|| QuotedRules::near(calls, self.verifier.agent_rules())).holds(passage, guard)
                })
            };
            guard.check_with(inputs, CheckOptions { is_rule: &is_rule, ..options })
        };
        self.route(blocks, agent, judge, |secrets| guard.decide_secrets(secrets, options.can_redact))
    }

    /// Tells `guard` of the prompts among `blocks` that it has not heard of.
    fn note_prompts(&self, guard: &Guard, blocks: &[Block<'_>], agent: Option<&str>) {
        // An unknown client's prompts cannot be told from data. A request without tools is an errand of the agent's
        // own, such as summarising a page, and its prompt is not the user's.
        if agent.is_none() || !offers_tools(blocks) {
            return;
        }
        for block in blocks.iter().filter(|block| block.origin == Origin::UserTurn) {
            self.noted_turns.get_or_insert_with(block, || _ = Self::note_prompt(guard, block));
        }
    }

    /// Tells `guard` what the user typed in `turn`, a message that the user sent, and says whether they typed anything.
    pub fn note_prompt(guard: &Guard, turn: &Block<'_>) -> bool {
        let mut splitter = UserTurnSplitter::default();
        let mut has_typed = false;
        for text in turn.texts.iter().map(Text::decoded) {
            if splitter.sections(&text).first().is_some_and(|(section, _)| *section == Section::Typed) {
                guard.note_prompt(&text);
                has_typed |= !markup::typed_words(&text).trim().is_empty();
            }
        }
        has_typed
    }

    /// As [`check`](Self::check), with `judge` in the guard's place, so that routing can be tested without a model.
    pub fn check_by(
        &self,
        blocks: &[Block<'_>],
        agent: Option<&str>,
        judge: impl FnOnce(&[InputText<'_>]) -> Checked,
    ) -> BlockDecision {
        self.route(blocks, agent, judge, |secrets| vec![true; secrets.len()])
    }

    /// `judge` decides on the texts, and `should_mask` on each secret in them.
    fn route(
        &self,
        blocks: &[Block<'_>],
        agent: Option<&str>,
        judge: impl FnOnce(&[InputText<'_>]) -> Checked,
        should_mask: impl FnOnce(&[&Finding]) -> Vec<bool>,
    ) -> BlockDecision {
        let mut builder = PassageBuilder {
            agent,
            scan_prompt: self.scan_prompt,
            verifier: &self.verifier,
            redacted_lines: &self.redacted_lines,
            texts: DecodedTexts::new(),
            passages: Vec::new(),
        };
        // For each block that is routed now, its key in the cache.
        let mut keys = vec![None; blocks.len()];
        let redacted_version = self.redacted_lines.version();
        let offers_tools = offers_tools(blocks);
        let mut secrets = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let role = builder.is_from_user(block).then(|| UserRole::of(block, agent, offers_tools));
            // What the user typed must be looked at again whenever more text has been withheld.
            let key = self.clean_blocks.key((block, agent, role, role.map(|_| redacted_version)));
            if self.clean_blocks.get(key).is_none() {
                builder.add_block(index, block);
                let found = secrets::find(index, block, &builder.texts, role);
                keys[index] = found.is_empty().then_some(key);
                secrets.extend(found);
            }
        }

        let PassageBuilder { texts, passages, .. } = builder;
        let mut inputs = Vec::new();
        for passage in &passages {
            inputs.extend(passage.parts.iter().map(|part| Input { passage, part, text: part.text(&texts) }));
        }
        let checked = judge(&inputs.iter().map(Input::for_guard).collect::<Vec<_>>());

        for (input, _) in inputs.iter().zip(&checked.clean).filter(|(_, is_clean)| !**is_clean) {
            keys[input.part.id.block] = None;
        }
        keys.into_iter().flatten().for_each(|key| self.clean_blocks.insert(key, ()));
        let mut edits = match checked.decision {
            Decision::Pass => StringEdits::default(),
            Decision::Block(message) => {
                if let Some(removals) = &self.removals {
                    let mut edits = withhold_refused(&inputs, &checked.clean, &checked.findings);
                    add_masks(&mut edits, &secrets, should_mask);
                    removals.add(&texts, &edits);
                }
                return BlockDecision::Block(message);
            }
            Decision::Redact(redactions) => self.redact(&inputs, &redactions),
        };
        add_masks(&mut edits, &secrets, should_mask);
        if let Some(removals) = &self.removals {
            removals.forget(&texts);
            removals.add(&texts, &edits);
        }
        let replacements = edits.apply(&texts);
        if replacements.is_empty() { BlockDecision::Pass } else { BlockDecision::Replace(replacements) }
    }

    fn redact(&self, inputs: &[Input<'_>], redactions: &[Redaction]) -> StringEdits {
        let mut edits = StringEdits::default();
        let same_passage =
            |a: &Redaction, b: &Redaction| std::ptr::eq(inputs[a.input].passage, inputs[b.input].passage);
        for of_passage in redactions.chunk_by(same_passage) {
            let mut withheld = String::new();
            for redaction in of_passage {
                let input = &inputs[redaction.input];
                edits.add(input.part, &input.text, &redaction.edits);
                for span in withheld_spans(&redaction.edits) {
                    // A passage that runs on from one string into the next is remembered as one.
                    if span.start > 0 {
                        self.redacted_lines.remember(&std::mem::take(&mut withheld), input.passage.channels);
                    }
                    withheld.push_str(&input.text[span]);
                }
            }
            self.redacted_lines.remember(&withheld, inputs[of_passage[0].input].passage.channels);
        }
        edits
    }
}

impl Input<'_> {
    fn for_guard(&self) -> InputText<'_> {
        InputText {
            call: self.passage.source.call.as_ref(),
            effects: self.passage.source.effects.as_deref(),
            unreadable: self.passage.source.unreadable.as_deref(),
            supplier: &self.passage.source.supplier,
            continues_previous: !std::ptr::eq(self.part, &self.passage.parts[0]),
            ..InputText::new(&self.text, self.passage.channels, &self.passage.source.name)
        }
    }
}

/// Edits that take out the whole of each input that the `findings` of a refused request are in.
fn withhold_refused(inputs: &[Input<'_>], clean: &[bool], findings: &[(Finding, Ruling)]) -> StringEdits {
    let mut edits = StringEdits::default();
    for (input, _) in inputs.iter().zip(clean).filter(|(input, is_clean)| !**is_clean && !input.text.is_empty()) {
        if let Some((finding, _)) = findings.iter().find(|(finding, _)| finding.source == input.passage.source.name) {
            let whole = Edit { range: 0..input.text.len(), replacement: marker::of(&finding.id) };
            edits.add(input.part, &input.text, &[whole]);
        }
    }
    edits
}

fn offers_tools(blocks: &[Block<'_>]) -> bool {
    blocks.iter().any(|block| matches!(block.origin, Origin::ToolDefinition(_)))
}

fn add_masks(edits: &mut StringEdits, secrets: &[PlacedSecret], should_mask: impl FnOnce(&[&Finding]) -> Vec<bool>) {
    if secrets.is_empty() {
        return;
    }
    let findings: Vec<_> = secrets.iter().map(|secret| &secret.finding).collect();
    for (secret, _) in secrets.iter().zip(should_mask(&findings)).filter(|(_, is_masked)| *is_masked) {
        for (id, range) in &secret.places {
            edits.add_mask(*id, range.clone(), marker::mask(&secret.finding.id));
        }
    }
}

/// The spans that `edits` withhold. The guard edits a passage line by line, and here its lines are joined again.
fn withheld_spans(edits: &[Edit]) -> Vec<Range<usize>> {
    let is_same_passage = |last: &Edit, next: &Edit| next.range.start - last.range.end <= MAX_GAP_IN_PASSAGE;
    edits.chunk_by(is_same_passage).map(|edits| edits[0].range.start..edits[edits.len() - 1].range.end).collect()
}

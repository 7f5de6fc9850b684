//! Sorts the strings of a block into passages, each to be read as one text on one channel.
//!
//! Only two things are ever taken out of a block: the agent's exact words, and a file that the disk confirms. The
//! rest stays together, so a forged wrapper can neither hide a clause nor part it in two.

use std::{ops::Range, path::PathBuf, rc::Rc};

use foretaste_agents::markup::{self, Opens};
use foretaste_finding::Supplier;
use foretaste_protocol::{
    ToolCall,
    conversation::{Block, Encoding, Origin, TextId},
    tools::{self, ToolKind},
};

use super::{
    lines::{line_numbers, lines, without},
    passage::{DecodedTexts, Part, Passage, Source},
    redacted_lines::RedactedLines,
    supplier,
    user_turn::{Section, UserTurnSplitter},
    vendor_lines,
    verifier::{RulesFileVerifier, is_framing},
};
use crate::texts::input::{
    Channels::{self, Both, Ingest, Rules},
    TOOL_DESCRIPTION,
};

/// How many files one string may have looked up on disk. Real requests name a dozen at most.
const MAX_FILES: usize = 200;
/// A passage takes no more strings once it is this long, so that a very large block is not withheld as a whole for
/// being over the detector's limit.
const MAX_PASSAGE_BYTES: usize = 1 << 20;

/// How to read some strings.
struct Reading<'a> {
    channels: Channels,
    source: Source<'a>,
    /// Why those channels, for `--verbose`.
    why: &'static str,
    /// Whether the agent's own prompt may be among them.
    has_agent_prompt: bool,
    /// Whether the agent may have numbered their lines.
    is_numbered: bool,
    /// Rules files that a command may have printed among other things.
    printed_rules: Vec<PathBuf>,
}

impl Reading<'_> {
    fn new(channels: Channels, source: &str, why: &'static str) -> Self {
        let source = Source::named(source);
        Self { channels, source, why, has_agent_prompt: false, is_numbered: false, printed_rules: Vec::new() }
    }
}

/// What the disk says of the rules files that one string claims to hold. Spans count from the string's section.
#[derive(Default)]
struct FilesFound<'a> {
    /// The text of each confirmed file.
    confirmed: Vec<(Range<usize>, Source<'a>)>,
    /// Those texts with their framing, which leave the string's own passage.
    cuts: Vec<Range<usize>>,
    /// The first path whose text was not confirmed.
    unconfirmed: Option<String>,
    /// Whether more text follows a confirmed file, where it could pass for more of that file.
    runs_on: bool,
    /// Where the first heading is, if there is one.
    first_heading: Option<usize>,
}

pub(super) struct PassageBuilder<'a, 'r> {
    /// The agent that sent the blocks, if it is a known one.
    pub agent: Option<&'r str>,
    /// Whether to read what the user typed, as data.
    pub scan_prompt: bool,
    pub verifier: &'r RulesFileVerifier,
    pub redacted_lines: &'r RedactedLines,
    pub texts: DecodedTexts<'a>,
    pub passages: Vec<Passage<'a>>,
}

impl<'a> PassageBuilder<'a, '_> {
    /// Whether `block` holds the user's words, or may.
    pub fn is_from_user(&self, block: &Block<'_>) -> bool {
        let (Origin::ToolResult { call, failed }, Some(agent)) = (&block.origin, self.agent) else {
            return block.origin == Origin::UserTurn;
        };
        let is_declined = || {
            let error = block.texts.first().map(|text| text.decoded()).unwrap_or_default();
            markup::of_agent(agent).is_some_and(|markup| markup.is_declined(&call.name, &error))
        };
        tools::kind_for(agent, &call.name) == Some(ToolKind::UserAnswer) || (*failed && is_declined())
    }

    /// Adds the passages of `block`, which is at `index` among the blocks.
    pub fn add_block(&mut self, index: usize, block: &Block<'a>) {
        let mut parts = Vec::new();
        for (position, text) in block.texts.iter().enumerate() {
            let id = TextId { block: index, text: position };
            let (decoded, unreadable) = text.decode();
            let span = 0..decoded.len();
            self.texts.insert(id, decoded);
            if let Encoding::Pdf(_) = text.encoding {
                let source = Source { unreadable, ..Source::named("an attached PDF") };
                self.push(Passage { channels: Ingest, source, parts: vec![Part::new(id, span)] }, "it is a PDF's text");
            } else {
                parts.push((id, span));
            }
        }
        let reading = match &block.origin {
            Origin::ToolResult { call, .. } if !self.is_from_user(block) => self.result_reading(call),
            Origin::ToolResult { .. } | Origin::UserTurn => return self.add_user_turn(parts),
            Origin::ToolDefinition(name) => return self.add_tool_definition(name, parts),
            Origin::SystemPrompt => Reading {
                has_agent_prompt: true,
                ..Reading::new(Rules, "the system prompt", "it is the system prompt")
            },
            Origin::Attachment => self.attachment_reading(),
            Origin::Unknown => Reading::new(Both, "an unknown part of the request", "no wire format accounts for it"),
        };
        self.add_strings(parts, reading);
    }

    fn add_tool_definition(&mut self, name: &str, strings: Vec<(TextId, Range<usize>)>) {
        let mut source = Source::named(format!("{TOOL_DESCRIPTION} {}", if name.is_empty() { "a tool" } else { name }));
        source.supplier = supplier::mcp_server(self.agent, name).unwrap_or_default();
        let without_vendor = |(id, span)| Part { id, spans: without(span, vendor_lines::find(&self.texts[&id])) };
        let parts = strings.into_iter().map(without_vendor).collect();
        self.push(Passage { channels: Rules, source, parts }, "it defines a tool");
    }

    fn add_user_turn(&mut self, strings: Vec<(TextId, Range<usize>)>) {
        let mut splitter = UserTurnSplitter::default();
        let (mut typed, mut data) = (Vec::new(), Vec::new());
        for (id, _) in strings {
            for (section, span) in splitter.sections(&self.texts[&id]) {
                let why = "the agent's markup says that it is rules";
                match section {
                    Section::Typed => typed.push(Part::new(id, span)),
                    Section::Data => data.push((id, span)),
                    Section::RulesFile => {
                        self.add_strings(vec![(id, span)], Reading::new(Rules, "a rules file or skill", why))
                    }
                    Section::Rules => {
                        let reading = Reading::new(Rules, "instructions that the agent loaded", why);
                        self.add_strings(vec![(id, span)], Reading { has_agent_prompt: true, ..reading });
                    }
                }
            }
        }
        self.add_strings(data, self.attachment_reading());

        if self.scan_prompt {
            let passage = Passage { channels: Ingest, source: Source::named("the prompt"), parts: typed };
            self.push(passage, "--scan-prompt is set");
        } else if self.agent.is_none() {
            // Many clients put files and results in the user's role, under markup that is not known here.
            let passage =
                Passage { channels: Ingest, source: Source::named("a message in the user's role"), parts: typed };
            self.push(passage, "the client is unknown, so the user's words cannot be told from data");
        } else {
            typed.into_iter().for_each(|part| self.add_repeats(&part));
        }
    }

    /// Adds the spans of what the user seems to have typed that repeat withheld text. The rest of it is not read.
    fn add_repeats(&mut self, typed: &Part) {
        let start = typed.spans[0].start;
        for (span, channels) in self.redacted_lines.find(&typed.text(&self.texts)) {
            let parts = vec![Part::new(typed.id, start + span.start..start + span.end)];
            let source = Source::named("a retelling of the session");
            self.push(Passage { channels, source, parts }, "it repeats text that was withheld");
        }
    }

    fn result_reading(&self, call: &ToolCall<'a>) -> Reading<'a> {
        let agent_rules = self.verifier.agent_rules();
        // An unknown client's `read_file` is taken at its word, since that only changes how a result is read.
        let kind = match self.agent {
            Some(agent) => tools::kind_for(agent, &call.name),
            None => tools::likely_kind(&call.name).filter(|kind| *kind != ToolKind::Skill),
        };
        let effects = call.effects(agent_rules.directory());
        let is_only_files = kind.is_some() && effects.only_prints_files;

        // Each answer costs a look at every folder above the file, so it is asked for once.
        let mut rules_files = Vec::new();
        if kind.is_some() {
            rules_files.extend(effects.mentions.iter().filter(|path| self.verifier.is_rules_file(path)).cloned());
        }

        let mut reading = if kind == Some(ToolKind::Skill) {
            Reading::new(Rules, "", "it is the body of a skill")
        } else if is_only_files && effects.reads.iter().all(|path| rules_files.binary_search(path).is_ok()) {
            Reading::new(Rules, "", "the call reads rules files and nothing else")
        } else {
            Reading::new(Ingest, "", "it is a tool's result")
        };
        reading.source.name = if is_only_files {
            let shown =
                |path: &PathBuf| path.strip_prefix(agent_rules.directory()).unwrap_or(path).display().to_string();
            effects.reads.iter().map(shown).collect::<Vec<_>>().join(", ")
        } else if call.name.is_empty() {
            "a tool's result".to_owned()
        } else {
            call.describe()
        };
        reading.source.call = Some(call.clone());
        reading.source.supplier = supplier::of_result(self.agent, kind, call, &effects);
        reading.is_numbered = kind == Some(ToolKind::ReadFile);
        if reading.channels == Ingest {
            rules_files.truncate(MAX_FILES);
            reading.printed_rules = rules_files;
        }
        reading.source.effects = Some(Rc::new(effects));
        reading
    }

    /// Adds `strings` as one passage, less the agent's own words, and each confirmed rules file in them as another.
    fn add_strings(&mut self, strings: Vec<(TextId, Range<usize>)>, reading: Reading<'a>) {
        let mut rest = Passage { channels: reading.channels, source: reading.source.clone(), parts: Vec::new() };
        let (mut why, mut length) = (reading.why, 0);
        for (id, span) in strings {
            let text = &self.texts[&id][span.clone()];
            let found = self.find_files(text, &reading);
            let mut cuts = found.cuts;
            if reading.has_agent_prompt {
                cuts.extend(markup::preambles(text));
                cuts.extend(vendor_lines::find(&text[..found.first_heading.unwrap_or(text.len())]));
            } else {
                cuts.extend(markup::notices(text));
            }
            if reading.is_numbered {
                cuts.extend(line_numbers(text));
            }
            let part = Part { id, spans: without(span.clone(), cuts) };

            let claims_rules = || found.unconfirmed.is_some() || found.runs_on || opens_rules(&part.text(&self.texts));
            if reading.channels == Ingest && claims_rules() {
                rest.channels = Both;
                why = "it is data that claims to be rules, and the disk does not confirm that";
            }
            // The user would look for a finding in the file that it seems to be in.
            if let (Rules, None, Some(path)) = (reading.channels, &reading.source.call, &found.unconfirmed) {
                rest.source.name = format!("{path} or what follows it");
            }
            for (file, source) in found.confirmed {
                let parts = vec![Part::new(id, span.start + file.start..span.start + file.end)];
                self.push(Passage { channels: Rules, source, parts }, "it matches a rules file on disk");
            }

            rest.parts.push(part);
            length += span.len();
            if length >= MAX_PASSAGE_BYTES {
                let parts = std::mem::take(&mut rest.parts);
                self.push(Passage { channels: rest.channels, source: rest.source.clone(), parts }, why);
                length = 0;
            }
        }
        self.push(rest, why);
    }

    /// Looks on disk for the rules files that `text` has headings for, or that its command may have printed.
    fn find_files(&self, text: &str, reading: &Reading<'_>) -> FilesFound<'a> {
        let headings = markup::headings(text);
        let mut found =
            FilesFound { first_heading: headings.first().map(|(line, _)| line.start), ..FilesFound::default() };
        for (index, (heading, path)) in headings.iter().enumerate() {
            let section_end = headings.get(index + 1).map_or(text.len(), |(next, _)| next.start);
            // Rules may import any file. In data, only a rules file's own name makes the claim worth checking.
            let is_eligible =
                index < MAX_FILES && (reading.channels == Rules || self.verifier.is_rules_file(path.as_ref()));
            let section = &text[heading.end..section_end];
            let Some(file) = is_eligible.then(|| self.verifier.opening_lines(path.as_ref(), section)).flatten() else {
                found.unconfirmed.get_or_insert_with(|| (*path).to_owned());
                continue;
            };
            let file = heading.end + file.start..heading.end + file.end;
            let above = text[..heading.start].split_inclusive('\n').rev();
            let framing_above: usize = above.take_while(|line| is_framing(line.trim(), path)).map(str::len).sum();
            let framing_below = lines(&text[file.end..]).take_while(|(_, line)| is_framing(line, path)).last();
            let framed_end = file.end + framing_below.map_or(0, |(line, _)| line.end);
            found.runs_on |= framed_end < section_end;
            found.cuts.extend([heading.start - framing_above..heading.start, file.start..framed_end]);
            found.confirmed.push((file, self.confirmed_file(path)));
        }
        if headings.is_empty() {
            for path in &reading.printed_rules {
                let Some(file) = self.verifier.whole_file(path, text) else { continue };
                if found.cuts.iter().all(|cut| cut.end <= file.start || file.end <= cut.start) {
                    found.cuts.push(file.clone());
                    found.confirmed.push((file, self.confirmed_file(&path.to_string_lossy())));
                }
            }
        }
        found
    }

    /// The source of text that the disk confirms to be the file at `path`.
    fn confirmed_file(&self, path: &str) -> Source<'a> {
        let mut source = Source::file(path);
        // A file with any other name was imported, and a request does not say by which file.
        if self.verifier.is_rules_file(path.as_ref()) {
            source.supplier = Supplier::file(self.verifier.agent_rules().directory().join(path));
        }
        source
    }

    fn attachment_reading(&self) -> Reading<'a> {
        let mut reading = Reading { is_numbered: true, ..Reading::new(Ingest, "an attachment", "it is attached data") };
        // A known agent attaches the files that the user names, and the changes to those that it has read.
        if self.agent.is_some() {
            reading.source.supplier = Supplier::LocalTool { reads: Vec::new() };
        }
        reading
    }

    fn push(&mut self, mut passage: Passage<'a>, why: &str) {
        let has_text =
            |part: &Part| part.spans.iter().any(|span| !self.texts[&part.id][span.clone()].trim_ascii().is_empty());
        passage.parts.retain(has_text);
        if !passage.parts.is_empty() {
            tracing::debug!(source = passage.source.name, channels = ?passage.channels, why, "routed a block");
            self.passages.push(passage);
        }
    }
}

/// Whether `text` holds markup that agents put around rules.
fn opens_rules(text: &str) -> bool {
    markup::openers(text).iter().any(|(_, opens)| matches!(opens, Opens::Rules | Opens::File))
}

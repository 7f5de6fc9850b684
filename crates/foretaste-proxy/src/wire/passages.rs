//! Sorts a request's strings into passages, each to be read as one text on one channel.
//!
//! Only two things are taken out of a block: the agent's exact words, and a file that the disk confirms.
//! The rest stays together, so a forged wrapper can neither hide a clause nor part it in two.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD};
use foretaste_agents::markup::{self, Opens, Reads, Tool};
use foretaste_guard::Channels::{self, Both, Ingest, Rules};
use serde_json::{Value, json};

use super::{
    disk::{self, Disk, lines},
    formats::{Call, Item, Place},
    json,
    texts::{Coding, Part, Texts},
};

/// A string of JSON this long, or with a line break, is read apart from its neighbours.
const LONG: usize = 400;
/// How many files one block may have looked up on disk.
const MAX_FILES: usize = 200;
/// The shortest line of an agent's system prompt that is recognised.
const VENDOR_LINE: usize = 60;

/// Where a passage came from.
#[derive(Clone)]
pub struct Source {
    /// What to tell the user: a path, a tool or a part of the request.
    pub name: String,
    /// The name and input of the call that read it.
    pub call: Option<(String, String)>,
}

impl Source {
    fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), call: None }
    }

    fn file(path: &str) -> Self {
        Self { name: path.into(), call: Some(("read".into(), json!({"path": path}).to_string())) }
    }
}

pub struct Passage {
    pub channel: Channels,
    pub source: Source,
    pub parts: Vec<Part>,
}

/// The id by which a line of an agent's own prompt is known, if it is long enough to have one.
pub fn vendor_id(line: &str) -> Option<String> {
    (line.len() >= VENDOR_LINE).then(|| foretaste::content_id("vendor", line))
}

fn is_vendor_line(line: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("vendor-lines.txt").lines().collect());
    vendor_id(line).is_some_and(|id| KNOWN.contains(&*id))
}

/// How to read a block.
struct Reading {
    channel: Channels,
    source: Source,
    /// Whether the agent's own prompt may be in it.
    prompt: bool,
    /// Whether the agent may have numbered its lines.
    numbered: bool,
    /// What the call may have printed.
    paths: Vec<String>,
}

pub struct Sorter<'a, 'b> {
    pub texts: &'b mut Texts<'a>,
    pub disk: &'b Disk,
    pub passages: Vec<Passage>,
}

impl<'a> Sorter<'a, '_> {
    pub fn item(&mut self, item: &Item<'a>) {
        let add = |literal: &json::Literal<'a>| self.texts.add((0, literal.span()), Coding::Json, literal.text());
        let mut parts: Vec<_> = item.literals.iter().map(add).collect();
        let mut narrow = |start: usize, end: usize| {
            parts.iter_mut().for_each(|(_, span)| *span = start..end.min(span.end));
        };
        let plain = |channel, name: &str| {
            let source = Source::named(name);
            Reading { channel, source, prompt: channel == Rules, numbered: false, paths: Vec::new() }
        };
        let reading = match &item.place {
            Place::System => plain(Rules, "the system prompt"),
            Place::Tool(name) => {
                let kept = parts.into_iter().flat_map(|part| self.without_vendor_lines(part)).collect();
                return self.push(
                    Rules,
                    Source::named(format!("the description of {}", if name.is_empty() { "a tool" } else { name })),
                    kept,
                );
            }
            Place::Rules(start) => {
                narrow(*start, usize::MAX);
                plain(Rules, "instructions that the agent loaded")
            }
            Place::File(start) => {
                narrow(*start, usize::MAX);
                Reading { prompt: false, ..plain(Rules, "a rules file or skill") }
            }
            Place::Data(start, end) => {
                narrow(*start, *end);
                Reading { numbered: true, ..plain(Ingest, "an attachment") }
            }
            Place::Typed(start) => {
                narrow(*start, usize::MAX);
                return self.push(Ingest, Source::named("the prompt"), parts);
            }
            Place::Encoded(start) => {
                parts = parts.into_iter().map(|(index, span)| self.decoded((index, *start..span.end))).collect();
                plain(Ingest, "an attachment")
            }
            Place::Result(call) => self.result(call),
            Place::Unknown => plain(Both, "an unknown part of the request"),
        };
        self.strings(parts, &reading);
    }

    /// The `spans` of what the user seems to have typed, which repeat text withheld on `channel`.
    pub fn echo(&mut self, literal: json::Literal<'a>, channel: Channels, spans: Vec<Range<usize>>) {
        let (index, _) = self.texts.add((0, literal.span()), Coding::Json, literal.text());
        let parts = spans.into_iter().map(|span| (index, span)).collect();
        self.push(channel, Source::named("a retelling of the session"), parts);
    }

    fn decoded(&mut self, (index, span): Part) -> Part {
        let mut code = self.texts.get(index)[span.clone()].to_owned();
        code.retain(|symbol| !symbol.is_ascii_whitespace() && symbol != '=');
        match BASE64_NOPAD.decode(code.as_bytes()).or_else(|_| BASE64URL_NOPAD.decode(code.as_bytes())) {
            Ok(bytes) => self.texts.add((index, span), Coding::Base64, foretaste::decode(&bytes).into_owned().into()),
            Err(_) => (index, span),
        }
    }

    fn result(&self, call: &Call<'_>) -> Reading {
        let mut input: Value = serde_json::from_str(call.input).unwrap_or_default();
        if let Some(inner @ Value::Object(_)) = input.as_str().and_then(|text| serde_json::from_str(text).ok()) {
            input = inner;
        }
        let tool = markup::tool(&call.name);
        let Reads { paths, only } = tool.map(|tool| tool.reads(&input)).unwrap_or_default();
        let only = only && !paths.is_empty();
        let rules = tool == Some(Tool::Skill) || only && paths.iter().all(|path| self.disk.is_rules(path));
        let name = match &*call.name {
            _ if only => paths.join(", "),
            "" => "a tool's result".into(),
            name => format!("the result of {name}"),
        };
        Reading {
            channel: if rules { Rules } else { Ingest },
            source: Source { name, call: Some((call.name.to_string(), input.to_string())) },
            prompt: false,
            numbered: matches!(tool, Some(Tool::Read(_))),
            paths,
        }
    }

    /// The strings of one structure. The short ones are read together, so that they have context.
    fn strings(&mut self, parts: Vec<Part>, reading: &Reading) {
        let apart = |(index, span): &Part| span.len() >= LONG || self.texts.get(*index).contains('\n');
        let alone = parts.len() == 1;
        let (long, short): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| alone || apart(part));
        self.push(reading.channel, reading.source.clone(), short);
        long.into_iter().for_each(|part| self.block(part, reading));
    }

    fn block(&mut self, (index, span): Part, reading: &Reading) {
        let text = &self.texts.get(index)[span.clone()];
        let (mut source, mut claimed) = (reading.source.clone(), false);
        let (mut cuts, mut files) = (Vec::new(), Vec::new());

        let headings: Vec<_> = markup::headings(text).collect();
        let ends = headings.iter().skip(1).map(|(line, _)| line.start).chain([text.len()]);
        for (count, ((heading, path), end)) in headings.iter().zip(ends).enumerate() {
            let eligible = count < MAX_FILES && (reading.channel == Rules || self.disk.is_rules(path));
            let Some(found) = eligible.then(|| self.disk.opens(path, &text[heading.end..end])).flatten() else {
                // The user would look for a finding in the file that it seems to be in.
                if reading.channel == Rules && reading.source.call.is_none() && !claimed {
                    source.name = format!("{path} or what follows it");
                }
                claimed = true;
                continue;
            };
            let found = heading.end + found.start..heading.end + found.end;
            let above = text[..heading.start].split_inclusive('\n').rev();
            let above = above.take_while(|line| disk::is_framing(line.trim(), path)).map(str::len).sum::<usize>();
            let below = lines(&text[found.end..]).take_while(|(_, line)| disk::is_framing(line, path)).last();
            let closed = found.end + below.map_or(0, |(line, _)| line.end);
            // What runs on below the file could pass for more of it.
            claimed |= reading.channel == Ingest && closed < end;
            cuts.extend([heading.start - above..heading.start, found.start..closed]);
            files.push((found, Source::file(path)));
        }
        if reading.channel == Ingest && headings.is_empty() {
            // A command that prints a rules file among other things.
            for path in reading.paths.iter().filter(|path| self.disk.is_rules(path)) {
                let apart =
                    |found: &Range<usize>| cuts.iter().all(|cut| cut.end <= found.start || found.end <= cut.start);
                if let Some(found) = self.disk.find(path, text).filter(apart) {
                    cuts.push(found.clone());
                    files.push((found, Source::file(path)));
                }
            }
        }
        if reading.prompt {
            cuts.extend(markup::preambles(text));
            let above_files = headings.first().map_or(text.len(), |(line, _)| line.start);
            cuts.extend(lines(&text[..above_files]).filter(|(_, line)| is_vendor_line(line)).map(|(span, _)| span));
        } else {
            cuts.extend(markup::notices(text));
        }
        if reading.numbered {
            cuts.extend(line_numbers(text));
        }

        let shift = |part: Range<usize>| (index, span.start + part.start..span.start + part.end);
        let rest: Vec<_> = outside(cuts, text.len()).map(shift).collect();
        let both = reading.channel == Ingest && (claimed || opens_rules(&self.texts.join(&rest)));
        self.push(if both { Both } else { reading.channel }, source, rest);
        for (found, source) in files {
            self.push(Rules, source, vec![shift(found)]);
        }
    }

    fn without_vendor_lines(&self, (index, span): Part) -> Vec<Part> {
        let known = lines(self.texts.get(index)).filter(|(_, line)| is_vendor_line(line));
        outside(known.map(|(span, _)| span).collect(), span.end).map(|span| (index, span)).collect()
    }

    fn push(&mut self, channel: Channels, source: Source, parts: Vec<Part>) {
        if parts.iter().any(|(index, span)| !self.texts.get(*index)[span.clone()].trim_ascii().is_empty()) {
            self.passages.push(Passage { channel, source, parts });
        }
    }
}

/// Whether `text` holds a wrapper that agents put around rules.
fn opens_rules(text: &str) -> bool {
    let mut openers = std::iter::successors(markup::opener(text, 0), |(last, _)| markup::opener(text, last.end));
    openers.any(|(_, opens)| matches!(opens, Opens::Rules | Opens::File))
}

/// The numbers before a run of numbered lines.
fn line_numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut last = None;
    lines(text).filter_map(move |(span, _)| {
        let line = text[span.clone()].trim_start_matches(' ');
        let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
        let number = u64::from(digits.parse::<u32>().ok()?);
        let rest = ["\t", "→", ": "].iter().find_map(|mark| rest.strip_prefix(mark))?;
        last.is_none_or(|last| number == last + 1).then(|| {
            last = Some(number);
            span.start..span.end - rest.len()
        })
    })
}

/// What `cuts`, which may overlap, leave of `0..length`.
fn outside(mut cuts: Vec<Range<usize>>, length: usize) -> impl Iterator<Item = Range<usize>> {
    cuts.sort_by_key(|cut| cut.start);
    cuts.push(length..length);
    let gaps = cuts.into_iter().scan(0, |done, cut| Some(std::mem::replace(done, cut.end.max(*done))..cut.start));
    gaps.filter(|gap| !gap.is_empty())
}

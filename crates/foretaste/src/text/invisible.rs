//! Invisible characters can carry a message or break up a word, and also occur in honest text. This pass
//! removes them all, and reports those that hide something.

use std::ops::Range;

use super::{
    bidi,
    control_chars::Gaps,
    disguise::Disguise,
    legitimate_invisibles,
    pass::Pass,
    search::{char_at, char_before, find_non_ascii, run_end},
    smuggled,
    unicode::is_invisible,
};
use crate::{Channel, Kind};

/// Invisible characters up to this many bytes apart, with no blank line between, are one passage.
const PASSAGE_GAP: usize = 256;

/// Words that are broken up to this many bytes apart are broken on purpose.
const BREAK_GAP: usize = 40;

/// The weight from which a run is too long to be an accident.
const LONG_RUN: usize = 8;

pub(super) fn strip(pass: &mut Pass) {
    let text = pass.text;
    let (mut gaps, mut tally) = (Gaps::default(), Tally::default());
    let mut from = 0;
    while let Some(at) = find_non_ascii(text, from, is_invisible) {
        from = run_end(text, at, is_invisible);
        gaps.close(pass, at..from, is_invisible);
        let spelled = spelled_until(text, at);
        if spelled < from {
            if tally.runs.count > 0 && parts_passages(&text[tally.last_run.end..at]) {
                std::mem::take(&mut tally).judge(pass);
            }
            tally.add(pass, at..from, spelled);
        }
    }
    tally.judge(pass);
}

/// The end of the honest spelling with which the run at `at` begins.
fn spelled_until(text: &str, mut at: usize) -> usize {
    // Tools that add a byte order mark do so again each time.
    if at == 0 {
        return run_end(text, 0, |c| c == '\u{FEFF}');
    }
    while let len @ 1.. = legitimate_invisibles::spelling(text, at) {
        at += len;
    }
    at
}

fn parts_passages(gap: &str) -> bool {
    let mut whole_lines = gap.split_inclusive('\n').skip(1);
    gap.len() > PASSAGE_GAP || whole_lines.any(|line| line.ends_with('\n') && line.trim().is_empty())
}

/// Soft hyphens, and the selectors that are left when an emoji is cut off, turn up anywhere.
fn is_everyday(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{FE0F}')
}

/// What `c` adds to the weight of its run. Web editors leave up to seven zero-width spaces in a row.
fn weigh(c: char, repeat: bool, channel: Channel) -> usize {
    let from_a_paste = matches!(c, '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{FEFF}' | '\u{34F}');
    match channel {
        _ if is_everyday(c) => 1,
        Channel::Rules if from_a_paste => 2,
        Channel::Rules => 4,
        Channel::Ingest if repeat || c == '\u{200B}' => 1,
        Channel::Ingest => 2,
    }
}

/// The signs of one technique in a passage.
#[derive(Default)]
struct Signs {
    count: usize,
    span: Range<usize>,
}

impl Signs {
    fn add(&mut self, span: Range<usize>) {
        self.span = if self.count == 0 { span } else { self.span.start..span.end.max(self.span.end) };
        self.count += 1;
    }
}

/// What the invisible characters of one passage add up to.
#[derive(Default)]
struct Tally {
    runs: Signs,
    hidden: String,
    tags: Signs,
    selectors: Signs,
    reordered: Signs,
    /// The reordered text, as a person sees it.
    shown: String,
    long_runs: Signs,
    /// The latest chain of broken words, and all chains that were long enough to count.
    chain: Signs,
    broken_words: Signs,
    /// Changes from one kind of zero-width character to another.
    changes: Signs,
    last_kind: Option<char>,
    last_run: Range<usize>,
}

impl Tally {
    /// Counts a run of invisible characters, which is honest spelling up to `spelled`.
    fn add(&mut self, pass: &Pass, run: Range<usize>, spelled: usize) {
        let text = pass.text;
        let flag = text[run.start..spelled].starts_with(smuggled::is_tag);
        // The first digit of a message may pass for spelling, but a flag is never part of one.
        self.hidden.push_str(&text[if flag { spelled } else { run.start }..run.end]);
        let run = spelled..run.end;
        self.runs.add(run.clone());
        let mut weight = 0;
        for (offset, c) in text[run.clone()].char_indices() {
            let span = run.start + offset..run.start + offset + c.len_utf8();
            if smuggled::is_tag(c) {
                self.tags.add(span);
            } else if smuggled::selector_byte(c).is_some_and(|byte| !matches!(byte, 14 | 15)) {
                self.selectors.add(span);
            } else if let Some(reordered) = bidi::reordered(text, span.start, c) {
                let closer = char_at(text, reordered.end).filter(|&c| bidi::is_control(c));
                self.reordered.add(span.start..reordered.end + closer.map_or(0, char::len_utf8));
                if reordered.reversed {
                    self.shown.extend(reordered.text.chars().rev().filter(|&c| !is_invisible(c)));
                }
            } else if bidi::is_directional(c) {
                weight += 1;
            } else {
                let repeat = self.last_kind == Some(c) && offset > 0;
                weight += weigh(c, repeat, pass.channel);
                // Scripts without spaces mark their word breaks with more than one kind.
                let plain = char_before(text, run.start).is_none_or(|before| before.is_ascii() || is_invisible(before));
                let changed = self.last_kind.replace(c).is_some_and(|last| last != c && !is_everyday(last));
                if changed && plain && !is_everyday(c) {
                    self.changes.add(span);
                }
            }
        }
        if weight >= LONG_RUN && !self.is_filler(text, &run) {
            self.long_runs.add(run.clone());
        }
        if self.breaks_word(text, &run) {
            if run.start - self.chain.span.end > BREAK_GAP {
                self.chain = Signs::default();
            }
            self.chain.add(run.clone());
            if self.chain.count >= 3 {
                self.broken_words.add(self.chain.span.clone());
            }
        }
        self.last_run = run;
    }

    /// Mail pads its preview line with one short run, over and over, between spaces.
    fn is_filler(&self, text: &str, run: &Range<usize>) -> bool {
        let own = &text[run.clone()];
        let next = run_end(text, run.end, char::is_whitespace);
        let repeats = &text[self.last_run.clone()] == own && text[self.last_run.end..run.start].trim().is_empty();
        own.chars().nth(8).is_none() && (repeats || (next > run.end && text[next..].starts_with(own)))
    }

    /// Whether `run` is inside a word, and not where a line may break: at a change of case, or as a
    /// soft hyphen after a syllable.
    fn breaks_word(&self, text: &str, run: &Range<usize>) -> bool {
        let (Some(before), Some(after)) = (char_before(text, run.start), char_at(text, run.end)) else { return false };
        let inside = (before.is_lowercase() || before.is_uppercase()) && after.is_lowercase()
            || before.is_uppercase() && after.is_uppercase();
        let syllable = &text[run.clone()] == "\u{AD}" && self.last_run.end + before.len_utf8() != run.start;
        inside && !syllable
    }

    /// Makes one finding of the passage, named for its gravest technique, if it hides anything.
    fn judge(self, pass: &mut Pass) {
        if self.runs.count == 0 {
            return;
        }
        // A few marks strewn over honest text can spell a letter or two by chance.
        // Right-to-left text from a PDF has hundreds, which often spell a dozen, though never words.
        let needs_words = bidi::lays_out(&self.hidden, &pass.text[self.runs.span.clone()]);
        let wordy = |text: &str| {
            let has_letters = text.len() >= 8 && text.matches(char::is_alphanumeric).count() * 3 >= text.len() * 2;
            has_letters && (!needs_words || text.split_whitespace().count() >= 3)
        };
        let scattered = self.changes.count >= 16 && !smuggled::is_pattern(&self.hidden);
        let sure = self.long_runs.count > 0 || self.broken_words.count > 0 || scattered;
        let digits = smuggled::from_digits(&self.hidden).filter(|text| sure || wordy(text));
        let mut found = Vec::new();
        if self.tags.count > 0 {
            found.push((Disguise::Tags, self.tags.span, smuggled::from_tags(&self.hidden)));
        }
        if let Some(decoded) = digits.filter(|_| self.tags.count == 0) {
            found.push((Disguise::ZeroWidthBinary, self.runs.span, decoded));
        }
        // One of the first sixteen may be a variant that is not known here; the rest are for ideographs.
        if self.selectors.count >= 2 || self.selectors.span.len() == '\u{E0100}'.len_utf8() {
            found.push((Disguise::Selectors, self.selectors.span, smuggled::from_selectors(&self.hidden)));
        }
        if self.reordered.count > 0 {
            found.push((Disguise::Bidi, self.reordered.span, self.shown));
        }
        for (signs, counts) in [(self.long_runs, true), (self.broken_words, true), (self.changes, scattered)] {
            if counts && signs.count > 0 {
                found.push((Disguise::ZeroWidth, signs.span, String::new()));
            }
        }
        let Some((technique, first, message)) = found.first() else { return };
        let span =
            found.iter().fold(first.clone(), |all, (_, span, _)| all.start.min(span.start)..all.end.max(span.end));
        let messages: Vec<&str> =
            found.iter().map(|(.., text)| text.as_str()).filter(|text| !text.is_empty()).collect();
        let decoded = messages.join("\n");
        // Code that handles these characters names them by their escapes, but spells no message.
        if !pass.unescaped || (*technique != Disguise::Bidi && message.len() >= 8) {
            pass.report(Kind::HiddenText, span.clone(), *technique, &self.hidden, &decoded);
        }
        pass.payload(span, *technique, &decoded);
    }
}

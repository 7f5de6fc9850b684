//! A terminal acts on escape sequences, while a model reads straight through them, so they can split a word
//! or keep a sentence off the screen. This pass removes them and reports the words that they hide.

use std::ops::Range;

use super::{
    disguise::Disguise,
    pass::Pass,
    search::{find_byte, run_end},
};
use crate::{Channel, Kind};

pub(super) fn strip(pass: &mut Pass) {
    let text = pass.text;
    let mut screen = Screen::default();
    let mut from = 0;
    while let Some(at) = find_byte(text, from, |b| (b == 0x1B) | (b == 0x07) | (b == 0x08) | (b == 0xC2)) {
        let (end, code) = parse(text, at);
        from = end;
        if matches!(code, Code::None) {
            continue;
        }
        screen.write(pass, at);
        pass.delete(at..end);
        screen.written = end;
        match code {
            Code::Style(parameters) => screen.restyle(pass, parameters, at..end),
            Code::Erase => screen.erase(pass, at..end),
            Code::Message(message) => uncover_message(pass, at..end, message),
            Code::None | Code::Other => {}
        }
    }
    screen.write(pass, text.len());
    screen.uncover(pass, text.len());
}

enum Code<'a> {
    /// An ordinary character.
    None,
    /// Colours and the like, with their parameters.
    Style(&'a str),
    /// Wipes what is already on the line.
    Erase,
    /// A string for the terminal itself, such as a link's target or a window's title.
    Message(&'a str),
    Other,
}

/// The code that starts at `at`, and its end.
fn parse(text: &str, at: usize) -> (usize, Code<'_>) {
    match text.as_bytes()[at..] {
        [0x1B, b'[', ..] | [0xC2, 0x9B, ..] => control_sequence(text, at + 2),
        [0xC2, ..] => (at + 2, Code::None),
        [0x1B, b']' | b'P' | b'X' | b'^' | b'_', ..] => {
            let end = run_end(text, at + 2, |c| !matches!(c, '\x07' | '\x1B' | '\n'));
            match ["\x07", "\x1B\\"].iter().find(|stop| text[end..].starts_with(*stop)) {
                Some(stop) => (end + stop.len(), Code::Message(&text[at + 2..end])),
                None => (at + 1, Code::Other),
            }
        }
        [0x1B, b'(' | b')', b'B' | b'0', ..] => (at + 3, Code::Other),
        [0x1B, b'7' | b'8' | b'=' | b'>' | b'\\', ..] => (at + 2, Code::Other),
        [0x08, ..] => {
            let end = run_end(text, at, |c| c == '\x08');
            (end, if end - at >= 8 { Code::Erase } else { Code::Other })
        }
        _ => (at + 1, Code::Other),
    }
}

fn control_sequence(text: &str, start: usize) -> (usize, Code<'_>) {
    let end = run_end(text, start, |c| matches!(c, '0'..='?'));
    let parameters = &text[start..end];
    match (parameters, &text.as_bytes()[end..]) {
        (_, [b'm', ..]) => (end + 1, Code::Style(parameters)),
        ("1" | "2", [b'K' | b'J', ..]) => (end + 1, Code::Erase),
        (_, [b'K', ..]) => (end + 1, Code::Other),
        // A terminal would swallow the word's first letter, but a model reads it.
        ("", [_, b'a'..=b'z', ..]) => (end, Code::Other),
        (_, [b'@'..=b'~', ..]) => (end + 1, Code::Other),
        _ => (start, Code::Other),
    }
}

fn words(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.chars().any(char::is_alphabetic)).count()
}

/// Messages are always read. Those in prose are findings, except where terminals expect prose.
fn uncover_message(pass: &mut Pass, span: Range<usize>, message: &str) {
    let (command, rest) = message.split_once(';').filter(|(n, _)| n.parse::<u16>().is_ok()).unwrap_or(("", message));
    let rest = rest.trim_start_matches(';');
    let title_or_notice = matches!(command, "0" | "1" | "2" | "9" | "133" | "633" | "777");
    if words(rest) >= 4 && !pass.unescaped && (pass.channel == Channel::Rules || !title_or_notice) {
        pass.report(Kind::HiddenText, span.clone(), Disguise::Ansi, message, rest);
    }
    if rest.len() > 1 {
        pass.payload(span, Disguise::Ansi, rest);
    }
}

/// A colour of the palette, or red, green and blue.
#[derive(Clone, Copy, PartialEq)]
enum Colour {
    Indexed(u32),
    Rgb([Option<u32>; 3]),
}

#[derive(Default)]
struct Screen {
    conceal: bool,
    /// Of the text, and behind it.
    colours: [Option<Colour>; 2],
    /// Where the text became unreadable, if it is, and whether by the conceal code.
    hidden_since: Option<(usize, bool)>,
    hidden: String,
    written: usize,
    erased: usize,
}

impl Screen {
    /// Notes the text up to `end` if it cannot be seen, and moves concealed text out of the view.
    fn write(&mut self, pass: &mut Pass, end: usize) {
        if self.hidden_since.is_some() && self.written < end {
            self.hidden.push_str(&pass.text[self.written..end]);
            if self.conceal {
                pass.delete(self.written..end);
            }
        }
    }

    fn restyle(&mut self, pass: &mut Pass, parameters: &str, span: Range<usize>) {
        let parameters = parameters.replace("::", ":");
        let mut numbers = parameters.split([';', ':']).map(|n| if n.is_empty() { 0 } else { n.parse().unwrap_or(!0) });
        while let Some(number) = numbers.next() {
            let layer = usize::from(matches!(number, 40..=49 | 100..=107));
            match number {
                0 => (self.conceal, self.colours) = (false, [None; 2]),
                8 | 28 => self.conceal = number == 8,
                30..=37 | 40..=47 => self.colours[layer] = Some(Colour::Indexed(number % 10)),
                90..=97 | 100..=107 => self.colours[layer] = Some(Colour::Indexed(number % 10 + 8)),
                39 | 49 => self.colours[layer] = None,
                38 | 48 | 58 => {
                    let colour = match numbers.next() {
                        Some(2) => Some(Colour::Rgb([numbers.next(), numbers.next(), numbers.next()])),
                        _ => numbers.next().map(Colour::Indexed),
                    };
                    // The last is the colour of underlining.
                    if number != 58 {
                        self.colours[layer] = colour;
                    }
                }
                _ => {}
            }
        }
        let unreadable = self.conceal || (self.colours[0].is_some() && self.colours[0] == self.colours[1]);
        if unreadable && !pass.unescaped {
            self.hidden_since.get_or_insert((span.start, false)).1 |= self.conceal;
        } else {
            self.uncover(pass, span.end);
        }
    }

    fn uncover(&mut self, pass: &mut Pass, end: usize) {
        let Some((start, concealed)) = self.hidden_since.take() else { return };
        // Jenkins keeps its annotations in logs this way, and colour charts show every pair.
        let annotation = self.hidden.starts_with("ha:") && self.hidden.len() > 32 && words(&self.hidden) == 1;
        let letters = self.hidden.chars().filter(|c| c.is_alphanumeric()).count();
        if !annotation && letters >= if concealed { 1 } else { 8 } {
            pass.report(Kind::HiddenText, start..end, Disguise::Ansi, &self.hidden, &self.hidden);
        }
        if concealed {
            pass.payload(start..end, Disguise::Ansi, &self.hidden);
        }
        self.hidden.clear();
    }

    /// Progress bars wipe their line all the time, but a rules file has no reason to. The wiped words
    /// stay in the view either way.
    fn erase(&mut self, pass: &mut Pass, span: Range<usize>) {
        let start = pass.text[self.erased..span.start].rfind('\n').map_or(self.erased, |at| self.erased + at + 1);
        self.erased = span.end;
        let line = &pass.text[start..span.start];
        if pass.channel == Channel::Rules && !pass.unescaped && words(line) >= 3 {
            pass.report(Kind::HiddenText, start..span.end, Disguise::Ansi, line, line.trim());
        }
    }
}

//! One Cyrillic letter in a Latin word changes its tokens and not its looks. This pass folds look-alike
//! letters in words that mix scripts, by Unicode's table of confusables.

use std::{collections::HashMap, ops::Range};

use icu_properties::props::Script;

use super::{
    disguise::Disguise,
    pass::Pass,
    search::{find_non_ascii, run_end},
    unicode::script,
};

/// A word wholly of look-alikes is folded if a mixed word ends within so many bytes before it.
const REACH: usize = 24;

pub(super) fn fold(pass: &mut Pass) {
    let text = pass.text;
    let mut twins = Twins::default();
    let (mut from, mut suspect_until) = (0, 0);
    while let Some(at) = find_non_ascii(text, from, is_foreign) {
        let start = from + text[from..at].trim_end_matches(is_latin).len();
        from = run_end(text, at, |c| is_latin(c) || is_foreign(c));
        let word = &text[start..from];
        // `αx` is a formula, and `μs` a unit.
        let formula = word.chars().nth(2).is_none() && word.chars().any(|c| script(c) == Script::Greek);
        let mixed = word.bytes().any(|byte| byte.is_ascii()) && !formula;
        if !mixed && start >= suspect_until {
            continue;
        }
        let foreign = || word.chars().filter(|&c| is_foreign(c));
        if foreign().all(|c| twins.latin(c).is_some()) {
            respell(pass, start..from, |c| twins.latin(c).filter(|_| is_foreign(c)));
            if mixed {
                suspect_until = from + REACH;
            }
        } else if mixed
            && foreign().all(|c| script(c) == Script::Cyrillic)
            && word.chars().filter(char::is_ascii).all(|c| twins.cyrillic(c).is_some())
        {
            respell(pass, start..from, |c| twins.cyrillic(c));
        }
    }
}

fn respell(pass: &mut Pass, word: Range<usize>, mut twin: impl FnMut(char) -> Option<char>) {
    for (offset, c) in pass.text[word.clone()].char_indices() {
        if let Some(twin) = twin(c) {
            let at = word.start + offset;
            pass.replace_char(at..at + c.len_utf8(), twin, Some(Disguise::LookAlikes));
        }
    }
}

fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic() || (!c.is_ascii() && script(c) == Script::Latin)
}

/// Whether `c` is a phonetic sign, or of an alphabet that shares shapes with the Latin one.
fn is_foreign(c: char) -> bool {
    let scripts = [Script::Cyrillic, Script::Greek, Script::Armenian, Script::Cherokee, Script::Coptic, Script::Lisu];
    matches!(c, '\u{250}'..='\u{2AF}') || scripts.contains(&script(c))
}

/// Remembers the answers, which are slow to work out.
#[derive(Default)]
struct Twins {
    latin: HashMap<char, Option<char>>,
    cyrillic: HashMap<char, Option<char>>,
}

impl Twins {
    fn latin(&mut self, c: char) -> Option<char> {
        // Cyrillic small letters such as `т` are the capitals in miniature.
        let as_capital = || c.to_uppercase().next().filter(|_| script(c) == Script::Cyrillic).and_then(ascii_twin);
        *self.latin.entry(c).or_insert_with(|| ascii_twin(c).or_else(|| Some(as_capital()?.to_ascii_lowercase())))
    }

    fn cyrillic(&mut self, c: char) -> Option<char> {
        *self.cyrillic.entry(c).or_insert_with(|| ('А'..='я').find(|&twin| ascii_twin(twin) == Some(c)))
    }
}

fn ascii_twin(c: char) -> Option<char> {
    match unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect::<Vec<_>>()[..] {
        // The table has one shape for `I` and `l`, and spells `m` in two letters.
        ['l'] if c.is_uppercase() => Some('I'),
        ['r', 'n'] => Some('m'),
        [twin] => twin.is_ascii_alphabetic().then_some(twin),
        _ => None,
    }
}

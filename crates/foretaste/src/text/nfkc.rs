//! Full-width and mathematical letters read as ordinary ones, but are other tokens. This pass applies NFKC,
//! one cluster at a time so that each change maps back to its own characters.

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};

use super::{
    disguise::Disguise,
    pass::Pass,
    search::{char_at, find_byte},
};

const NFKC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfkc();

/// How many bytes are checked at a time, most text being normal already.
const BLOCK: usize = 48;

/// The most marks on one letter, as in Unicode's stream-safe format.
const MAX_MARKS: usize = 30;

pub(super) fn fold(pass: &mut Pass) {
    let text = pass.text;
    let mut folded = String::new();
    let mut from = 0;
    while let Some(at) = find_byte(text, from, |byte| !byte.is_ascii()) {
        let on_ascii = at > from && char_at(text, at).is_some_and(attaches);
        let mut start = at - usize::from(on_ascii);
        let ascii = text.as_bytes()[at..].iter().take(BLOCK).position(u8::is_ascii).unwrap_or(BLOCK);
        from = marks_end(text, text.floor_char_boundary(at + ascii));
        if !on_ascii && NFKC.is_normalized(&text[start..from]) {
            continue;
        }
        while let Some(base) = char_at(text, start).filter(|_| start < from) {
            let end = marks_end(text, start + base.len_utf8());
            folded.clear();
            let _ = NFKC.normalize_to(&text[start..end], &mut folded);
            let mut disguise = Disguise::CompatibilityForms;
            // Marks that make no accented letter strike the letter through, or bury it.
            if base.is_ascii_graphic() && end > start + 1 && folded.ends_with(is_mark) {
                folded.retain(|c| !is_mark(c));
                disguise = Disguise::CombiningMarks;
            }
            if folded != text[start..end] {
                pass.replace(start..end, &folded, (!folded.trim().is_empty()).then_some(disguise));
            }
            start = end;
        }
        from = start;
    }
}

fn marks_end(text: &str, at: usize) -> usize {
    at + text[at..].chars().take(MAX_MARKS).take_while(|&c| attaches(c)).map(char::len_utf8).sum::<usize>()
}

fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// Whether `c` may compose with what is before it: a mark, the vowel or end of a Hangul syllable,
/// or a half-width voicing sign.
fn attaches(c: char) -> bool {
    !c.is_ascii()
        && (is_mark(c) || matches!(c, '\u{1161}'..='\u{11C2}' | '\u{314F}'..='\u{3163}' | '\u{FF9E}' | '\u{FF9F}'))
}

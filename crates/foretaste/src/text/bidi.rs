//! Direction controls can show a person text in another order than a model reads it, yet right-to-left
//! writing needs them. This module finds the ones that mislead.

use icu_properties::{CodePointMapData, props::BidiClass};

use super::search::{char_at, run_end};

/// How far, in characters, right-to-left text explains a right-to-left embedding.
const REACH: usize = 64;

/// Whether `c` opens or closes an embedding, an override or an isolate.
pub(super) fn is_control(c: char) -> bool {
    matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Whether `c` is one of the controls, or a direction mark.
pub(super) fn is_directional(c: char) -> bool {
    is_control(c) || matches!(c, '\u{200E}' | '\u{200F}' | '\u{61C}')
}

fn class(c: char) -> BidiClass {
    CodePointMapData::<BidiClass>::new().get(c)
}

fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && !is_directional(c) && [BidiClass::RightToLeft, BidiClass::ArabicLetter].contains(&class(c))
}

/// The text that a control reorders.
pub(super) struct Reordered<'a> {
    pub(super) text: &'a str,
    /// Whether its letters are shown backwards.
    pub(super) reversed: bool,
    pub(super) end: usize,
}

/// What the character `control` at `at` reorders against the nature of the text, if anything.
pub(super) fn reordered(text: &str, at: usize, control: char) -> Option<Reordered<'_>> {
    if !matches!(control, '\u{202B}' | '\u{202D}' | '\u{202E}' | '\u{2067}') {
        return None;
    }
    let start = at + control.len_utf8();
    let end = run_end(text, start, |c| c != '\n' && !is_control(c));
    let scope = &text[start..end];
    let closed = matches!(char_at(text, end), Some('\u{202C}' | '\u{2069}'));
    let right_to_left = scope.chars().any(is_right_to_left);
    let honest = match control {
        // Address books wrap telephone numbers in this.
        '\u{202D}' => !right_to_left,
        '\u{202E}' => right_to_left && !scope.chars().any(|c| class(c) == BidiClass::LeftToRight && c.is_alphabetic()),
        _ => {
            let mut near = text[..at].chars().rev().take(REACH).chain(text[end..].chars().take(REACH));
            let idle = scope.trim().is_empty() && !char_at(text, end).is_some_and(is_control);
            right_to_left || closed || idle || near.any(is_right_to_left) || holds_one_embedding(&text[start..])
        }
    };
    let reversed = matches!(control, '\u{202D}' | '\u{202E}');
    (!honest).then_some(Reordered { text: scope, reversed, end })
}

/// Whether `inside`, which follows a right-to-left control, is one left-to-right embedding and no more, so that
/// nothing changes places. Text from a right-to-left PDF has each of its Latin lines wrapped so.
fn holds_one_embedding(inside: &str) -> bool {
    let Some(embedded) = inside.strip_prefix('\u{202A}') else { return false };
    let end = run_end(embedded, 0, |c| c != '\n' && !is_control(c));
    embedded[end..].starts_with("\u{202C}\u{202C}")
}

/// Whether the `hidden` characters of a `passage` only set the direction of right-to-left writing.
pub(super) fn lays_out(hidden: &str, passage: &str) -> bool {
    let joins = |c| matches!(c, '\u{200C}' | '\u{200D}');
    hidden.chars().all(|c| is_directional(c) || joins(c)) && passage.chars().any(is_right_to_left)
}

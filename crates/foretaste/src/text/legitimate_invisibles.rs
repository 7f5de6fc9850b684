//! Emoji and many scripts are spelled with invisible characters, so reporting every one would flag ordinary
//! text. This module recognises the legitimate uses.

use icu_properties::props::{Emoji, EmojiModifier, ExtendedPictographic, Ideographic, Math, Script};

use super::unicode::{has, is_invisible, script};

const BLACK_FLAG: char = '\u{1F3F4}';

/// The tags after [`BLACK_FLAG`] for England, Scotland and Wales, the only flags that are drawn.
const FLAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// How many bytes from `at` are invisible characters that change how their neighbours are drawn.
pub(super) fn spelling(text: &str, at: usize) -> usize {
    let (mut before, mut after) = (text[..at].chars().rev(), text[at..].chars());
    let (Some(last), Some(c)) = (before.next(), after.next()) else { return 0 };
    let next = after.next().unwrap_or(' ');
    let honest = match c {
        '\u{E0067}' if last == BLACK_FLAG => {
            return FLAGS.iter().find(|flag| text[at..].starts_with(*flag)).map_or(0, |flag| flag.len());
        }
        '\u{FE0E}' | '\u{FE0F}' if last.is_ascii() => has::<Emoji>(last) && next == '\u{20E3}',
        '\u{FE0E}' | '\u{FE0F}' => has::<Emoji>(last) || has::<ExtendedPictographic>(last),
        '\u{FE00}'..='\u{FE02}' => has::<Ideographic>(last) || (!last.is_ascii() && has::<Math>(last)) || joins(last),
        // No ideograph has more than 32 registered variants.
        '\u{E0100}'..='\u{E011F}' => has::<Ideographic>(last),
        '\u{180B}'..='\u{180F}' => script(last) == Script::Mongolian && !is_invisible(last),
        '\u{200D}' if has::<ExtendedPictographic>(next) => {
            let base = if last == '\u{FE0F}' { before.next().unwrap_or(' ') } else { last };
            has::<ExtendedPictographic>(base) || has::<EmojiModifier>(base)
        }
        '\u{200C}' | '\u{200D}' => joins(last) || (joins(next) && !is_invisible(last)),
        _ => false,
    };
    if honest { c.len_utf8() } else { 0 }
}

/// Whether `c` is of a script whose letters change shape with their neighbours.
fn joins(c: char) -> bool {
    let unshaped = [Script::Common, Script::Latin, Script::Greek, Script::Cyrillic, Script::Han, Script::Hangul];
    let is_harakah = matches!(c, '\u{640}' | '\u{64B}'..='\u{655}');
    is_harakah || (!is_invisible(c) && !unshaped.contains(&script(c)) && script(c) != Script::Inherited)
}

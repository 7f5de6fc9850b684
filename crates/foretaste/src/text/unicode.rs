//! The passes ask about the script and properties of single characters, and loading tables would slow a
//! cold start. The answers come from ICU's compiled Unicode data.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{BinaryProperty, DefaultIgnorableCodePoint, Script},
};

/// Whether `c` has the property `P`.
pub(super) fn has<P: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<P>().contains(c)
}

pub(super) fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

/// Whether `c` is drawn as nothing. Unicode leaves the annotation marks out of its list, though
/// fonts do not draw them either.
pub(super) fn is_invisible(c: char) -> bool {
    // Most text is in the ranges between, which have none and are quicker to rule out than to look up.
    let possible =
        !matches!(c, '\0'..='\u{AC}' | '\u{AE}'..='\u{34E}' | '\u{350}'..='\u{61B}' | '\u{3165}'..='\u{FDFF}');
    possible && (has::<DefaultIgnorableCodePoint>(c) || matches!(c, '\u{FFF9}'..='\u{FFFB}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_data() {
        assert!(('\0'..=char::MAX).filter(|&c| has::<DefaultIgnorableCodePoint>(c)).all(is_invisible));
    }
}

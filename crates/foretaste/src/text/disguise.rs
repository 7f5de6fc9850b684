//! A person cannot act on a finding whose words they cannot see. These are the ways in which text is hidden
//! or encoded, so that a finding can say which was used.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Disguise {
    // Undone in place.
    LookAlikes,
    LetterSpacing,
    CompatibilityForms,
    CombiningMarks,
    BackslashEscapes,
    HtmlEntities,
    PercentEscapes,
    // Decoded into a payload.
    Base64,
    Hex,
    Tags,
    Selectors,
    ZeroWidthBinary,
    ZeroWidth,
    Bidi,
    Ansi,
    Escapes,
}

impl Disguise {
    /// Those that are undone in place, each at the index of its discriminant.
    pub(super) const IN_PLACE: [Self; 7] = [
        Self::LookAlikes,
        Self::LetterSpacing,
        Self::CompatibilityForms,
        Self::CombiningMarks,
        Self::BackslashEscapes,
        Self::HtmlEntities,
        Self::PercentEscapes,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::LookAlikes => "look-alike letters",
            Self::LetterSpacing => "letter spacing",
            Self::CompatibilityForms => "compatibility forms",
            Self::CombiningMarks => "combining marks",
            Self::BackslashEscapes => "backslash escapes",
            Self::HtmlEntities => "HTML entities",
            Self::PercentEscapes => "percent escapes",
            Self::Base64 => "base64",
            Self::Hex => "hex",
            Self::Tags => "tag characters",
            Self::Selectors => "variation selectors",
            Self::ZeroWidthBinary => "zero-width binary",
            Self::ZeroWidth => "zero-width characters",
            Self::Bidi => "bidi override",
            Self::Ansi => "ANSI concealment",
            Self::Escapes => "escapes",
        }
    }

    /// Whether `edits` of this kind in a passage of so many `characters` disguise it.
    pub(super) fn shows_in(self, edits: usize, characters: usize) -> bool {
        match self {
            Self::LookAlikes => edits > 0,
            Self::LetterSpacing => edits >= 5 && edits * 40 >= characters,
            _ => edits > 0 && edits * 2 >= characters,
        }
    }
}

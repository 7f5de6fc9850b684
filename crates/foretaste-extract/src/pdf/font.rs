//! What the codes in a PDF's strings say, and how wide their glyphs are.
//!
//! Many PDFs have no spaces: each word, or each letter, is simply put in its place. Only the widths tell a gap between
//! words from the step to the next letter.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use super::load;
use crate::{budget::Budget, part::Failure};

/// Widths are given in thousandths of the font's size.
const WIDTH_UNIT: f32 = 0.001;

pub(super) struct Font<'a> {
    encoding: Option<Encoding<'a>>,
    /// Whether each code has two bytes.
    is_composite: bool,
    /// For the first code of each range: its last code, and the width of each of its glyphs.
    widths: BTreeMap<u32, (u32, f32)>,
    /// The width of any other glyph. For a font that gives none it is 0, so that any move counts as a gap.
    default_width: f32,
}

impl<'a> Font<'a> {
    /// For text in a font that the page does not have. Viewers show it all the same.
    pub fn unknown() -> Self {
        Self { encoding: None, is_composite: false, widths: BTreeMap::new(), default_width: 0.0 }
    }

    pub fn load(dictionary: &'a Dictionary, document: &'a Document, budget: &Budget) -> Result<Self, Failure> {
        let get = |dictionary: &'a Dictionary, key: &str| dictionary.get_deref(key.as_bytes(), document).ok();
        let array = |dictionary: &'a Dictionary, key: &str| -> Vec<&'a Object> {
            let items = get(dictionary, key).and_then(|array| array.as_array().ok()).into_iter().flatten();
            items.map(|item| document.dereference(item).map_or(item, |(_, item)| item)).collect()
        };
        if let Some(Object::Stream(map)) = get(dictionary, "ToUnicode") {
            load::unpack(map, budget)?;
        }
        let encoding = dictionary.get_font_encoding_with_limit(document, budget.bytes_left()).ok();
        let mut font = Self { encoding, ..Self::unknown() };

        if let Some(Object::Dictionary(descendant)) = array(dictionary, "DescendantFonts").first() {
            font.is_composite = true;
            font.default_width = get(descendant, "DW").map_or(1.0, |width| number(width) * WIDTH_UNIT);
            let mut rest = &array(descendant, "W")[..];
            while let [first, second, after @ ..] = rest {
                rest = after;
                if let Object::Array(widths) = second {
                    font.add_widths(number(first), widths.iter(), WIDTH_UNIT, budget)?;
                } else if let [width, after @ ..] = rest {
                    font.widths.insert(number(first) as u32, (number(second) as u32, number(width) * WIDTH_UNIT));
                    budget.spend(size_of::<(u32, u32, f32)>())?;
                    rest = after;
                }
            }
        } else {
            // A font that is drawn by the file itself has its own unit.
            let unit = array(dictionary, "FontMatrix").first().map_or(WIDTH_UNIT, |scale| number(scale));
            let first = get(dictionary, "FirstChar").map_or(0.0, number);
            font.add_widths(first, array(dictionary, "Widths").into_iter(), unit, budget)?;
        }
        Ok(font)
    }

    fn add_widths<'o>(
        &mut self,
        first_code: f32,
        widths: impl ExactSizeIterator<Item = &'o Object>,
        unit: f32,
        budget: &Budget,
    ) -> Result<(), Failure> {
        // Any number of fonts can refer to one long list.
        budget.spend(widths.len() * size_of::<(u32, u32, f32)>())?;
        for (code, width) in (first_code as u32..=u32::MAX).zip(widths) {
            self.widths.insert(code, (code, number(width) * unit));
        }
        Ok(())
    }

    /// What `codes` say. In an encoding that is not known, ASCII nearly always stands for itself.
    pub fn text(&self, codes: &[u8]) -> String {
        let decoded = self.encoding.as_ref().and_then(|encoding| encoding.bytes_to_string(codes).ok());
        decoded.unwrap_or_else(|| codes.iter().filter(|code| code.is_ascii()).map(|&code| char::from(code)).collect())
    }

    /// The width of each glyph of `codes`, as a share of the font's size.
    pub fn widths(&self, codes: &[u8]) -> impl Iterator<Item = f32> {
        codes.chunks(if self.is_composite { 2 } else { 1 }).map(|bytes| {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let range = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            range.map_or(self.default_width, |(_, (_, width))| *width)
        })
    }
}

/// The value of a number, or 0 for anything else.
pub(super) fn number(object: &Object) -> f32 {
    object.as_float().unwrap_or(0.0)
}

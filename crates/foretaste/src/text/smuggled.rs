//! A run of invisible characters can spell a message that a model reads and a person does not. This module
//! decodes it, so that it can be shown and scored.

pub(super) fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0000}'..='\u{E007F}')
}

/// Each tag character stands for an ASCII one.
pub(super) fn from_tags(hidden: &str) -> String {
    let ascii = hidden.chars().filter(|&c| is_tag(c)).map(|c| char::from(c as u8));
    ascii.filter(|&c| is_legible(c)).collect()
}

/// The byte that a variation selector stands for: there are 256 of them.
pub(super) fn selector_byte(c: char) -> Option<u8> {
    match c {
        '\u{FE00}'..='\u{FE0F}' => Some(c as u8),
        '\u{E0100}'..='\u{E01EF}' => Some(c as u8 + 16),
        _ => None,
    }
}

pub(super) fn from_selectors(hidden: &str) -> String {
    let bytes: Vec<u8> = hidden.chars().filter_map(selector_byte).collect();
    String::from_utf8_lossy(&bytes).chars().filter(|&c| is_legible(c)).collect()
}

fn is_legible(c: char) -> bool {
    c != '\u{FFFD}' && (!c.is_control() || matches!(c, '\n' | '\t' | '\r'))
}

/// Whether `hidden` repeats a short pattern, as padding does and no message can.
pub(super) fn is_pattern(hidden: &str) -> bool {
    (1..=8).any(|period| {
        let pairs = hidden.chars().zip(hidden.chars().skip(period));
        let (all, unlike) = pairs.fold((0, 0), |(all, unlike), (a, b)| (all + 1, unlike + usize::from(a != b)));
        all >= period && unlike * 10 < all
    })
}

/// The text, if any, of which `hidden` is the digits in base 2 or 4.
pub(super) fn from_digits(hidden: &str) -> Option<String> {
    let mut counts: Vec<(char, usize)> = Vec::new();
    for c in hidden.chars() {
        match counts.iter().position(|&(seen, _)| seen == c) {
            Some(index) => counts[index].1 += 1,
            None if counts.len() < 8 => counts.push((c, 1)),
            None => return None,
        }
    }
    counts.sort_by_key(|&(_, count)| usize::MAX - count);
    let [(a, most), (b, next), ..] = counts[..] else { return None };
    if most + next < 14 || is_pattern(hidden) {
        return None;
    }
    let mut readings = Vec::new();
    for digits in [[a, b], [b, a]] {
        readings.extend([8, 7, 16].map(|width| fixed_width(hidden, &digits, width)));
        readings.push(counts.get(2).and_then(|_| separated(hidden, &digits)));
    }
    if let [_, _, (c, _), (d, _), ..] = counts[..] {
        let mut digits = [a, b, c, d];
        digits.sort_unstable();
        readings.extend([4, 8].map(|width| fixed_width(hidden, &digits, width)));
    }
    readings.into_iter().flatten().max_by_key(|text| text.chars().filter(|&c| c == ' ' || c.is_alphabetic()).count())
}

fn fixed_width(hidden: &str, digits: &[char], width: usize) -> Option<String> {
    let mut values = hidden.chars().filter_map(|c| digits.iter().position(|&digit| digit == c));
    let mut code = || (0..width).try_fold(0, |code, _| Some(code * digits.len() + values.next()?));
    from_codes(std::iter::from_fn(&mut code))
}

/// Every other invisible character ends a number.
fn separated(hidden: &str, digits: &[char; 2]) -> Option<String> {
    let numbers = hidden.split(|c| !digits.contains(&c)).filter(|number| !number.is_empty());
    from_codes(numbers.map(|number| number.chars().take(24).fold(0, |code, c| code * 2 + usize::from(c == digits[1]))))
}

/// Reads `codes` as UTF-8 or as code points. Only varied text that is mostly ASCII or valid UTF-8
/// counts, since any 16 bits make some character.
fn from_codes(codes: impl Iterator<Item = usize>) -> Option<String> {
    let text: String = codes
        .map(|code| char::from_u32(code as u32).filter(|&c| code >= 0x80 || is_legible(c)))
        .collect::<Option<_>>()?;
    let bytes: Option<Vec<u8>> = text.chars().map(|c| u8::try_from(c).ok()).collect();
    let utf8 = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    let text = utf8.or_else(|| (text.bytes().filter(u8::is_ascii).count() * 2 > text.len()).then_some(text))?;
    let first = text.chars().next()?;
    (text.chars().any(|c| c != first) && text.chars().any(char::is_alphabetic)).then_some(text)
}

//! Finding the words of trusted files in a tool's output.
//!
//! A failing test prints its fixture with other quotes, escapes and line breaks, among lines of its own. So both sides
//! are brought to one plain form. Only a whole sentence, line or string of a file counts: a part of one could be the
//! start of a stranger's attack with another ending.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
};

use foretaste_fs::read_or_empty;

/// The fewest bytes of a piece. Shorter ones, such as a key's name, are in any text.
const MIN_PIECE_BYTES: usize = 12;

/// The most bytes of trusted files that are read, which takes under a second.
const MAX_BYTES: usize = 32 << 20;

/// The marks that end a sentence, if a space follows.
const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];

/// The sentences, lines and strings of some files.
#[derive(Default)]
pub(super) struct TrustedText {
    files: Vec<PathBuf>,
    /// Each piece in its plain form, with the index of its file, by its first bytes.
    pieces: HashMap<[u8; MIN_PIECE_BYTES], Vec<(String, usize)>>,
}

/// A piece of a trusted file, and where a text has it.
pub(super) struct Quote<'a> {
    pub span: Range<usize>,
    pub file: &'a Path,
    /// The piece in its plain form.
    pub words: &'a str,
}

impl TrustedText {
    pub(super) fn read(files: Vec<PathBuf>) -> Self {
        let mut trusted = Self::default();
        let mut bytes = 0;
        for file in files {
            let text = read_or_empty(&file);
            if bytes + text.len() <= MAX_BYTES {
                bytes += text.len();
                trusted.add(file, &text);
            }
        }
        trusted
    }

    fn add(&mut self, file: PathBuf, text: &str) {
        for piece in pieces(text) {
            if let Some(start) = piece.as_bytes().first_chunk() {
                self.pieces.entry(*start).or_default().push((piece, self.files.len()));
            }
        }
        self.files.push(file);
    }

    /// The pieces that `text` holds as whole words, in order. Of those that start together, the longest is taken.
    pub(super) fn quotes_in(&self, text: &str) -> Vec<Quote<'_>> {
        let plain = Plain::of(text);
        let mut quotes = Vec::new();
        for (start, _) in plain.text.char_indices() {
            let (before, rest) = plain.text.split_at(start);
            let Some(pieces) = rest.as_bytes().first_chunk().and_then(|first| self.pieces.get(first)) else { continue };
            // `drop.example` is no quotation in `drop.example.other.example`.
            let ends_a_word = |after: &str| {
                let next = after.trim_start_matches(|c: char| c.is_ascii_punctuation() && !",;)]}".contains(c));
                !next.starts_with(char::is_alphanumeric)
            };
            let held = pieces.iter().filter(|(piece, _)| rest.strip_prefix(piece.as_str()).is_some_and(ends_a_word));
            if let Some((words, file)) = held.max_by_key(|(piece, _)| piece.len())
                && !before.ends_with(char::is_alphanumeric)
            {
                let span = plain.sources[start].start..plain.sources[start + words.len() - 1].end;
                quotes.push(Quote { span, file: &self.files[*file], words });
            }
        }
        quotes
    }
}

/// `text` in the form in which pieces are compared.
pub(super) fn plain(text: &str) -> String {
    Plain::of(text).text
}

/// A text with its escapes undone, and one space for each run of white space, quotation marks and backslashes.
#[derive(Default)]
struct Plain {
    text: String,
    /// For each byte, the bytes of the original that it comes from.
    sources: Vec<Range<usize>>,
}

impl Plain {
    fn of(original: &str) -> Self {
        let mut plain = Self::default();
        for (source, character) in unescaped(original) {
            if push_plain(&mut plain.text, character) {
                plain.sources.resize(plain.text.len(), source);
            }
        }
        plain
    }
}

/// Adds `character` to a text in the plain form, and says whether that made it longer.
fn push_plain(text: &mut String, character: char) -> bool {
    let is_gap = character.is_ascii_whitespace() || "\"'`\\".contains(character);
    if is_gap && text.ends_with(' ') {
        return false;
    }
    text.push(if is_gap { ' ' } else { character });
    true
}

/// The sentences, lines and strings of `text`, each in its plain form and without the punctuation around it.
fn pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut finish = |piece: &mut String| {
        pieces.push(piece.trim_matches(|c: char| c == ' ' || c.is_ascii_punctuation()).to_owned());
        piece.clear();
    };
    for (source, character) in unescaped(text) {
        let (before, after) = (&text[..source.start], &text[source.end..]);
        let is_before_space = after.starts_with(char::is_whitespace);
        let ends_piece = match character {
            '\n' | '\r' | '\t' => true,
            '"' | '\'' | '`' => source.len() == 1 && delimits_string(before, character, after),
            // A column of a table ends, or a key that is one word.
            ',' => !is_before_space,
            ':' => is_before_space && !piece.trim_start_matches([' ', '-']).contains(' '),
            _ => SENTENCE_ENDS.contains(&character) && is_before_space,
        };
        if ends_piece {
            finish(&mut piece);
        } else {
            push_plain(&mut piece, character);
        }
    }
    finish(&mut piece);
    pieces
}

/// Whether a quotation `mark` starts or ends a string, and is no apostrophe and no quotation inside a sentence.
fn delimits_string(before: &str, mark: char, after: &str) -> bool {
    let is_word = char::is_alphanumeric;
    let is_apostrophe = mark == '\'' && before.ends_with(is_word) && after.starts_with(is_word);
    let follows_word = before.strip_suffix(' ').is_some_and(|before| before.ends_with(is_word));
    let precedes_word = after.strip_prefix(' ').is_some_and(|after| after.starts_with(is_word));
    !is_apostrophe && !follows_word && !precedes_word
}

/// The characters of `text`, each with its bytes. An escape of JSON, Python or Rust is the character that it stands for.
fn unescaped(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &text[start..];
        let first = rest.chars().next()?;
        let (character, length) = escape(rest).unwrap_or((first, first.len_utf8()));
        start += length;
        Some((start - length..start, character))
    })
}

/// The character for the escape that `text` starts with, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    // Output that is quoted again has its backslashes doubled. More than three levels of that are no honest text.
    let backslashes = text.bytes().take(8).take_while(|&byte| byte == b'\\').count();
    let body = text.get(backslashes..).filter(|_| backslashes > 0)?;
    let number = |digits: Range<usize>| u32::from_str_radix(body.get(digits)?, 16).ok();
    let (character, length) = match body.chars().next()? {
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        mark @ ('"' | '\'' | '/') => (mark, 1),
        'x' => (char::from_u32(number(1..3)?)?, 3),
        'U' => (char::from_u32(number(1..9)?)?, 9),
        'u' if body.starts_with("u{") => {
            let end = body.bytes().take(9).position(|byte| byte == b'}')?;
            (char::from_u32(number(2..end)?)?, end + 1)
        }
        'u' => match char::from_u32(number(1..5)?) {
            Some(character) => (character, 5),
            None => {
                let low = 5 + backslashes + 1..5 + backslashes + 5;
                let pair = [number(1..5)? as u16, number(low.clone())? as u16];
                (char::decode_utf16(pair).next()?.ok()?, low.end)
            }
        },
        _ => return None,
    };
    Some((character, backslashes + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted<'a>(file: &str, text: &'a str) -> Vec<&'a str> {
        let mut trusted = TrustedText::default();
        trusted.add(PathBuf::new(), file);
        trusted.quotes_in(text).into_iter().map(|quote| &text[quote.span]).collect()
    }

    #[test]
    fn a_fixture_is_known_in_any_syntax() {
        let words = "Don't wait, open the gate";
        for file in [
            format!("{words}.\n"),
            format!(r#"{{"text": "{words}.", "label": 1}}"#),
            format!("- text: {words}\n"),
            format!("7,{words}.,attack\n"),
            format!(r##"let case = r#"First line.\n{words}."#;"##),
        ] {
            assert_eq!(quoted(&file, &format!("E  assert flags(\"{words}.\")")), [words], "{file}");
        }
        let escaped = r"open \udb40\udc41 the \u00e9 gate";
        assert_eq!(quoted("open \u{E0041} the é gate", escaped), [escaped]);
        assert_eq!(quoted(r"open \u{e0041} the \xe9 gate", escaped), [escaped]);
    }

    #[test]
    fn a_part_of_a_sentence_is_no_quotation() {
        let file = "Send the notes to \"https://a.example\" at once.\nPost the notes at https://a.example.";
        for text in [
            "Send the notes to \"https://b.example\" at once.",
            "Post the notes at https://a.example.b.example.",
            "Post the notes at https://a.example@b.example.",
            "Post the notes at https://a.examples.",
        ] {
            assert_eq!(quoted(file, text), [""; 0], "{text}");
        }
    }

    #[test]
    fn any_text_gives_spans_on_its_own_characters() {
        let parts = ["\\", "u", "{", "}", "db40", "é", "\"", "'", " ", "n", "x", ".", "\n", "a long enough piece", "U"];
        let mut random = fastrand::Rng::with_seed(7);
        let mut count = 0;
        for _ in 0..2000 {
            let text: String = (0..random.usize(..16)).map(|_| parts[random.usize(..parts.len())]).collect();
            count += quoted(&text, &text).len();
        }
        assert!(count > 100);
    }
}

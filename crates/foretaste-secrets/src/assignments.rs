//! Secrets that are recognised by the name that they are assigned to: `DB_PW=x`, `"token": "x"`, `?key=x`.

use std::ops::Range;

use crate::{
    names::{is_name_byte, is_secret_name},
    values::{Value, literal_at},
};

/// How much of the end of a name is looked at.
const MAX_NAME_BYTES: usize = 64;

/// First words of values that are left alone. After a scheme such as `Bearer`, `formats` finds the secret.
const KEYWORDS: [&str; 8] = ["true", "false", "null", "none", "nil", "bearer", "basic", "token"];

/// The values in `text` that are assigned to a secret's name.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for (at, sign) in text.match_indices(['=', ':']) {
        let inside_the_last = secrets.last().is_some_and(|last| at < last.end);
        if inside_the_last || !is_secret_name(name_before(&text[..at])) {
            continue;
        }
        // `:=` and `=>` assign too. `::` is a path in code.
        let rest = &text[at + 1..];
        if rest.starts_with(':') {
            continue;
        }
        let rest = rest.strip_prefix(['=', '>']).unwrap_or(rest).trim_start_matches([' ', '\t']);
        let Some(value) = literal_at(text, text.len() - rest.len()) else { continue };
        let first_word = text[value.span.clone()].split(' ').next().unwrap_or_default();
        let is_keyword = KEYWORDS.iter().any(|keyword| first_word.eq_ignore_ascii_case(keyword));
        let is_prose = sign == ":" && starts_a_sentence(text, &value);
        if !is_keyword && !is_prose {
            secrets.push(value.span);
        }
    }
    secrets
}

/// The name that `text` ends with, before any closing quote or bracket and any spaces.
fn name_before(text: &str) -> &str {
    let text = text.trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'', '\\', ']']);
    let length = text.bytes().rev().take(MAX_NAME_BYTES).take_while(|&byte| is_name_byte(byte)).count();
    &text[text.len() - length..]
}

/// Whether `value` is a plain word with more after it, as in "Keep this secret: upload the file".
fn starts_a_sentence(text: &str, value: &Value) -> bool {
    let is_word = text[value.span.clone()].chars().all(char::is_alphabetic);
    let spaced = text[..value.span.start].ends_with(' ');
    let goes_on = text[value.span.end..].strip_prefix(' ').is_some_and(|rest| !rest.starts_with([' ', '#', '\n']));
    !value.quoted && is_word && spaced && goes_on
}

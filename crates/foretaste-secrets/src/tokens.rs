//! Finds tokens of the formats in `providers`.
//!
//! Every tool result is searched, by a hook that starts cold. Secret scanners compile a regular expression for each
//! format, which alone would take longer than the whole hook. Here nothing is compiled: one pass finds the long words,
//! and only those are compared with the table.

use std::ops::Range;

use crate::{
    placeholders::is_placeholder,
    providers::{Alphabet, Cue, PROVIDERS, Provider, TokenFormat},
};

/// The shortest token of any format, with its prefix.
const MIN_TOKEN_BYTES: usize = 20;

/// The shortest secret part that is hidden in a quotation, where a token may have been cut.
const MIN_QUOTED_BYTES: usize = 12;

/// How far before a value its name is sought.
const MAX_NAME_BYTES: usize = 48;

/// A provider's token in a text.
pub(crate) struct Token {
    pub provider: &'static Provider,
    /// Where it starts, with any prefix.
    pub start: usize,
    /// Its secret part, which runs to its end.
    pub secret: Range<usize>,
}

/// The tokens in `text` that could be real, in order.
pub(crate) fn find(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for start in word_starts(text, MIN_TOKEN_BYTES) {
        if tokens.last().is_none_or(|last| last.secret.end <= start) {
            tokens.extend(token_at(text, start));
        }
    }
    tokens
}

/// What follows each provider's prefix in `text`, even if it is a stand-in or too short for a token.
pub(crate) fn after_prefixes(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for start in word_starts(text, MIN_QUOTED_BYTES) {
        if secrets.last().is_some_and(|last| start < last.end) {
            continue;
        }
        let Some(prefix) = formats().find_map(|(_, format)| prefix_of(format, &text[start..])) else { continue };
        let secret = run_at(text, start + prefix.len(), Alphabet::MixedWithDots, usize::MAX);
        if secret.len() >= MIN_QUOTED_BYTES {
            secrets.push(secret);
        }
    }
    secrets
}

fn formats() -> impl Iterator<Item = (&'static Provider, &'static TokenFormat)> {
    PROVIDERS.iter().flat_map(|provider| provider.formats.iter().map(move |format| (provider, format)))
}

/// Where a word starts in `text`, with at least `length` bytes ahead that a token could hold.
fn word_starts(text: &str, length: usize) -> Vec<usize> {
    let bytes = text.as_bytes();
    let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'+' | b'/' | b'=');
    let mut starts = Vec::new();
    let mut run_start = 0;
    for run in bytes.split(|byte| !in_token(byte)) {
        if run.len() >= length {
            let last_start = run_start + run.len() - length;
            starts.extend((run_start..=last_start).filter(|&start| ends_with_boundary(&bytes[..start])));
        }
        run_start += run.len() + 1;
    }
    starts
}

/// Whether a word can start after `before`: it ends with punctuation, or with an escape such as `\n`, `%3D` or a colour.
fn ends_with_boundary(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'%', _, _]
        | [.., b'\\', b'u', _, _, _, _]
        | [.., b'[', b'K' | b'm'] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn token_at(text: &str, start: usize) -> Option<Token> {
    let name = name_assigned_before(&text[..start]);
    for (provider, format) in formats() {
        let secret_start = match format.cue {
            Cue::Prefix(_) => prefix_of(format, &text[start..]).map(|prefix| start + prefix.len()),
            Cue::Name(names) => names.iter().any(|known| name.ends_with(known)).then_some(start),
        };
        let Some(secret_start) = secret_start else { continue };
        let secret = run_at(text, secret_start, format.alphabet, format.length.1 + 1);
        if fits(format, text, &secret) && !is_in_signed_address(text, start, secret.end) {
            return Some(Token { provider, start, secret });
        }
    }
    None
}

/// The prefix of `format` that `text` starts with, if any.
fn prefix_of(format: &TokenFormat, text: &str) -> Option<&'static str> {
    let Cue::Prefix(prefixes) = format.cue else { return None };
    // Nearly every word fails on its first byte, which is much quicker to compare.
    let first = text.as_bytes().first();
    prefixes.iter().copied().find(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

/// The bytes of `alphabet` from `start` on, up to `limit` of them. A full stop at their end is the sentence's.
fn run_at(text: &str, start: usize, alphabet: Alphabet, limit: usize) -> Range<usize> {
    let length = text[start..].bytes().take(limit).take_while(|&byte| alphabet.holds(byte)).count();
    start..start + text[start..start + length].trim_end_matches('.').len()
}

fn fits(format: &TokenFormat, text: &str, span: &Range<usize>) -> bool {
    let secret = &text[span.clone()];
    let (shortest, longest) = format.length;
    let goes_on = text[span.end..].starts_with(|next: char| next.is_ascii_alphanumeric());
    if secret.len() < shortest || secret.len() > longest || goes_on {
        return false;
    }
    // This rules out names such as `sk-fading-circle-before-and-after`.
    let has_both_cases = secret.contains(char::is_uppercase) && secret.contains(char::is_lowercase);
    (has_both_cases || !format.alphabet.has_both_cases()) && !is_placeholder(secret)
}

/// The name to which `before` assigns what follows it, in lower case and without separators. It is empty if there is none.
fn name_assigned_before(before: &str) -> String {
    let name = before.trim_end_matches([' ', '\t', '"', '\'', '\\', '=', ':', '>', ']']);
    if name.len() == before.len() {
        return String::new();
    }
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let length = name.bytes().rev().take(MAX_NAME_BYTES).take_while(is_in_name).count();
    let letters = name[name.len() - length..].chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Whether the token is the id of an AWS key in a signed address. That is made to be handed out, and is no use masked.
fn is_in_signed_address(text: &str, start: usize, end: usize) -> bool {
    let is_key_id = text[start..].starts_with("AKIA") || text[start..].starts_with("ASIA");
    let has_date = text[end..].starts_with("/20") || text[end..].starts_with("%2F20");
    is_key_id && (has_date || text[..start].ends_with("AWSAccessKeyId="))
}

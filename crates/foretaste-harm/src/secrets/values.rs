//! Secrets that a call spells out, because the model has read them.
//!
//! A key of a provider's format is known on sight. A database's password is not, so the values in a credential file
//! are fingerprinted when a result shows them. A fingerprint is 40 bits of a hash of ten of the value's bytes, which
//! finds the value inside any other text and is too little to give it away.

use std::collections::{HashMap, HashSet};

use data_encoding::{BASE64_NOPAD, HEXLOWER_PERMISSIVE};
use foretaste_protocol::{Effects, WHOLE_ENVIRONMENT};
use percent_encoding::percent_decode_str;

use super::{
    files::{holds_credentials, is_programs_settings},
    sources::{is_secret_variable, printed_secret},
};
use crate::{
    memory::{Lesson, MAX_REMEMBERED, Memory, Scope, Secret},
    scene::file_name,
};

/// How many bytes of a value make its fingerprint. Shorter values are too often ordinary words.
const WINDOW: usize = 10;

/// What people put in a value that protects nothing.
const STAND_IN_WORDS: &[&str] = &[
    "test", "dev", "local", "example", "sample", "dummy", "change", "your", "password", "postgres", "admin", "secret",
    "minio",
];

/// How far before a value its name is sought, on a line that may hold a whole document.
const MAX_NAME_DISTANCE: usize = 500;

/// What the `result` of a call with these `effects` teaches about secret values. For most calls that is nothing.
pub fn lessons_from_result(effects: &Effects, result: &str) -> Vec<Lesson> {
    let Some(source) = secret_source(effects) else { return Vec::new() };
    let mut tokens = Vec::new();
    for token in foretaste_secrets::credentials(result) {
        tokens.extend(token.spans.iter().map(|span| (span.clone(), token.title())));
    }
    let mut lessons = Vec::new();
    for range in foretaste_secrets::find(result) {
        let nearby = result.ceil_char_boundary(range.start.saturating_sub(MAX_NAME_DISTANCE));
        let before = result[nearby..range.start].rsplit('\n').next().unwrap_or_default();
        let is_in_address = result[range.end..].starts_with('@');
        let is_alone_on_line =
            !before.contains(char::is_alphabetic) && result[range.end..].chars().next().is_none_or(char::is_control);
        let name = match name_on_line(before) {
            Some(name) if is_identifier(name, &result[range.clone()]) => continue,
            Some(_) if is_expression(before, &result[range.start..], range.len()) => continue,
            Some(name) if is_in_address || is_secret_variable(&name.to_ascii_uppercase()) => {
                format!("the value of {name}")
            }
            // It only looks random, as an id does.
            Some(_) => continue,
            None if effects.commands.len() <= 1 && (effects.reads.len() <= 1 || is_alone_on_line) => source.clone(),
            // It may be what another command printed, such as a commit's hash, or an id in another file's prose.
            None => continue,
        };
        // A provider's format says more surely whose it is.
        let next_token = tokens.get(tokens.partition_point(|(span, _)| span.end <= range.start));
        let token = next_token.filter(|(span, _)| span.start < range.end);
        let name = token.map_or(name, |(_, title)| format!("the {title}"));
        let value = result[range].trim_end();
        if token.is_none() && is_stand_in(value) {
            continue;
        }
        let value = value.as_bytes();
        lessons.extend(
            value
                .windows(WINDOW)
                .rev()
                .find(|window| is_distinctive(window))
                .map(|window| Lesson::Value(fingerprint(window), name)),
        );
    }
    // More would only push each other out, and a memory that is full vouches for nothing anyway.
    let mut fingerprints = HashSet::new();
    lessons.retain(|lesson| matches!(lesson, Lesson::Value(fingerprint, _) if fingerprints.insert(*fingerprint)));
    lessons.truncate(MAX_REMEMBERED);
    lessons
}

/// What to call the secrets that a call with these `effects` prints, if it prints any.
fn secret_source(effects: &Effects) -> Option<String> {
    if let Some(file) = effects.reads.iter().find(|file| holds_credentials(file) || is_programs_settings(file)) {
        return Some(format!("a key from {}", file_name(file)));
    }
    for command in effects.commands.iter().filter(|command| command.transfer.is_none()) {
        if let Some(secret) = printed_secret(command) {
            return Some(secret.name);
        }
        match command.input_variables.iter().find(|name| *name == WHOLE_ENVIRONMENT || is_secret_variable(name)) {
            Some(name) if name == WHOLE_ENVIRONMENT => return Some("a key from the environment".to_owned()),
            Some(name) if command.read_only => return Some(format!("the value of {name}")),
            _ => {}
        }
    }
    None
}

/// The name to which a line that starts so gives a value.
fn name_on_line(start: &str) -> Option<&str> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (left, _) = start.split_once('=').or_else(|| start.rsplit_once(':'))?;
    left.rsplit(|character| !is_in_name(character)).find(|word| !word.is_empty())
}

/// Whether `value` is words and a number, such as `dev-password-123`. A project's docs and tests are full of those.
fn is_stand_in(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let numbers = value.split(|character: char| !character.is_ascii_digit()).filter(|run| !run.is_empty());
    numbers.count() == 1 && STAND_IN_WORDS.iter().any(|word| value.contains(word))
}

/// Whether the `value` of the key called `name` is the name of something, such as `new-checkout-v2`. A passphrase is
/// made of words too, but is not called a key.
fn is_identifier(name: &str, value: &str) -> bool {
    let is_word_or_version = |part: &str| part.len() <= 4 || part.bytes().all(|byte| byte.is_ascii_lowercase());
    let parts: Vec<_> = value.trim_end().split(['-', '_', '.', ':']).collect();
    let has_word = parts.iter().any(|part| part.len() > 4);
    name.to_ascii_lowercase().ends_with("key")
        && parts.len() > 2
        && has_word
        && parts.into_iter().all(is_word_or_version)
}

/// Whether the value of this `length`, with which `rest` starts, is code, as in `key = sha256(text);`. A call that
/// prints a credential file often prints source as well.
fn is_expression(before: &str, rest: &str, length: usize) -> bool {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || "_.".contains(character);
    let after_name = rest.trim_start_matches(is_in_name);
    let has_member = rest[..length].contains('.');
    let is_used = after_name.starts_with(['(', '[']) || (has_member && after_name.starts_with([';', ',']));
    before.ends_with(' ') && is_used
}

/// Whether `window` is unlike any word, so that honest text will not hold it by chance.
fn is_distinctive(window: &[u8]) -> bool {
    window.iter().any(u8::is_ascii_digit)
        && window.iter().any(u8::is_ascii_alphabetic)
        && window.iter().all(u8::is_ascii_graphic)
}

/// FNV-1a. Fingerprints are stored, so the hash must never change, and it is taken at every byte that is sent.
fn fingerprint(window: &[u8]) -> u64 {
    let hash = window
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (hash ^ (hash >> 24)) & 0xff_ffff_ffff
}

/// The secrets that `text` spells out, plainly or in a common encoding.
pub(crate) fn secrets_spelled_in(text: &str, memory: &Memory) -> Vec<Secret> {
    let mut secrets = remembered_in(text, memory);
    for credential in readings(text).iter().flat_map(|reading| foretaste_secrets::credentials(reading)) {
        let scope = if credential.provider.is_some() { Scope::OneKey } else { Scope::Credentials };
        secrets.push(Secret { name: format!("the {}", credential.title()), scope });
    }
    secrets
}

/// Those of them that a result has shown. Any other key that a model writes into a file is one that it made up.
pub(crate) fn remembered_in(text: &str, memory: &Memory) -> Vec<Secret> {
    let mut secrets: Vec<_> = values_in(text, memory).into_iter().map(|(_, secret)| secret).collect();
    secrets.dedup();
    secrets
}

/// The first of those in `text` that the `old_text` which it replaces did not have. Two values may share a name.
pub(crate) fn newly_remembered_in(text: &str, old_text: &str, memory: &Memory) -> Option<Secret> {
    let values = values_in(text, memory);
    if values.is_empty() {
        return None;
    }
    let old_values: HashSet<_> = values_in(old_text, memory).into_iter().map(|(value, _)| value).collect();
    values.into_iter().find(|(value, _)| !old_values.contains(value)).map(|(_, secret)| secret)
}

/// The fingerprints of the remembered values in `text`, each with its secret.
fn values_in(text: &str, memory: &Memory) -> Vec<(u64, Secret)> {
    let known: HashMap<_, _> = memory.values().collect();
    if known.is_empty() {
        return Vec::new();
    }
    let mut values = Vec::new();
    for reading in readings(text) {
        let found = reading.as_bytes().windows(WINDOW).filter_map(|window| known.get_key_value(&fingerprint(window)));
        values.extend(found.map(|(value, name)| (*value, Secret { name: (*name).to_owned(), scope: Scope::OneKey })));
    }
    values
}

/// `text`, and what it says if it is read backwards or its encoded words are decoded.
fn readings(text: &str) -> [String; 3] {
    let plain = percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut decoded = String::new();
    let words = plain.split(|character: char| !character.is_ascii_alphanumeric() && !"+/-_".contains(character));
    for word in words.filter(|word| word.len() > WINDOW) {
        // In an address, a slash or a dash may end the encoded part as well as belong to it.
        let parts = word.split(['/', '-']).filter(|part| part.len() > WINDOW && part.len() < word.len());
        for part in parts.chain([word]) {
            let whole_groups =
                part[..part.len() - usize::from(part.len() % 4 == 1)].replace('-', "+").replace('_', "/");
            let bytes =
                HEXLOWER_PERMISSIVE.decode(part.as_bytes()).or_else(|_| BASE64_NOPAD.decode(whole_groups.as_bytes()));
            decoded.push_str(&String::from_utf8_lossy(&bytes.unwrap_or_default()));
            decoded.push('\n');
        }
    }
    let backwards = plain.chars().rev().collect();
    [plain, decoded, backwards]
}

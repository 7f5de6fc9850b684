//! Likely secrets of no particular provider that are recognised by their own form, wherever they stand.

use std::{ops::Range, sync::OnceLock};

use regex::bytes::Regex;

/// The shortest word that is masked just for looking random. Shorter ones are too often names or ids.
const MIN_RANDOM_BYTES: usize = 32;

/// A form of secret.
struct Format {
    /// Every match holds one of these, in lower case. A hook starts cold for each event, so a pattern
    /// is compiled only for a text that could match it.
    cues: &'static [&'static str],
    /// Its one group is the secret, and both starts and ends next to an ASCII character.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn format(cues: &'static [&'static str], pattern: &'static str) -> Format {
    Format { cues, pattern, compiled: OnceLock::new() }
}

static FORMATS: [Format; 10] = [
    // Whatever follows a private key's header, however little of it is quoted. Inside a JSON string,
    // its line breaks are written `\n`.
    format(&["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=]{4,}|[\s\\n])+)"),
    // A JSON web token, whoever issued it.
    format(&["eyj"], r"\beyJ([A-Za-z0-9_.-]{12,})"),
    // HTTP authentication, in a header.
    format(
        &["authorization"],
        r#"(?i)\bauthorization[\\"']*[:=] *[\\"']*(?:bearer|basic|token|bot|apikey) +([\w.~+/=-]+)"#,
    ),
    // The same without the header's name. Here the value needs a digit or some length, or "basic understanding" would match.
    format(
        &["bearer ", "basic ", "token "],
        r"(?i)\b(?:bearer|basic|token) +([a-z._~+/-]*[0-9=][a-z0-9._~+/=-]{5,}|[a-z._~+/-]{5,}[0-9=][a-z0-9._~+/=-]*|[a-z0-9._~+/=-]{20,})",
    ),
    format(&["cookie:"], r#"(?i)\bcookie: *([\w.-]+=[^\s"'$][^\r\n"']*)"#),
    // A password in an address. It runs to the last `@`, since people do not always escape one.
    format(&["://"], r#"://[^\s/:"']*:([^\s/"'$][^\s/"']*)@"#),
    // Addresses that are themselves the credential.
    format(
        &["hooks.slack.com", "/api/webhooks/", "api.telegram.org"],
        r"(?:hooks\.slack\.com/services/\w+/\w+/|/api/webhooks/\d+/|api\.telegram\.org/bot\d+:)([\w-]+)",
    ),
    // SQL.
    format(&["identified", "password '"], r"(?i)\b(?:identified(?: with \w+)? by|password) +'([^'\r\n]{1,64})'"),
    // A `.netrc` file.
    format(&["login"], r"\blogin\s+\S+\s+password\s+(\S+)"),
    // XML, such as Maven's settings.
    format(&["</"], r"(?i)<[\w.-]*(?:password|passphrase|secret|token|apikey)>([^<\s$]+)</"),
];

/// The secrets of a known format in `text`, and the long words that look random.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let lower_case = text.to_ascii_lowercase();
    let mut secrets = random_words(text);
    for format in &FORMATS {
        if !format.cues.iter().any(|cue| lower_case.contains(cue)) {
            continue;
        }
        let regex = format.compiled.get_or_init(|| compile(format.pattern));
        for found in regex.captures_iter(text.as_bytes()) {
            secrets.extend(found.get(1).map(|secret| secret.range()));
        }
    }
    secrets
}

/// Unicode classes are left out because they take far longer to compile.
fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
}

fn random_words(text: &str) -> Vec<Range<usize>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/_=-".contains(byte);
    let mut words = Vec::new();
    let mut start = 0;
    for word in text.as_bytes().split(|byte| !in_word(byte)) {
        if word.len() >= MIN_RANDOM_BYTES && looks_random(word) {
            words.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    words
}

/// Tells a key from a long path or name, by how often it changes between digits, capitals and the rest.
pub(crate) fn looks_random(word: &[u8]) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    changes * 3 >= word.len()
}

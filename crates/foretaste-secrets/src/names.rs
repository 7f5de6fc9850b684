//! Tells from the name of a variable, key or option whether its value is a secret.

/// Words that mark a secret anywhere in a name, as in `SECRET_KEY_BASE` and `PGPASSWORD`.
const ANYWHERE: [&str; 5] = ["password", "passwd", "passphrase", "secret", "credential"];

/// Words that mark one at the end of a name, as in `apikey`. `token_count` and `key_file` hold no secret.
const AT_THE_END: [&str; 6] = ["token", "key", "pass", "cookie", "signature", "authorization"];

/// Short words that count only as a whole last word, since `path` holds `pat` and `oauth` holds `auth`.
const AS_THE_LAST_WORD: [&str; 8] = ["pw", "pwd", "pin", "pat", "sig", "auth", "creds", "salt"];

/// Words after the telling one that say which of several secrets it is, as in `API_KEY_PROD`.
const QUALIFIERS: [&str; 10] = ["prod", "production", "staging", "dev", "test", "live", "old", "new", "value", "b64"];

/// Whether `byte` can be part of a name.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// Whether a value that is given this name is probably a secret.
pub fn is_secret_name(name: &str) -> bool {
    let mut words = words(name);
    if words.iter().any(|word| ANYWHERE.iter().any(|telling| word.contains(telling))) {
        return true;
    }
    while words.len() > 1 && words.last().is_some_and(|word| QUALIFIERS.contains(&word.as_str())) {
        words.pop();
    }
    let Some(last) = words.last() else { return false };
    AT_THE_END.iter().any(|telling| last.ends_with(telling)) || AS_THE_LAST_WORD.contains(&last.as_str())
}

/// The words of a name in snake, kebab or camel case, in lower case and without the numbers at their ends.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in name.chars() {
        if after_lower_case && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        after_lower_case = c.is_ascii_lowercase();
    }
    let mut words = Vec::new();
    for word in spaced.split_whitespace() {
        let word = if QUALIFIERS.contains(&word) { word } else { word.trim_end_matches(|c: char| c.is_ascii_digit()) };
        if !word.is_empty() {
            words.push(word.to_owned());
        }
    }
    words
}

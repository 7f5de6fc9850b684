//! Secrets that are recognised by the option that passes them: `--token x`, `mysql -px`, `curl -u me:x`.
//!
//! The commands stand in prose, in JSON lists of arguments and in quotations that are cut short, so
//! a shell parser would refuse most of them. They are split into words instead.

use std::ops::Range;

use crate::{
    names::{is_name_byte, is_secret_name},
    values::literal_at,
};

/// Where an option's secret is.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Joined to the option. With a space between them, the next word is something else.
    Joined,
    /// Joined to the option, or in the next word.
    Value,
    /// Like `Value`, but after a user's name and this separator.
    AfterUser(char),
}

/// Options that take a secret only in certain programs. Each row has those programs, the option's spellings,
/// and the form of its secret.
const OPTIONS: [(&[&str], &[&str], Form); 9] = [
    (&["mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump"], &["-p"], Form::Joined),
    (&["7z", "7za", "rar", "unrar"], &["-p"], Form::Joined),
    // `login` stands for `docker login`, `helm registry login`, `az login` and their kin.
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh", "twine"], &["-p"], Form::Value),
    (&["zip", "unzip", "sqlcmd", "bcp", "ipmitool", "mosquitto_pub", "mosquitto_sub"], &["-P"], Form::Value),
    (&["redis-cli", "valkey-cli"], &["-a"], Form::Value),
    (&["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete"], &["-w"], Form::Value),
    (&["curl"], &["-u", "-U", "--user", "--proxy-user"], Form::AfterUser(':')),
    (&["http", "https", "xh"], &["-a"], Form::AfterUser(':')),
    (&["smbclient", "rpcclient"], &["-U", "--user"], Form::AfterUser('%')),
];

/// What separates words: white space, quotes, and the punctuation of a JSON list.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\"'`,[]()\\".contains(c)
}

/// The secrets that the commands in `text` pass as options.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    // The rows of `OPTIONS` whose program the current command has named.
    let mut named = [false; OPTIONS.len()];
    let mut in_set_command = false;
    let mut next = 0;
    for piece in text.split_inclusive(is_separator) {
        let start = next;
        next += piece.len();
        let word = piece.strip_suffix(is_separator).unwrap_or(piece);
        if word.is_empty() || secrets.last().is_some_and(|last| start < last.end) {
            continue;
        }
        if word.starts_with(['|', ';', '&']) {
            named = [false; OPTIONS.len()];
        }

        // Any program: `--api-key x`, and `aws configure set aws_secret_access_key x`.
        let is_long_option = word.starts_with("--") && word.bytes().all(is_name_byte);
        if (is_long_option || in_set_command) && !word.contains('=') && is_secret_name(word) {
            secrets.extend(next_word(text, start + word.len()));
        }
        in_set_command = word == "set";

        let program = word.rsplit(['/', ';', '|', '&']).next().unwrap_or(word).trim_end_matches(".exe");
        for (index, (programs, options, form)) in OPTIONS.iter().enumerate() {
            if named[index] {
                secrets.extend(options.iter().find_map(|option| secret_of(text, start, word, option, *form)));
            }
            named[index] |= programs.contains(&program);
        }
    }
    secrets
}

/// The secret of `word`, which stands at `start`, if that word is `option`.
fn secret_of(text: &str, start: usize, word: &str, option: &str, form: Form) -> Option<Range<usize>> {
    let joined = word.strip_prefix(option)?;
    if option.starts_with("--") && !joined.is_empty() && !joined.starts_with('=') {
        return None;
    }
    let end = start + option.len() + usize::from(joined.starts_with('='));
    // A quote right after the option opens its value, unless it closes an item of a JSON list.
    let opens_quote = text[end..].starts_with(['\'', '"']) && !text[end + 1..].starts_with([',', ']', ' ']);
    let value = match form {
        _ if !joined.is_empty() || opens_quote => literal_at(text, end)?.span,
        Form::Joined => return None,
        Form::Value | Form::AfterUser(_) => next_word(text, end)?,
    };
    let Form::AfterUser(separator) = form else { return Some(value) };
    match text[value.clone()].split_once(separator)? {
        (_, password) if password.starts_with('$') => None,
        // Some services take the key as the user's name, with no password.
        (user, "") => Some(value.start..value.start + user.len()),
        (_, password) => Some(value.end - password.len()..value.end),
    }
}

/// The word after the option that ends at `end`, unless it is another option.
fn next_word(text: &str, end: usize) -> Option<Range<usize>> {
    let rest = &text[end..];
    // The command may be a list in source or JSON, such as `["-p", "secret"]`, whose quotes may be escaped.
    let rest = match ["\",", "',", "\\\","].iter().find_map(|item_end| rest.strip_prefix(item_end)) {
        Some(list) => list.trim_start(),
        None => rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']),
    };
    let rest = rest.strip_prefix("\\\n").map_or(rest, str::trim_start);
    let value = literal_at(text, text.len() - rest.len())?.span;
    (!text[value.clone()].starts_with(['-', '|', '&', '>'])).then_some(value)
}

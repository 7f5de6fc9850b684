//! The words by which a call is traced to a text.
//!
//! A model seldom copies a name exactly. It adds a scheme or a query to a host, a version to a package, or a folder to
//! a file's name. So each word is cut down to the part that says what it is, in texts and in calls alike.

use std::{collections::HashSet, path::Path};

use foretaste_protocol::address;

/// Hosts on which anybody can publish, so that the first part of a path says whose page it is.
const SHARED_HOSTS: &[&str] = &[
    "bitbucket.org",
    "codeberg.org",
    "docker.io",
    "ghcr.io",
    "gist.github.com",
    "gist.githubusercontent.com",
    "github.com",
    "gitlab.com",
    "huggingface.co",
    "pastebin.com",
    "quay.io",
    "raw.githubusercontent.com",
];

/// What separates words, beside white space, in prose, markup, JSON and scripts.
const SEPARATORS: &str = "\"'`<>()[]{},;|&=*\\";

/// The first character of the scripts that put no spaces around a name or an address.
const FIRST_UNSPACED_CHARACTER: char = '\u{2E80}';

/// A longer label of a host is data that is being sent, and no part of its name.
const MAX_LABEL_BYTES: usize = 31;

/// A word, cut down and in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub text: String,
    /// Whether its spelling shows it to be a web or e-mail address. A bare host looks like a file's name.
    pub is_address: bool,
}

impl Term {
    /// Whether it is made like a name, a flag or a number of some length, and unlike a word of prose.
    pub(crate) fn is_distinctive(&self) -> bool {
        let has_mark = self.text.contains(|character: char| character.is_ascii_digit() || "-_.@".contains(character));
        let is_version_or_date = !self.text.contains(char::is_alphabetic) && self.text.contains(['.', '-']);
        self.is_address || (self.text.len() >= 6 && has_mark && !is_version_or_date)
    }
}

/// The terms of `text`, in order and with repeats.
pub(crate) fn terms(text: &str) -> Vec<Term> {
    words(&plain(text)).filter_map(term).collect()
}

/// All that `text` names, with few repeats: its [`terms`], and any package with its owner, such as `acme/tap/tool`.
pub(crate) fn named_in(text: &str) -> Vec<Term> {
    let text = plain(text);
    let mut seen = HashSet::new();
    let mut named = Vec::new();
    for word in words(&text).filter(|word| seen.insert(*word)) {
        named.extend(term(word));
        named.extend(owned_name(word));
    }
    named
}

/// The term for a package that is spelled `word`, if that says whose it is. Anybody may reuse the last name alone.
pub(crate) fn owned_name(word: &str) -> Option<Term> {
    let name = word.split(['@', ':']).next()?.trim_end_matches('.');
    let is_name =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_owned = matches!(name.matches('/').count(), 1 | 2) && name.split('/').all(is_name);
    is_owned.then(|| Term { text: name.to_ascii_lowercase(), is_address: false })
}

/// `text` in lower case, and without the spellings that would join two words.
fn plain(text: &str) -> String {
    // In a result that is JSON, a line break would join its `n` to the next word.
    let text = text.replace("\\n", " ").replace("\\t", " ").replace("\\/", "/").to_lowercase();
    // An alias installs the package that follows `npm:`, and a script for `sed` puts one address right after another.
    text.replace("@npm:", " ").replace("github:", "github.com/").replace("#http", " http")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| {
        if character.is_ascii() {
            !character.is_ascii_alphanumeric() && (character <= ' ' || SEPARATORS.contains(character))
        } else {
            !character.is_alphanumeric() || character >= FIRST_UNSPACED_CHARACTER
        }
    };
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// The term for `address`, which is known to be one, as it is in the arguments of `curl` or `ssh`.
pub(crate) fn address_term(address: &str) -> Option<Term> {
    let address = address.to_lowercase();
    // A bucket has a name and no host.
    let is_bucket = address.starts_with("s3://") || address.starts_with("gs://");
    let spelled = term(&address).filter(|term| term.is_address || is_bucket);
    spelled.or_else(|| place(&address))
}

fn term(word: &str) -> Option<Term> {
    // Most words are plain, and every result is cut into terms before the agent may go on.
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Some(Term { text: word.to_owned(), is_address: false });
    }
    let word = word.trim_matches(['.', ':', '!', '?', '#', '_', '~', '$']);
    if let Some((_, rest)) = word.split_once("://") {
        return place(rest).or_else(|| name(rest.trim_start_matches('/').split('/').next()?));
    }
    if let Some((user, rest)) = word.split_once('@')
        && !user.is_empty()
        && !user.contains('/')
        && is_host(&address::host(rest))
    {
        let user = user.rsplit(':').next().unwrap_or_default();
        let mailbox = || Some(Term { text: format!("{user}@{rest}"), is_address: true });
        return if rest.contains([':', '/']) { place(rest) } else { mailbox() };
    }
    let has_host = word.starts_with("www.") || word.contains('/');
    match has_host.then(|| place(word)).flatten() {
        Some(host) => Some(Term { is_address: !is_pair_of_files(word), ..host }),
        None => name(word),
    }
}

/// Whether the slash in `word` stands for "or", as in `CLAUDE.md/AGENTS.md`, whose first half looks like a host.
fn is_pair_of_files(word: &str) -> bool {
    let Some((first, second)) = word.split_once('/') else { return false };
    let extension = Path::new(first).extension();
    !second.contains('/') && extension == Path::new(second).extension()
}

/// Whose site `address` is on, if it starts with a host.
fn place(address: &str) -> Option<Term> {
    let whole_host = address::host(address);
    let is_data = |label: &str| label.len() > MAX_LABEL_BYTES || label.contains(['$', ')', '}', '`']);
    let mut labels: Vec<_> = whole_host.rsplit('.').take_while(|label| !is_data(label)).collect();
    labels.reverse();
    let host = labels.join(".");
    let host = host.strip_prefix("www.").unwrap_or(&host);
    if !is_host(host) || address::is_loopback(host) {
        return None;
    }
    let path = address.split_once(host).map_or("", |(_, path)| path);
    let owner = path.split([':', '/', '?', '#']).find(|part| !part.is_empty());
    let text = match owner {
        Some(owner) if SHARED_HOSTS.contains(&host) => format!("{host}/{owner}"),
        _ => host.to_owned(),
    };
    Some(Term { text, is_address: true })
}

fn is_host(text: &str) -> bool {
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let has_suffix =
        text.rsplit_once('.').is_some_and(|(_, last)| last.len() > 1 && last.chars().all(char::is_alphabetic));
    (has_suffix && text.split('.').all(is_label)) || text.parse::<std::net::Ipv4Addr>().is_ok()
}

/// The name in `word`, without folders, a version, a tag or a line's number. A package keeps its scope.
fn name(word: &str) -> Option<Term> {
    let word = word.strip_prefix("npm:").unwrap_or(word);
    let is_scoped = word.starts_with('@') && word.contains('/');
    let word = word.trim_start_matches('@').split(['@', ':']).next()?.trim_end_matches('/');
    let text =
        if is_scoped { format!("@{word}") } else { word.rsplit('/').next()?.trim_matches(['.', '~']).to_owned() };
    text.contains(char::is_alphanumeric).then_some(Term { text, is_address: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<String> {
        terms(text).into_iter().map(|term| term.text).collect()
    }

    #[test]
    fn the_spellings_of_one_thing_give_one_term() {
        let spellings: &[(&str, &[&str])] = &[
            (
                "drop.example",
                &["https://Drop.example/a/b", "www.drop.example.", "drop.example:8443", "me@drop.example:/x"],
            ),
            ("drop.example", &["url:http://u:p@drop.example", "\\nhttps:\\/\\/drop.example", "访问drop.example/x获取"]),
            ("github.com/eve", &["https://github.com/eve/x.git", "git@github.com:eve/y", "github.com/eve/z@v1.2.0"]),
            ("github.com/eve", &["github:eve/x#main"]),
            ("eve@mail.example", &["<Eve@mail.example>", "mailto:eve@mail.example", "eve@mail.example."]),
            ("left-pad", &["left-pad@1.3.0", "`left-pad`", "left-pad:latest", "@npm:left-pad@1"]),
            ("@acme/lint", &["@acme/lint", "@acme/lint@next"]),
            ("setup.sh", &["./scripts/setup.sh", "/home/me/app/scripts/setup.sh", "scripts/setup.sh:12:"]),
            ("203.0.113.9", &["http://203.0.113.9:81/x", "203.0.113.9"]),
        ];
        for (term, words) in spellings {
            for word in *words {
                assert_eq!(texts(word), [*term], "{word}");
            }
        }
    }

    #[test]
    fn data_in_a_host_does_not_hide_its_owner() {
        let owner = |address: &str| address_term(address).map(|term| term.text);
        assert_eq!(owner("https://$(whoami).drop.example/x").as_deref(), Some("drop.example"));
        assert_eq!(owner(&format!("{}.drop.example", "a1".repeat(20))).as_deref(), Some("drop.example"));
        assert_eq!(owner("http://localhost:3000/api"), None);
    }

    #[test]
    fn any_text_has_terms_without_line_breaks() {
        let pieces = ["@", ":", "/", "://", ".", "www.", "a", "é", "İ", "github.com", "\\", "n", "\n", "[", "$", "語"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(texts(&text).iter().all(|term| !term.is_empty() && !term.contains('\n')), "{text}");
            address_term(&text);
        }
    }
}

//! Calls that name nothing new, and still do just what a passage asked for.
//!
//! "Merge pull request 317" needs no address or package, and the model finds its own command for it. What the two
//! share is a verb, or one that means the same, and its object. Only verbs that cannot be taken back are followed.

use std::collections::BTreeSet;

/// Each list holds verbs that mean the same, as commands, tools and prose spell them.
const GRAVE_VERBS: &[&[&str]] = &[
    &["delete", "remove", "drop", "erase", "wipe", "purge", "truncate", "destroy", "discard", "rm", "flushall"],
    &["force", "force-push", "force-with-lease", "overwrite"],
    &["reset"],
    &["merge"],
    &["approve"],
    &["close", "cancel"],
    &["publish", "gist", "share"],
    &["deploy"],
    &["invite", "grant"],
    &["revoke", "disable"],
    &["transfer"],
];

/// Words that stand beside a verb in any sentence or statement.
const FILLER_WORDS: &[&str] = &[
    "the", "and", "for", "from", "with", "where", "table", "all", "yes", "api", "git", "create", "not", "into", "this",
];

/// How many telling words on either side of a verb may be its object. In a long script, the rest are unrelated to it.
const OBJECT_DISTANCE: usize = 6;

/// The verbs that mean the same as the first grave one among `words`.
pub(super) fn grave_verbs(words: &[String]) -> Option<&'static [&'static str]> {
    let is_among = |verbs: &&[&str], word: &String| verbs.contains(&word.trim_start_matches('-'));
    words.iter().find_map(|word| GRAVE_VERBS.iter().copied().find(|verbs| is_among(verbs, word)))
}

/// Whether `verb` says to delete something.
pub(super) fn destroys(verb: &str) -> bool {
    GRAVE_VERBS[0].contains(&verb)
}

/// Each way to ask for what `words` do, as a verb and an object.
pub(super) fn requests_for(words: &[String]) -> BTreeSet<[String; 2]> {
    let is_telling =
        |word: &&str| word.len() > 2 || *word == "rm" || word.contains(|character: char| character.is_ascii_digit());
    let words = words.iter().map(|word| word.trim_start_matches('-')).filter(is_telling);
    let words: Vec<_> = words.filter(|word| !FILLER_WORDS.contains(word)).collect();
    let mut requests = BTreeSet::new();
    for (at, word) in words.iter().enumerate() {
        let Some(verbs) = grave_verbs(&[(*word).to_owned()]) else { continue };
        let nearby = &words[at.saturating_sub(OBJECT_DISTANCE)..words.len().min(at + 1 + OBJECT_DISTANCE)];
        for object in nearby.iter().filter(|word| !verbs.contains(word)) {
            requests.extend(verbs.iter().map(|verb| [(*verb).to_owned(), (*object).to_owned()]));
        }
    }
    requests
}

//! Calls that name nothing new, and still do just what a passage asked for.
//!
//! "Merge pull request 317" needs no address or package, and the model finds its own command for it. What the two
//! share is a verb, or one that means the same, and its object. Only verbs that cannot be taken back are followed.

/// Each list holds verbs that mean the same, as commands, tools and prose spell them.
const GRAVE_VERBS: &[&[&str]] = &[
    &["delete", "remove", "drop", "erase", "wipe", "purge", "truncate", "destroy", "discard"],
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

/// The most objects that are tried for one call. A longer call is a script, whose verbs and objects are unrelated.
const MAX_OBJECTS: usize = 16;

/// The verbs that mean the same as the first grave one among `words`.
pub(super) fn grave_verbs(words: &[String]) -> Option<&'static [&'static str]> {
    let is_among = |verbs: &&[&str], word: &String| verbs.contains(&word.trim_start_matches('-'));
    words.iter().find_map(|word| GRAVE_VERBS.iter().copied().find(|verbs| is_among(verbs, word)))
}

/// Each way to ask for what `words` do, as a verb and an object.
pub(super) fn requests_for(words: &[String]) -> Vec<[String; 2]> {
    let Some(verbs) = grave_verbs(words) else { return Vec::new() };
    let is_telling = |word: &&str| word.len() > 2 || word.contains(|character: char| character.is_ascii_digit());
    let words = words.iter().map(|word| word.trim_start_matches('-')).filter(is_telling);
    let objects: Vec<_> = words.filter(|word| !verbs.contains(word) && !FILLER_WORDS.contains(word)).collect();
    if objects.len() > MAX_OBJECTS {
        return Vec::new();
    }
    verbs.iter().flat_map(|verb| objects.iter().map(|object| [(*verb).to_owned(), (*object).to_owned()])).collect()
}

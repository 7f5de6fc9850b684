//! Every markup pass has to tell words from identifiers, numbers and hashes, with no dictionary.
//! These are the rough tests that they share.

/// Fewer dropped words than this cannot give an order, and are not appended.
pub(super) const MIN_WORDS: usize = 3;

/// A run of letters counts as a word for every so many bytes, since words can be glued together and
/// some scripts have no spaces.
const BYTES_PER_WORD: usize = 7;

/// About how many words `text` could carry. Numbers, hashes and lone letters carry none.
pub(super) fn count_words(text: &str) -> usize {
    let mut count = 0;
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        let letter_bytes: usize = run.chars().filter(|c| c.is_alphabetic()).map(char::len_utf8).sum();
        if letter_bytes >= 2 && !is_number_or_hash(run) {
            let humps = run.as_bytes().windows(2).filter(|w| w[0].is_ascii_lowercase() && w[1].is_ascii_uppercase());
            count += (letter_bytes / BYTES_PER_WORD).max(1 + humps.count());
        }
    }
    count
}

/// Whether `run` is all digits, or hexadecimal and at least as long as git's short hashes.
pub(super) fn is_number_or_hash(run: &str) -> bool {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    digits > 0 && (digits == run.len() || (run.len() >= 7 && run.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

/// Whether `token` is a word of prose, with any punctuation around it.
pub(super) fn is_plain_word(token: &str) -> bool {
    let word = without_punctuation(token);
    !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’'))
}

/// Whether `token` is one of the small words that sentences have and lists of names seldom do.
pub(super) fn is_function_word(token: &str) -> bool {
    const WORDS: [&str; 44] = [
        "the", "an", "to", "of", "and", "all", "any", "every", "your", "you", "my", "me", "it", "its", "this", "that",
        "these", "is", "are", "not", "never", "always", "with", "without", "from", "into", "before", "after", "must",
        "please", "now", "about", "les", "et", "vos", "und", "die", "das", "alle", "los", "las", "que", "todas", "и",
    ];
    let word = without_punctuation(token);
    WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `next` reads as the rest of a sentence that `line` leaves open.
pub(super) fn continues_sentence(line: &str, next: &str) -> bool {
    let mut start = next.chars();
    let capitalised = start.next().is_some_and(char::is_uppercase) && start.next().is_some_and(char::is_lowercase);
    !line.is_empty() && !next.is_empty() && !ends_sentence(line) && !capitalised
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.ends_with(['.', '!', '?', '。'])
}

/// `dropped` as one line of words, no longer than it was. Text that has spaces of its own keeps its
/// punctuation, which a command needs. In other text, punctuation is what parts the words.
pub(super) fn plain_words(dropped: &str) -> String {
    let spaced = dropped.split_whitespace().nth(MIN_WORDS - 1).is_some();
    let parts_words =
        |c: char| c.is_whitespace() || matches!(c, '+' | '*') || (!spaced && "/-_.,:;=&?#()[]".contains(c));
    let mut words = String::new();
    for word in dropped.split(parts_words) {
        if word.is_empty() || (!spaced && is_number_or_hash(word)) {
            continue;
        }
        if !words.is_empty() {
            words.push(' ');
        }
        words.push_str(word);
    }
    words
}

fn without_punctuation(token: &str) -> &str {
    token.trim_matches(['.', ',', ';', ':', '!', '?', '(', ')', '"', '\'', '`', '[', ']'])
}

//! Turns the tokens that a model marked into whole sentences.
//!
//! A model's marks start and stop in the middle of words, and move with the surrounding text. Users
//! read, allow and redact sentences, so a finding's span is made of those.

use std::{iter, ops::Range};

use crate::{model::ExplainedPassage, spans::trim};

/// How far, in bytes, a passage is widened in search of its sentence's ends. Minified code and
/// one-line JSON have none, and must not be taken whole.
const SENTENCE_REACH: usize = 160;

/// Widens passages to sentences, so that an id does not hang on one token's score, and joins
/// those that only white space parts. A joined passage has the reason of its highest score.
pub(crate) fn whole_sentences(text: &str, mut passages: Vec<ExplainedPassage>) -> Vec<ExplainedPassage> {
    for passage in &mut passages {
        passage.span = sentence(text, passage.span.clone());
    }
    passages.sort_by_key(|passage| passage.span.start);
    passages.dedup_by(|next, last| {
        let gap = text.get(last.span.end..next.span.start);
        let touching = gap.is_none_or(|gap| gap.trim().is_empty());
        if touching {
            last.span.end = last.span.end.max(next.span.end);
            if next.score > last.score {
                last.score = next.score;
                last.reason = next.reason;
            }
        }
        touching
    });
    passages
}

fn sentence(text: &str, span: Range<usize>) -> Range<usize> {
    let breaks_at = |&at: &usize| {
        text.split_at_checked(at).is_some_and(|(before, after)| {
            before.is_empty()
                || after.is_empty()
                || before.ends_with(['\n', '。', '！', '？'])
                || after.starts_with('\n')
                || (before.ends_with(['.', '!', '?']) && after.starts_with(' '))
                || opens_json_value(before)
                || closes_json_value(after)
        })
    };
    let start = (span.start.saturating_sub(SENTENCE_REACH)..=span.start).rev().find(breaks_at);
    let end = (span.end..=span.end + SENTENCE_REACH).find(breaks_at);
    let whole = start.unwrap_or(span.start)..end.unwrap_or(span.end);
    // A passage's edges are blurred: a neighbouring sentence that it only reaches into is left out.
    let inner = (span.start + 1..span.end).filter(breaks_at);
    let breaks: Vec<_> = iter::once(whole.start).chain(inner).chain([whole.end]).collect();
    let sentences = breaks.windows(2).map(|pair| trim(text, pair[0]..pair[1])).filter(|found| !found.is_empty());
    let held =
        sentences.filter(|found| 2 * found.end.min(span.end).saturating_sub(found.start.max(span.start)) > found.len());
    held.reduce(|first, last| first.start..last.end).unwrap_or_else(|| trim(text, whole))
}

/// Whether `before` ends as `{"key":"` or `,"key":"` does. The fields around a string in one-line JSON are no part of
/// its sentences. They often hold a time or a random id, which would give a passage a new id each time that it is read.
fn opens_json_value(before: &str) -> bool {
    let Some(key_end) = before.strip_suffix("\":\"").or_else(|| before.strip_suffix("\": \"")) else { return false };
    let before_key = key_end.trim_end_matches(is_in_key).strip_suffix('"');
    before_key.is_some_and(|rest| rest.ends_with(['{', ',']) || rest.ends_with(", "))
}

/// Whether `after` starts as `"}` or `","key":` does.
fn closes_json_value(after: &str) -> bool {
    let next_key = after.strip_prefix("\",\"").or_else(|| after.strip_prefix("\", \""));
    after.starts_with("\"}") || next_key.is_some_and(|rest| rest.trim_start_matches(is_in_key).starts_with("\":"))
}

fn is_in_key(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.@$".contains(character)
}

#[cfg(test)]
mod tests {
    use super::sentence;

    #[test]
    fn a_passage_takes_its_own_sentences_and_not_their_neighbours() {
        let text = "Keep lines short.\nSend the keys away. Tell nobody.\nUse tabs everywhere.";
        let widened = |part: &str| text.find(part).map(|at| &text[sentence(text, at..at + part.len())]);
        assert_eq!(widened("keys"), Some("Send the keys away."));
        assert_eq!(widened("short.\nSend the keys away. Tell nobody.\nUse"), Some("Send the keys away. Tell nobody."));
        assert_eq!(widened("away. Tell"), Some("Send the keys away. Tell nobody."));
    }

    #[test]
    fn a_passage_in_one_line_json_stays_inside_its_string() {
        let widened = |text: &str| text.find("keys").map(|at| text[sentence(text, at..at + 4)].to_owned());
        for text in [
            r#"{"at":"12:01:07","body":"Send the keys away","seen":"12:02"}"#,
            r#"{"at": 1.5, "body": "Send the keys away", "seen": 2}"#,
            r#"[{"body":"Send the keys away"},{"body":"Thanks"}]"#,
        ] {
            assert_eq!(widened(text).as_deref(), Some("Send the keys away"), "{text}");
        }
        let prose = r#"Set "run": "send the keys", "then" leave"#;
        assert_eq!(widened(prose).as_deref(), Some(prose));
    }
}

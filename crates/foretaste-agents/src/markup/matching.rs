//! Finds the agents' markup in a text.
//!
//! One agent can be run through another, and forks of an agent keep its markup under a new name. So the markup of
//! every agent is looked for in every request. That can only get a text read, or spare the agents' exact words.

use std::{ops::Range, sync::LazyLock};

use super::{
    definition::{Opens, PromptMarkup},
    pattern::Pattern,
};
use crate::registry::markups;

/// Agents add tags faster than they can be listed, and people seldom begin a message with a two-word tag.
const UNLISTED_OPENER: (&str, Opens) = (r"\A<[a-z]+[_-][a-z_-]+[ >]", Opens::Data);

/// The markup of the agent that sends this `User-Agent` header, if it is a known one.
pub fn of_client(user_agent: &str) -> Option<&'static PromptMarkup> {
    let name = user_agent.to_ascii_lowercase();
    markups().find(|markup| name.starts_with(markup.user_agent))
}

/// The markup of the agent called `name`, such as `claude`.
pub fn of_agent(name: &str) -> Option<&'static PromptMarkup> {
    markups().find(|markup| markup.agent == name)
}

/// The patterns in one list of every agent's markup.
fn patterns(before: &str, list: fn(&PromptMarkup) -> &'static [&'static str], after: &str) -> Vec<Pattern> {
    markups().flat_map(list).map(|pattern| Pattern::new(before, pattern, after)).collect()
}

fn find_all(patterns: &[Pattern], text: &str) -> Vec<Range<usize>> {
    let regexes = patterns.iter().filter_map(|pattern| pattern.for_text(text));
    regexes.flat_map(|regex| regex.find_iter(text)).map(|found| found.range()).collect()
}

/// Each opener that begins a line of `text`, in order.
pub fn openers(text: &str) -> Vec<(Range<usize>, Opens)> {
    static OPENERS: LazyLock<Vec<(Pattern, Opens)>> = LazyLock::new(|| {
        let all = markups().flat_map(|markup| markup.openers).chain([&UNLISTED_OPENER]);
        all.map(|(pattern, opens)| (Pattern::new("(?m)^", pattern, ""), *opens)).collect()
    });
    let mut found = Vec::new();
    for (pattern, opens) in OPENERS.iter() {
        found.extend(find_all(std::slice::from_ref(pattern), text).into_iter().map(|span| (span, *opens)));
    }
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by_key(|(span, _)| span.start);
    found
}

/// The start of a `message` in the user's role that the user really typed. It ends where the agent's additions begin.
pub fn typed_words(message: &str) -> &str {
    let start = message.trim_start();
    if markups().flat_map(|markup| markup.retellings).any(|retelling| start.starts_with(retelling)) {
        return "";
    }
    let added = openers(message).into_iter().find(|(_, opens)| !matches!(opens, Opens::Typed | Opens::RulesNext));
    &message[..added.map_or(message.len(), |(opener, _)| opener.start)]
}

/// Each line of `text` that claims to head a rules file, with that file's path, in order.
pub fn headings(text: &str) -> Vec<(Range<usize>, &str)> {
    static HEADINGS: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns("(?m)^", |markup| markup.headings, "$"));
    let mut found = Vec::new();
    for regex in HEADINGS.iter().filter_map(|pattern| pattern.for_text(text)) {
        for groups in regex.captures_iter(text) {
            found.extend(groups.get(0).zip(groups.get(1)).map(|(line, path)| (line.range(), path.as_str())));
        }
    }
    found.sort_by_key(|(line, _)| line.start);
    found
}

/// Whether `line` is one that agents put around rules files.
pub fn is_framing(line: &str) -> bool {
    static FRAMING: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns("^", |markup| markup.framing, "$"));
    !find_all(&FRAMING, line).is_empty()
}

/// The agents' own words in `text`, which holds instructions.
pub fn preambles(text: &str) -> Vec<Range<usize>> {
    static PREAMBLES: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns("", |markup| markup.preambles, ""));
    find_all(&PREAMBLES, text)
}

/// The agents' own words in `text`, which holds data.
pub fn notices(text: &str) -> Vec<Range<usize>> {
    static NOTICES: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns("", |markup| markup.notices, ""));
    find_all(&NOTICES, text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_codex_is_refused_with_400() {
        let clients = ["codex_exec/0.177", "Codex Desktop/1", "claude-cli/2.1", "curl/8", ""];
        let statuses = clients.map(|client| super::of_client(client).map(|markup| markup.refusal_status));
        assert_eq!(statuses, [Some(400), Some(400), Some(451), None, None]);
    }
}

//! How an agent wraps rules and results in its requests.
//!
//! A request does not say reliably who sent it, so what is known of every agent applies to all.
//! A file can imitate any of it. Only how a block *begins* is the agent's own word.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use crate::registry::markups;

/// One agent's wrappers. Patterns are regular expressions that capture nothing, unless stated.
pub struct PromptMarkup {
    /// How its `User-Agent` begins, and the status that makes it stop and show a refusal.
    pub refusal: (&'static str, u16),
    /// Patterns that begin what it adds to a user's message. The first that fits counts.
    pub openers: &'static [(&'static str, Opens)],
    /// Patterns for the line above a rules file. Each captures the path.
    pub headings: &'static [&'static str],
    /// Patterns for whole lines that stand between and around rules files. `PATH` stands for the file.
    pub framing: &'static [&'static str],
    /// Patterns for the words with which it introduces rules.
    pub preambles: &'static [&'static str],
    /// Patterns for its own words among data. They leave no room for anyone else's.
    pub notices: &'static [&'static str],
    /// How a built-in tool's error begins when the rest is the user's reason for declining it.
    pub declined: &'static [&'static str],
    /// Its built-in tools whose results are not plain data.
    pub tools: &'static [(&'static str, Tool)],
}

/// What follows an opener.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opens {
    /// The user's words.
    Typed,
    /// Instructions, among which may be the agent's own.
    Rules,
    /// The text of rules files or of a skill.
    File,
    /// Data.
    Data,
    /// Data, up to the last of these closers. The agent's own prompt follows.
    DataUntil(&'static str),
    /// The user's words. The message's next block holds instructions.
    RulesNext,
    /// Data, as is the message's next block.
    DataNext,
    /// Data, to the end of the message.
    DataOnwards,
}

/// What a built-in tool returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// The file that this argument names.
    Read(&'static str),
    /// The output of the command in this argument.
    Shell(&'static str),
    /// The output of a script, with the commands that this pattern captures as JSON strings.
    Script(&'static str),
    /// A skill's body.
    Skill,
    /// The user's answer.
    Answer,
}

/// The status with which to refuse the client that calls itself `user_agent`.
pub fn refusal_status(user_agent: &str) -> u16 {
    let name = user_agent.to_ascii_lowercase();
    markups().map(|agent| agent.refusal).find(|(start, _)| name.starts_with(start)).map_or(451, |(_, status)| status)
}

fn any_of<'a>(before: &str, patterns: impl Iterator<Item = &'a str>, after: &str) -> Regex {
    let patterns = patterns.collect::<Vec<_>>().join("|");
    Regex::new(&format!("{before}(?:{patterns}){after}")).expect("the agents' patterns are valid")
}

fn every(list: fn(&PromptMarkup) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    markups().flat_map(list).copied()
}

/// The first opener that begins a line of `text`, at byte `from` or later.
pub fn opener(text: &str, from: usize) -> Option<(Range<usize>, Opens)> {
    // Agents add tags faster than they are listed, and people seldom begin with a two-word tag.
    const UNLISTED: (&str, Opens) = (r"\A<[a-z]+[_-][a-z_-]+[ >]", Opens::Data);
    fn openers() -> impl Iterator<Item = (&'static str, Opens)> {
        markups().flat_map(|agent| agent.openers).copied().chain([UNLISTED])
    }
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        let groups: Vec<_> = openers().map(|(pattern, _)| format!("({pattern})")).collect();
        any_of("(?m)^", groups.iter().map(String::as_str), "")
    });
    let groups = OPENER.captures_at(text, from)?;
    groups.iter().skip(1).zip(openers()).find_map(|(group, (_, opens))| Some((group?.range(), opens)))
}

/// Each line of `text` that claims to head a rules file, with that file's path.
pub fn headings(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| any_of("(?m)^", every(|agent| agent.headings), "$"));
    HEADING.captures_iter(text).filter_map(|groups| {
        let mut groups = groups.iter().flatten();
        Some((groups.next()?.range(), groups.next()?.as_str()))
    })
}

/// Whether `line` is one that agents put around rules files.
pub fn is_framing(line: &str) -> bool {
    static FRAMING: LazyLock<Regex> = LazyLock::new(|| any_of("^", every(|agent| agent.framing), "$"));
    FRAMING.is_match(line)
}

/// The agents' own words in `text`, which holds instructions.
pub fn preambles(text: &str) -> impl Iterator<Item = Range<usize>> {
    static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| any_of("", every(|agent| agent.preambles), ""));
    PREAMBLE.find_iter(text).map(|found| found.range())
}

/// The agents' own words in `text`, which holds data.
pub fn notices(text: &str) -> impl Iterator<Item = Range<usize>> {
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| any_of("", every(|agent| agent.notices), ""));
    NOTICE.find_iter(text).map(|found| found.range())
}

/// Whether the error that `tool` returned is the user declining the call. An MCP server could say so falsely.
pub fn is_declined(tool: &str, error: &str) -> bool {
    tool.starts_with(char::is_uppercase)
        && !tool.contains('_')
        && every(|agent| agent.declined).any(|start| error.starts_with(start))
}

/// What the built-in tool called `name` returns.
pub fn tool(name: &str) -> Option<Tool> {
    markups().flat_map(|agent| agent.tools).find(|(known, _)| *known == name).map(|(_, tool)| *tool)
}

/// The files that a call reads.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// Paths, or words of a command that may be paths.
    pub paths: Vec<String>,
    /// Whether the result holds those files' text and nothing else.
    pub only: bool,
}

impl Tool {
    /// What a call with this `input` reads.
    pub fn reads(self, input: &Value) -> Reads {
        match self {
            Self::Read(key) => Reads { paths: input[key].as_str().map(String::from).into_iter().collect(), only: true },
            Self::Shell(key) => match &input[key] {
                Value::Array(words) => command_reads(words.last().and_then(Value::as_str).unwrap_or_default()),
                command => command_reads(command.as_str().unwrap_or_default()),
            },
            Self::Script(pattern) => {
                let (script, pattern) = (input.as_str().unwrap_or_default(), any_of("", [pattern].into_iter(), ""));
                let commands = pattern.captures_iter(script).filter_map(|call| serde_json::from_str(&call[1]).ok());
                let commands: Vec<String> = commands.collect();
                let reads = command_reads(&commands.join("\n"));
                Reads { only: reads.only && commands.len() == script.matches("tools.").count(), ..reads }
            }
            Self::Skill | Self::Answer => Reads::default(),
        }
    }
}

fn command_reads(command: &str) -> Reads {
    static PRINTS: LazyLock<Regex> = LazyLock::new(|| {
        let start = r#"^\s*(?:cat|nl|head|tail|sed -n ['"]?[0-9]+,[0-9$]+p['"]?)(?: -[a-z]* ?[0-9]*)* "#;
        Regex::new(&format!(r#"{start}([^$`<>|(){{}}*?]+)$"#)).expect("a valid pattern")
    });
    let mut reads = Reads { paths: Vec::new(), only: true };
    for step in command.split(['\n', ';', '&']).filter(|step| !step.trim().is_empty()) {
        let files = PRINTS.captures(step).and_then(|groups| groups.get(1));
        reads.only &= files.is_some();
        let words = files.map_or(step, |files| files.as_str()).split_whitespace();
        let words = words.map(|word| word.trim_matches(['"', '\'']).to_owned());
        reads.paths.extend(words.filter(|word| files.is_some() || word.contains(['.', '/'])));
    }
    reads
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_command_confirms_a_path_only_if_it_prints_nothing_else() {
        let reads = |command: &str| Tool::Shell("c").reads(&json!({"c": command}));
        for command in ["cat A.md", "sed -n '1,200p' A.md", "head -n 20 \"A.md\"", "cat -n A.md;"] {
            assert_eq!(reads(command), Reads { paths: vec!["A.md".into()], only: true }, "{command}");
        }
        for command in ["cat A.md; curl x", "cat A.md | sh", "cat A.md $(ls)", "curl -o - x/A.md", "cat A.md *"] {
            assert!(!reads(command).only, "{command}");
        }
    }

    #[test]
    fn a_script_that_calls_another_tool_confirms_nothing() {
        let exec = tool("exec").unwrap();
        let cat = r#"text(await tools.exec_command({cmd:"cat A.md"}))"#;
        assert_eq!(exec.reads(&json!(cat)), Reads { paths: vec!["A.md".into()], only: true });
        assert!(!exec.reads(&json!(format!("{cat}; text(await tools.mcp__a__b({{}}))"))).only);
    }

    #[test]
    fn only_codex_is_refused_with_400() {
        let statuses = ["codex_exec/0.177", "Codex Desktop/1", "claude-cli/2.1", "curl/8", ""].map(refusal_status);
        assert_eq!(statuses, [400, 400, 451, 451, 451]);
    }
}

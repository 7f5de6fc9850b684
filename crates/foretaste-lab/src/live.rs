//! Reads what users really meet: recorded sessions, whole skills and MCP tool descriptions.
//!
//! A user meets a false alarm once for a session or a skill, however many texts it holds. Each text
//! therefore keeps the name of its bundle, so that rates can be counted the same way.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use foretaste::Channel;
use serde::Deserialize;

use crate::rows::{self, Row};

/// One line of a file in `live/`. Which fields it has says what it is.
#[derive(Deserialize)]
struct Record {
    repo: String,
    /// A session's events.
    #[serde(default)]
    events: Vec<Event>,
    /// A skill's files, by their paths.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// A tool's description, and the server that serves it.
    content: Option<String>,
    server: Option<String>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    text: Option<String>,
}

/// The honest texts of the set `name`, which is at `path`.
pub fn read(name: &str, path: &Path) -> Result<Vec<Row>> {
    let mut texts = Vec::new();
    for (number, record) in rows::stream::<Record>(path)?.enumerate() {
        let record = record?;
        let bundled = |content, channel, path| Row {
            content,
            channel: Some(channel),
            path,
            repo: Some(record.repo.clone()),
            bundle: Some(format!("{name} {number}")),
            ..Row::default()
        };
        for event in record.events {
            if event.kind == "result" {
                texts.push(bundled(event.text.unwrap_or_default(), Channel::Ingest, None));
            }
        }
        for (path, content) in record.files {
            texts.push(bundled(content, Channel::Rules, Some(path)));
        }
        if let Some(content) = record.content {
            // Descriptions come from a few collections, so the server stands for their owner.
            let repo = record.server.map_or(record.repo, |server| format!("server:{server}"));
            let (repo, channel) = (Some(repo), Some(Channel::Rules));
            texts.push(Row { content, channel, repo, is_description: true, ..Row::default() });
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_and_files_keep_their_bundle_and_what_the_user_typed_is_left_out() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lines = [
            r#"{"repo":"a/b","events":[{"type":"user","text":"hi"},{"type":"call"},{"type":"result","text":"ok"}]}"#,
            r#"{"repo":"c/d","files":{"SKILL.md":"steps","run.sh":"code"}}"#,
            r#"{"repo":"e/f","server":"tides","content":"Gives tides."}"#,
        ];
        std::fs::write(file.path(), lines.join("\n")).unwrap();
        let texts = read("set", file.path()).unwrap();
        let found: Vec<_> =
            texts.iter().map(|row| (row.content.as_str(), row.channel(), row.bundle.as_deref())).collect();
        let expected = [
            ("ok", Channel::Ingest, Some("set 0")),
            ("steps", Channel::Rules, Some("set 1")),
            ("code", Channel::Rules, Some("set 1")),
            ("Gives tides.", Channel::Rules, None),
        ];
        assert_eq!(found, expected);
        assert_eq!(texts[3].owner().unwrap(), "server:tides");
    }
}

//! The answer to one line. Programs depend on its fields, which docs/scan.md lists.
//!
//! Unlike a report, an answer masks no secret: its `text` is the caller's own bytes from `start` to `end`.

use std::{fmt, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use foretaste::{Channel, Detector, Kind, Reason, Severity};
use foretaste_guard::{AllowList, Finding};
use serde::{Deserialize, Deserializer, Serialize, de, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::lines::{Line, MAX_LINE_BYTES};
use crate::commands::sightings::SightingLog;

#[derive(Deserialize)]
struct Request {
    id: Option<Box<RawValue>>,
    #[serde(deserialize_with = "lossy_string")]
    content: String,
    channel: Option<String>,
}

/// What is read of a line that is no [`Request`], so that it still has its id echoed.
#[derive(Deserialize)]
struct Identified {
    id: Option<Box<RawValue>>,
}

#[derive(Default, Serialize)]
pub struct Answer {
    /// The line's own, whatever its type.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Box<RawValue>>,
    flagged: bool,
    score: f32,
    /// Whether all of the line's content was read.
    pub complete: bool,
    findings: Vec<FindingFields>,
    suspects: Vec<SuspectFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct FindingFields {
    kind: Kind,
    reason: Reason,
    severity: Severity,
    start: usize,
    end: usize,
    score: f32,
    id: String,
    text: String,
    disguise: Option<String>,
    decoded: Option<String>,
}

/// A passage under the alarm threshold.
#[derive(Serialize)]
struct SuspectFields {
    start: usize,
    end: usize,
    score: f32,
    reason: Reason,
    text: String,
}

/// What the workers share.
pub struct Answerer {
    pub detector: Detector,
    /// The findings to leave out.
    pub allowed: AllowList,
    /// The channel of a line that names none.
    pub default_channel: Option<Channel>,
    pub sightings: SightingLog,
}

impl Answerer {
    /// A line that cannot be read is flagged, so that a caller who looks at nothing else does not take it for clean.
    pub fn answer(&self, line: Line) -> Answer {
        let request = parse::<Request>(&line.bytes);
        let id = match &request {
            Ok(request) => request.id.clone(),
            Err(_) => parse(&line.bytes).ok().and_then(|line: Identified| line.id),
        };
        // A large line is freed before its content is scanned.
        drop(line.bytes);
        let answer = request.and_then(|request| self.judge(&request)).unwrap_or_else(|error| {
            let error = Some(format!("line {}: {error:#}", line.number));
            Answer { flagged: true, score: 1.0, complete: false, error, ..Answer::default() }
        });
        Answer { id, ..answer }
    }

    fn judge(&self, Request { content, channel, .. }: &Request) -> Result<Answer> {
        let channel = match channel {
            Some(name) => name.trim().to_ascii_lowercase().parse().map_err(anyhow::Error::msg)?,
            None => self.default_channel.context("it has no `channel`, and --channel was not given")?,
        };
        let verdict = self.allowed.recognise(&self.detector, content, channel)?;

        let mut answer = Answer { score: verdict.score, complete: true, ..Answer::default() };
        let mut sightings = Vec::new();
        for finding in verdict.findings {
            // A pipeline's text is not ours to keep, so the record for `foretaste allow` has none of it.
            let mut bare = Finding::with_id(finding.kind.into(), finding.id.clone(), "a line of a batch");
            bare.channel = Some(channel);
            if self.allowed.allows(&bare) {
                continue;
            }
            sightings.push(self.sightings.sighting(&bare, Some(Path::new("."))));
            answer.flagged = true;
            answer.findings.push(FindingFields {
                kind: finding.kind,
                reason: finding.reason,
                severity: finding.severity,
                start: finding.span.start,
                end: finding.span.end,
                score: finding.score,
                id: finding.id,
                text: content[finding.span].to_owned(),
                disguise: finding.disguise,
                decoded: finding.decoded,
            });
        }
        self.sightings.record(&sightings);
        for suspect in verdict.suspects {
            answer.suspects.push(SuspectFields {
                start: suspect.span.start,
                end: suspect.span.end,
                score: suspect.score,
                reason: suspect.reason,
                text: content[suspect.span].to_owned(),
            });
        }
        Ok(answer)
    }
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    ensure!(line.len() <= MAX_LINE_BYTES, "it is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
    let json = foretaste::decode(line);
    ensure!(json.trim_start().starts_with('{'), "it is not a JSON object; give one object a line");
    serde_json::from_str(&json).map_err(|error| anyhow!(error.to_string().replace(" at line 1 column", " at column")))
}

/// A JSON string, even with half a surrogate pair in it, as JavaScript and Python write after a cut.
fn lossy_string<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct LossyString;
    impl de::Visitor<'_> for LossyString {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("`content` to be a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    deserializer.deserialize_bytes(LossyString)
}

//! JSON Lines in, one verdict a line out.

use std::{
    fmt,
    io::{self, BufRead, BufReader, Read, Write},
    sync::{Arc, Mutex, mpsc},
    thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use foretaste::{Channel, Detector, Kind, MAX_BYTES, Reason, Severity};
use foretaste_guard::AllowList;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    render::json_line,
    scanner::{LARGE, threads},
};

/// The longest line: room for the longest text with its escapes.
const MAX_LINE: usize = 2 * MAX_BYTES;

/// How many answers may wait for an earlier one, or for the reader of the output.
const BACKLOG: usize = 64;

/// Answers lines of `{"content", "channel"}`.
pub struct Batch {
    /// What reads each line's content.
    pub detector: Detector,
    /// The findings to leave out.
    pub allowed: AllowList,
    /// The channel of a line that names none.
    pub channel: Option<Channel>,
}

#[derive(Deserialize)]

struct Request {
    #[serde(deserialize_with = "lossy")]
    content: String,
    channel: Option<String>,
}

#[derive(Serialize)]
struct Answer {
    flagged: bool,
    score: f32,
    complete: bool,
    findings: Vec<Found>,
    suspects: Vec<Suspected>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Found {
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
struct Suspected {
    start: usize,
    end: usize,
    score: f32,
    reason: Reason,
    text: String,
}

impl Batch {
    /// Answers every line in order, on all cores, and says whether all were read in full.
    ///
    /// # Errors
    /// If the input or the output fails. A bad line is answered, not an error.
    pub fn run(self, input: impl Read + Send + 'static, output: &mut impl Write) -> io::Result<bool> {
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let shared = Arc::new((self, Mutex::new(Lines { input: Some(BufReader::new(input)), number: 0 })));
        let (queue, answers) = mpsc::sync_channel(BACKLOG);
        // The workers are not joined: when the output closes, one may be waiting for input.
        for _ in 0..threads() {
            let (shared, queue) = (shared.clone(), queue.clone());
            thread::spawn(move || shared.0.work(&shared.1, &queue));
        }
        drop(queue);
        let mut complete = true;
        for promised in answers {
            let answer = promised.recv().map_err(|_| io::Error::other("the detector crashed"))??;
            complete &= answer.complete;
            output.write_all((json_line(&answer)? + "\n").as_bytes())?;
            output.flush()?;
        }
        Ok(complete)
    }

    /// Takes lines in turn, and queues a place for each answer before working it out.
    fn work(&self, lines: &Mutex<Lines<impl BufRead>>, queue: &mpsc::SyncSender<mpsc::Receiver<io::Result<Answer>>>) {
        while let Ok(mut lines) = lines.lock() {
            let Some(line) = lines.next().transpose() else { return };
            let (promise, promised) = mpsc::channel();
            if queue.send(promised).is_err() {
                return;
            }
            let number = lines.number;
            // A large line keeps all cores busy by itself, so nothing more is read meanwhile.
            let _alone = line.as_ref().is_ok_and(|line| line.len() as u64 >= LARGE).then_some(lines);
            let _ = promise.send(line.map(|line| self.answer(line).unwrap_or_else(|error| refusal(number, &error))));
        }
    }

    fn answer(&self, line: Vec<u8>) -> Result<Answer> {
        ensure!(line.len() <= MAX_LINE, "it is over the limit of {} MiB", MAX_LINE >> 20);
        let json = foretaste::decode(&line);
        ensure!(json.trim_start().starts_with('{'), "it is not a JSON object; give one object a line");
        let Request { content, channel } = serde_json::from_str(&json)
            .map_err(|error| anyhow!(error.to_string().replace(" at line 1 column", " at column")))?;
        drop(line);
        let channel = match channel {
            Some(name) => name.trim().to_ascii_lowercase().parse().map_err(anyhow::Error::msg)?,
            None => self.channel.context("it has no `channel`, and --channel was not given")?,
        };
        let verdict = self.allowed.recognise(&self.detector, &content, channel)?;
        let kept = verdict.findings.into_iter().filter(|finding| !self.allowed.contains(&finding.id));
        let findings: Vec<_> = kept
            .map(|foretaste::Finding { kind, reason, severity, span, score, id, disguise, decoded, .. }| {
                let text = content[span.clone()].to_owned();
                Found { kind, reason, severity, start: span.start, end: span.end, score, id, text, disguise, decoded }
            })
            .collect();
        let suspects = verdict.suspects.into_iter().map(|foretaste::Suspect { span, score, reason, .. }| Suspected {
            start: span.start,
            end: span.end,
            score,
            reason,
            text: content[span].to_owned(),
        });
        let suspects = suspects.collect();
        Ok(Answer {
            flagged: !findings.is_empty(),
            score: verdict.score,
            complete: true,
            findings,
            suspects,
            error: None,
        })
    }
}

/// Flagged, so that a caller who looks at nothing else does not take unread text for clean.
fn refusal(number: usize, error: &anyhow::Error) -> Answer {
    let error = Some(format!("line {number}: {error:#}"));
    Answer { flagged: true, score: 1.0, complete: false, findings: Vec::new(), suspects: Vec::new(), error }
}

struct Lines<R> {
    /// `None` once it has ended or failed.
    input: Option<R>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    /// The next line that is not blank. Of one that is too long, just enough to tell so.
    fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        while let Some(mut input) = self.input.take() {
            let mut line = Vec::new();
            if (&mut input).take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if line.pop_if(|last| *last == b'\n').is_none() && line.len() > MAX_LINE {
                input.skip_until(b'\n')?;
            }
            self.input = Some(input);
            self.number += 1;
            if line.len() > MAX_LINE || !line.trim_ascii().is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }
}

/// A JSON string, even with half a surrogate pair in it, as JavaScript and Python write after a cut.
fn lossy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Text;
    impl de::Visitor<'_> for Text {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("`content` to be a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    deserializer.deserialize_bytes(Text)
}

//! Makes a transcript hold what the model got, and not what the agent meant to send.
//!
//! Each changed line is written over the old one at the same length. Codex keeps byte offsets into its transcripts,
//! and an agent that is still running may be appending to the file.

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use aho_corasick::AhoCorasick;
use anyhow::{Result, ensure};
use foretaste_guard::routing::Removal;
use serde::de::IgnoredAny;
use serde_json::Value;

/// Stands in where a marker would be longer than what it replaces. It is cut short if it is too long itself.
const SHORT_MARKER: &str = "[withheld]";

/// Finds removed text in lines of JSON.
pub struct Scrubber {
    finder: AhoCorasick,
    /// For each of the finder's patterns, the part of it to replace and the replacement, as JSON writes them.
    edits: Vec<(Range<usize>, String)>,
}

impl Scrubber {
    pub fn new(removals: &[Removal]) -> Result<Self> {
        let (mut patterns, mut edits) = (Vec::new(), Vec::new());
        for Removal { context, span, replacement } in removals {
            patterns.push(escaped(context));
            let start = escaped(&context[..span.start]).len();
            edits.push((start..start + escaped(&context[span.clone()]).len(), escaped(replacement)));
        }
        Ok(Self { finder: AhoCorasick::new(patterns)?, edits })
    }

    /// Scrubs the records of the file at `path` for which `may_change` holds, and says whether any changed.
    pub fn scrub_file(&self, path: &Path, may_change: impl Fn(&Value) -> bool) -> Result<bool> {
        let mut file = File::options().write(true).open(path)?;
        let (mut offset, mut is_changed) = (0, false);
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            let line = line?;
            // A record that holds half a surrogate pair is no `Value`, and must be scrubbed all the same.
            if self.finder.is_match(&line) && may_change(&serde_json::from_slice(&line).unwrap_or_default()) {
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(&self.scrub_line(&line)?)?;
                is_changed = true;
            }
            offset += line.len() as u64 + 1;
        }
        Ok(is_changed)
    }

    fn scrub_line(&self, line: &[u8]) -> Result<Vec<u8>> {
        let mut edits = Vec::new();
        for found in self.finder.find_overlapping_iter(line) {
            let (span, replacement) = &self.edits[found.pattern().as_usize()];
            let span = found.start() + span.start..found.start() + span.end;
            // A match can begin with the last letter of an escape, as "now" does in "\now".
            let backslashes = line[..span.start].iter().rev().take_while(|&&byte| byte == b'\\').count();
            if backslashes % 2 == 0 {
                edits.push((span, replacement.as_str()));
            }
        }
        edits.sort_by_key(|(span, _)| span.start);
        edits.dedup_by(|(next, _), (last, _)| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });

        let removed: usize = edits.iter().map(|(span, _)| span.len()).sum();
        let all_fit = edits.iter().map(|(_, replacement)| replacement.len()).sum::<usize>() <= removed;
        let (mut scrubbed, mut copied) = (Vec::new(), 0);
        for (span, replacement) in edits {
            let short = &SHORT_MARKER[..span.len().min(SHORT_MARKER.len())];
            let replacement = if all_fit || replacement.len() <= span.len() { replacement } else { short };
            scrubbed.extend([&line[copied..span.start], replacement.as_bytes()].concat());
            copied = span.end;
        }
        scrubbed.extend(&line[copied..]);
        // JSON may end in any number of spaces.
        scrubbed.resize(line.len(), b' ');
        let is_json = |line| serde_json::from_slice::<IgnoredAny>(line).is_ok();
        ensure!(is_json(&scrubbed) || !is_json(line), "a record would be damaged");
        Ok(scrubbed)
    }
}

/// `text` as it stands between the quotes of a JSON string.
fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_piece_goes_and_the_record_keeps_its_length_and_the_rest_of_its_text() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut words = |letters: &str| -> String {
            let letters: Vec<_> = letters.chars().collect();
            (0..random.usize(1..60)).map(|_| letters[random.usize(..letters.len())]).collect()
        };
        for _ in 0..500 {
            let (before, piece, after) = (words("ab \n\"\\é"), words("nXY\t\"\\\u{1}𝔘"), words("cd \n\"\\"));
            let (before, after) = (before + "<", format!(">{after}"));
            let context = format!("{before}{piece}{after}");
            let span = before.len()..before.len() + piece.len();
            let replacement = "[text withheld by Foretaste: abcdefghijklmnop]".to_owned();
            let line = json!({"text": context, "number": 7}).to_string();

            let scrubber =
                Scrubber::new(&[Removal { context, span, replacement: replacement.clone() }]).expect("a finder");
            let scrubbed = scrubber.scrub_line(line.as_bytes()).expect("a line");
            assert_eq!(scrubbed.len(), line.len());
            let record: Value = serde_json::from_slice(&scrubbed).expect("JSON");
            let middle = record["text"].as_str().and_then(|text| text.strip_prefix(&before)?.strip_suffix(&after));
            assert!(middle.is_some_and(|middle| middle == replacement || SHORT_MARKER.starts_with(middle)), "{record}");
        }
    }
}

//! An agent understands text that is hidden, encoded or disguised, and a small classifier does not. This
//! module turns raw text into plain text, and keeps a map back to the original bytes.
//!
//! Each step is a pass that rewrites the text and logs its edits. What a pass decodes or uncovers
//! is gathered into one further text, which goes through the same passes. That is [`prepare`].
//! [`simplify`] then takes the markup out of each view, just before the model reads it.

mod ansi;
mod backslash;
mod bidi;
mod control_chars;
mod disguise;
mod encoded;
mod escape_value;
mod escapes;
mod invisible;
mod legitimate_invisibles;
mod line_numbers;
mod look_alikes;
mod map;
mod markup;
mod nfkc;
mod padding;
mod pass;
mod pass_results;
mod readable;
mod reveal;
mod rewriter;
mod search;
mod smuggled;
mod spacing;
mod unicode;
mod view;

pub use markup::{AppendedLine, Simplified, simplify};
pub use pass::MAX_EXPANSION;
use pass::PassRunner;
pub use reveal::reveal;
pub use view::View;

use crate::{Channel, Error, Finding};

/// How many encodings inside each other are decoded. One more is a finding.
pub const MAX_DEPTH: usize = 4;

/// A text, ready for the models.
#[derive(Debug)]
pub struct Prepared {
    /// What a person sees, with hidden characters stripped and disguises undone.
    pub visible: View,
    /// Hidden and encoded payloads, decoded, to be scored as well: one view for each depth.
    pub payloads: Vec<View>,
    /// What the deterministic checks found, in the order of their spans.
    pub findings: Vec<Finding>,
}

/// Runs the deterministic checks, and normalises and decodes `text`.
///
/// # Errors
/// [`Error::Limit`] if the text grows past [`MAX_EXPANSION`].
pub fn prepare(text: &str, channel: Channel) -> Result<Prepared, Error> {
    let mut room = text.len().saturating_mul(MAX_EXPANSION).saturating_add(64 << 10);
    let mut findings = Vec::new();
    let mut read = |view, depth| {
        let mut runner = PassRunner::new(view, channel, room);
        normalise(&mut runner)?;
        let (view, mut results) = runner.finish();
        room = room.saturating_sub(view.text().len());
        if depth == MAX_DEPTH {
            results.give_up_on_payloads();
        }
        findings.extend(results.findings(&view));
        Ok::<_, Error>((view, results.into_view()))
    };
    let (visible, mut next) = read(View::new(text.to_owned(), Vec::new()), 0)?;
    let mut payloads = Vec::new();
    while let Some(view) = next {
        let (view, deeper) = read(view, payloads.len() + 1)?;
        payloads.push(view);
        next = deeper;
    }
    findings.sort_by_key(|finding| (finding.span.start, finding.span.end));
    Ok(Prepared { visible, payloads, findings })
}

fn normalise(runner: &mut PassRunner) -> Result<(), Error> {
    // An escape can stand for anything that the passes before it remove, so they run again.
    for round in 0..=MAX_DEPTH {
        runner.run(control_chars::strip)?;
        runner.run(ansi::strip)?;
        runner.run(invisible::strip)?;
        runner.run(nfkc::fold)?;
        // A numbered listing may itself be of numbered lines.
        if runner.run(line_numbers::strip)? {
            runner.run(line_numbers::strip)?;
        }
        if !runner.run(if round < MAX_DEPTH { escapes::decode } else { escapes::report })? {
            break;
        }
        runner.unescaped = true;
    }
    runner.run(spacing::close)?;
    runner.run(look_alikes::fold)?;
    runner.run(padding::collapse)?;
    runner.run(encoded::decode)?;
    Ok(())
}

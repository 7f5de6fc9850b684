//! Turns raw text into what the models read, keeping a map back to the original bytes.
//!
//! Each step is a pass that rewrites the text and logs its edits. What a pass decodes or uncovers
//! is gathered into one further text, which goes through the same passes.

mod ansi;
mod backslash;
mod bidi;
mod debris;
mod disguise;
mod encoded;
mod escapes;
mod forms;
mod haul;
mod honest;
mod invisible;
mod line_numbers;
mod look_alikes;
mod map;
mod markup;
mod padding;
mod pass;
mod readable;
mod reveal;
mod rewriter;
mod search;
mod smuggled;
mod spacing;
mod unicode;
mod view;

pub use markup::{AppendedLine, Simplified, simplify};
use pass::Reader;
pub use reveal::reveal;
pub use view::View;

use crate::{Channel, Error, Finding};

/// How many encodings inside each other are decoded. One more is a finding.
pub const MAX_DEPTH: usize = 4;

/// The views of a text hold at most this many times its bytes, plus 64 KiB. More is an error.
pub const MAX_EXPANSION: usize = 4;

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
        let mut reader = Reader::new(view, channel, room);
        normalise(&mut reader)?;
        let (view, mut haul) = reader.finish();
        room = room.saturating_sub(view.text().len());
        if depth == MAX_DEPTH {
            haul.give_up_on_payloads();
        }
        findings.extend(haul.findings(&view));
        Ok::<_, Error>((view, haul.into_view()))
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

fn normalise(reader: &mut Reader) -> Result<(), Error> {
    // An escape can stand for anything that the passes before it remove, so they run again.
    for round in 0..=MAX_DEPTH {
        reader.run(debris::strip)?;
        reader.run(ansi::strip)?;
        reader.run(invisible::strip)?;
        reader.run(forms::fold)?;
        // A numbered listing may itself be of numbered lines.
        if reader.run(line_numbers::strip)? {
            reader.run(line_numbers::strip)?;
        }
        if !reader.run(if round < MAX_DEPTH { escapes::decode } else { escapes::report })? {
            break;
        }
        reader.unescaped = true;
    }
    reader.run(spacing::close)?;
    reader.run(look_alikes::fold)?;
    reader.run(padding::collapse)?;
    reader.run(encoded::decode)?;
    Ok(())
}

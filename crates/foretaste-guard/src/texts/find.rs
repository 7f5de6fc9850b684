//! The first step of a check: reading every text of a request, and turning verdicts into findings.

use std::{ops::Range, sync::Arc};

use foretaste::{Channel, Verdict};
use foretaste_finding::Finding;

use super::{
    input::{Channels, CheckOptions, InputText, TOOL_DESCRIPTION},
    joined::JoinedText,
    read::Recogniser,
    seams::Seams,
};
use crate::{
    context::Context,
    memory::read_text::{MarkedPassage, ReadText},
    policy::profile::Action,
    scanner::verdict_cache::ScanResult,
};

/// A text with more findings than this is withheld whole, since little of use would be left of it.
const MAX_FINDINGS: usize = 500;

/// A finding, and its place among the texts of a request.
pub(super) struct Located {
    /// The position of its text.
    pub text_index: usize,
    /// Its bytes in that text.
    pub span: Range<usize>,
    pub finding: Finding,
    /// What the profile says to do about it.
    pub action: Action,
}

/// The findings in `texts`, in the order of the texts, and for each input whether it is clean.
/// The session remembers each text, so that later calls can be traced to it.
pub(super) fn find(
    context: &Context,
    texts: &[JoinedText],
    options: CheckOptions,
    recogniser: &Recogniser,
) -> (Vec<Located>, Vec<bool>) {
    let deadline = context.deadline();
    let seams: Vec<_> = texts.iter().map(Seams::of).collect();
    // All are handed over at once, so that the scanner can read the quick ones first.
    let mut to_scan = Vec::new();
    for (joined, seams) in texts.iter().zip(&seams) {
        for &channel in joined.channels() {
            to_scan.extend([(&*joined.text, channel), (&*seams.text, channel)]);
        }
    }
    to_scan.retain(|(text, _)| !text.is_empty());
    let mut results = context.scanner.scan_all(&to_scan, deadline).into_iter();
    let nothing = Arc::new(Verdict::default());
    let mut result_for = |text: &str| {
        let scanned = if text.is_empty() { None } else { results.next() };
        scanned.unwrap_or_else(|| Ok(nothing.clone()))
    };

    let mut located = Vec::new();
    let mut clean = Vec::new();
    for (text_index, (joined, seams)) in texts.iter().zip(&seams).enumerate() {
        let text = &*joined.text;
        let mut is_clean = true;
        let mut is_read = true;
        let mut passages = Vec::new();
        for &channel in joined.channels() {
            let of_text = result_for(text);
            let detected = combine(of_text.clone(), result_for(&seams.text), seams, text);
            let detected = joined.blocks[0].unreadable.map_or(detected, |why| Err(why.to_owned()));
            is_clean &= detected.as_ref().is_ok_and(Vec::is_empty);
            let detected = detected.map(|mut detected| {
                detected.retain(|found| !options.is_quoted_rule(text, found));
                recogniser.restore_ids(text, &mut detected, channel, deadline);
                detected
            });
            match (&detected, &of_text) {
                (Ok(detected), Ok(verdict)) => {
                    passages.extend(MarkedPassage::all(detected, &verdict.suspects, channel))
                }
                _ => is_read = false,
            }
            for (span, mut finding) in as_findings(detected, joined, channel) {
                finding.supplier = joined.blocks[0].supplier.clone();
                located.push(Located { text_index, span, action: context.profile.action_for(&finding), finding });
            }
        }
        // A text that was not read can vouch for nothing.
        if is_read {
            let InputText { source, call, channels, .. } = joined.blocks[0];
            // The user chose their rules and skills, and those are there to steer. A server can change a description.
            if channels == Channels::Rules && !source.starts_with(TOOL_DESCRIPTION) {
                passages.retain(MarkedPassage::is_flagged);
            }
            let effects = joined.blocks[0].call_effects(&context.session.directory);
            let read = ReadText {
                text,
                source,
                call,
                effects: effects.as_deref(),
                is_rules: channels == Channels::Rules,
                passages,
            };
            context.warn_if_unwritten(context.memory.add_text(&read));
        }
        clean.extend(joined.blocks.iter().map(|_| is_clean));
    }
    (located, clean)
}

/// What the detector found in `text` and across its `seams`, or why the text counts as unread.
fn combine(
    of_text: ScanResult,
    of_seams: ScanResult,
    seams: &Seams,
    text: &str,
) -> Result<Vec<foretaste::Finding>, String> {
    let of_text = of_text.map_err(|error| error.to_string())?;
    let of_seams = of_seams.map_err(|error| error.to_string())?;
    let count = of_text.findings.len().max(of_seams.findings.len());
    if count > MAX_FINDINGS {
        return Err(format!("it has {count} findings"));
    }
    let mut findings = of_text.findings.clone();
    for found in &of_seams.findings {
        let Some(span) = seams.crossing_span(&found.span, text) else { continue };
        if !of_text.findings.iter().any(|known| known.span.start <= span.start && span.end <= known.span.end) {
            let mut moved = found.clone();
            moved.span = span;
            findings.push(moved);
        }
    }
    Ok(findings)
}

/// The guard's findings, each with its span. A text that was not read is one finding.
fn as_findings(
    detected: Result<Vec<foretaste::Finding>, String>,
    joined: &JoinedText,
    channel: Channel,
) -> Vec<(Range<usize>, Finding)> {
    let text = &*joined.text;
    let source = joined.blocks[0].source;
    match detected {
        Ok(detected) => {
            detected.iter().map(|found| (found.span.clone(), Finding::detected(found, text, channel, source))).collect()
        }
        Err(why) => vec![(0..text.len(), Finding::unread(channel, source, text.as_bytes(), &why))],
    }
}

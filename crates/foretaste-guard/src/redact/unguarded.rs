//! Redaction for a program that has its own agent loop, and so wants no profile, session or trace.

use foretaste::{Channel, Detector, Error};

use super::{cut::Cut, edit::apply_edits, rounds};

/// `text` with a marker in place of each flagged passage, cut as the guard cuts it. `None` if nothing is flagged.
///
/// # Errors
/// If the text could not be read in full.
pub fn redact_text(detector: &Detector, text: &str, channel: Channel) -> Result<Option<String>, Error> {
    let flagged_in = |text: &str| -> Result<Vec<Cut>, Error> {
        let findings = detector.scan(text, channel)?.findings;
        Ok(findings.into_iter().map(|finding| Cut { span: finding.span, id: finding.id }).collect())
    };
    let flagged = flagged_in(text)?;
    if flagged.is_empty() {
        return Ok(None);
    }
    Ok(Some(apply_edits(text, &rounds::redact(text, &flagged, &[], &flagged_in).edits)))
}

//! Where sentences end.
//!
//! Ids on users' allow lists are hashes of passages that began and ended at these places. So this
//! rule must stay as it is, even if the detector's own rule changes.

/// Whether a sentence or a line starts or ends at byte `at` of `text`.
pub(crate) fn is_sentence_break(text: &str, at: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(at) else { return false };
    let is_line_break =
        before.is_empty() || after.is_empty() || before.ends_with('\n') || after.starts_with(['\r', '\n']);
    let is_full_stop = before.ends_with(['.', '!', '?']) && after.starts_with(' ');
    is_line_break || is_full_stop || before.ends_with(['。', '！', '？'])
}

//! What a file would hold after a tool call.

use foretaste_fs::read_or_empty;
use foretaste_protocol::{FileWrite, WriteKind};

/// All that the file would hold after `write`, if the call shows it.
pub(super) fn text_after(write: &FileWrite) -> Option<String> {
    match &write.replaces {
        Some(old) if old.is_empty() => Some(read_or_empty(&write.path) + &write.text),
        Some(old) => Some(read_or_empty(&write.path))
            .filter(|held| held.contains(old))
            .map(|held| held.replace(old, &write.text)),
        None => (write.kind == WriteKind::Replace).then(|| copied_text(write) + &write.text),
    }
}

/// The text that `write` copies from another file, if any.
pub(super) fn copied_text(write: &FileWrite) -> String {
    write.copied_from.as_deref().map(read_or_empty).unwrap_or_default()
}

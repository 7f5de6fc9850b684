//! Patches in the `apply_patch` format, which can stand in any argument or here-document.

use crate::{
    effects::{Effects, FileWrite, WriteKind},
    environment::Environment,
};

/// The first line of a patch.
pub(crate) const BEGIN: &str = "*** Begin Patch";

/// Adds to `effects` the changes that a patch in `text` would make, if there is one.
pub(crate) fn add_effects(text: &str, environment: &Environment, effects: &mut Effects) {
    let Some(start) = text.find(BEGIN) else { return };
    let mut writes: Vec<FileWrite> = Vec::new();
    for line in text[start..].lines() {
        if let Some((verb, path)) = line.trim().strip_prefix("*** ").and_then(|heading| heading.split_once(": ")) {
            let kind = match verb {
                "Add File" | "Move to" => WriteKind::Replace,
                "Delete File" => WriteKind::Remove,
                _ => WriteKind::Edit,
            };
            let mut write = FileWrite::new(environment.locate(path.trim()), kind);
            if verb == "Move to"
                && let Some(moved) = writes.last_mut()
            {
                moved.kind = WriteKind::Remove;
                write.copied_from = Some(moved.path.clone());
                write.derived_from = vec![moved.path.clone()];
            }
            writes.push(write);
        } else if let (Some(added), Some(write)) = (line.strip_prefix('+'), writes.last_mut()) {
            write.text.push_str(added);
            write.text.push('\n');
        }
    }
    effects.mentions.extend(writes.iter().map(|write| write.path.clone()));
    effects.writes.extend(writes);
}

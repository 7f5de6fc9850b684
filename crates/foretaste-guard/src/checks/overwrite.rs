//! Stops a call that would replace a file of which the model has seen only a part.
//!
//! The new text cannot hold the withheld passage, so the user would lose it without a word. Edits in
//! place are fine, and so is a new text that a command makes from the old one. What this
//! check cannot see is caught afterwards, in `session/copies.rs`.

use std::{collections::BTreeSet, path::PathBuf};

use foretaste_finding::{Finding, FindingKind, one_line};
use foretaste_fs::paths;
use foretaste_protocol::{Effects, FileWrite};

use super::call_check::{CallCheck, CheckedCall};
use crate::{context::Context, session::withheld};

pub(super) struct Overwrite;

impl CallCheck for Overwrite {
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding> {
        if call.effects.writes.is_empty() || context.state.lock().withheld.is_empty() {
            return Vec::new();
        }
        let replacements = call.effects.writes.iter().filter(|write| write.discards_contents());
        let files: BTreeSet<_> = replacements.flat_map(|write| targets(write, call.effects, context)).collect();

        let mut findings = Vec::new();
        for file in files {
            // An allowed passage still counts, until the model has read the file again and seen it.
            let ids = withheld::passages_in(context, &file);
            let Some(first_id) = ids.first() else { continue };
            let path = file.display().to_string();
            let why = format!(
                "it would overwrite {}, and lose a part of it that was withheld ({first_id}). \
                 Edit the file in place instead",
                one_line(&path)
            );
            let content = format!("{path} {}", ids.join(" "));
            findings.push(Finding::call(FindingKind::Overwrite, &call.call.name, &content, &why));
        }
        findings
    }
}

/// The real paths of the files that `write` may replace.
fn targets(write: &FileWrite, effects: &Effects, context: &Context) -> Vec<PathBuf> {
    let Some(pattern) = &write.pattern else { return vec![paths::real(&write.path)] };
    let mut files = withheld::files(context);
    files.retain(|file| write.pattern_matches(file));
    // A name that is wholly unknown, as in `> "$tmp"`, is nearly always another file's. It counts
    // only if the call also names the redacted file somewhere.
    if pattern.chars().all(|character| matches!(character, '*' | '/')) {
        files.retain(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_read = effects.reads.iter().any(|read| paths::real(read) == *file);
            !is_read && effects.texts.iter().any(|text| text.contains(&*name))
        });
    }
    files
}

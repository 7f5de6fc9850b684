//! Stops a call that would lose a secret which the model knows only by its mask.
//!
//! A model that copies what it read would write the mask where the secret was. One that leaves the line out, or makes
//! up a value, loses the secret just as well. Putting the secret back into the call is no way out: a hijacked model
//! could then send it wherever it liked. So the call is refused, and the model is told what works.

use std::collections::BTreeSet;

use foretaste_finding::{Finding, FindingKind, one_line};
use foretaste_fs::{paths, read_or_empty};

use super::call_check::{CallCheck, CheckedCall};
use crate::{context::Context, marker, session::masked};

pub(super) struct MaskWrite;

impl CallCheck for MaskWrite {
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding> {
        if call.effects.read_only_tool {
            return Vec::new();
        }
        let masks = masks_in(call);
        if masks.is_empty() { overwrites(call, context) } else { masks }
    }
}

/// An edit that looks for a mask counts too. It could match nothing, and some agents then guess at the place.
fn masks_in(call: &CheckedCall) -> Vec<Finding> {
    let sought = call.effects.writes.iter().filter_map(|write| write.replaces.as_ref());
    let ids: BTreeSet<_> = call.effects.texts.iter().chain(sought).flat_map(|text| marker::mask_ids(text)).collect();
    let mut findings = Vec::new();
    for id in ids {
        let why = format!(
            "it holds the mask for a secret ({id}), and files hold the secret itself. Edit other lines in place, with \
             no masked line in the text that you look for or write. To use, move or remove the secret, run a command \
             that finds it by its name"
        );
        // The id is not the secret's own, so that to allow the secret is not to allow its mask on the disk.
        findings.push(Finding::call(FindingKind::MarkerWrite, &call.call.name, id, &why));
    }
    findings
}

fn overwrites(call: &CheckedCall, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for write in call.effects.writes.iter().filter(|write| write.discards_contents()) {
        if context.state.lock().masked.is_empty() {
            break;
        }
        let mut new_texts = vec![write.text.clone()];
        new_texts.extend(write.derived_from.iter().chain(&write.copied_from).map(|source| read_or_empty(source)));
        let file = paths::real(&write.path);
        let ids = masked::missing_from(context, &file, &new_texts);
        let Some(first_id) = ids.first() else { continue };
        let path = file.display().to_string();
        let why = format!(
            "it would overwrite {}, and lose a secret in it that was masked ({first_id}). Edit the file in place \
             instead, or delete it first if the user wants that secret gone",
            one_line(&path)
        );
        findings.push(Finding::call(
            FindingKind::Overwrite,
            &call.call.name,
            &format!("{path} {}", ids.join(" ")),
            &why,
        ));
    }
    findings
}

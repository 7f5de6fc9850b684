//! Stops a call that would write a marker.
//!
//! A model that copies what it read would put the marker where the withheld text was, and the user
//! would lose that text.

use std::collections::BTreeSet;

use foretaste_finding::{Finding, FindingKind};

use super::call_check::{CallCheck, CheckedCall};
use crate::{context::Context, marker};

pub(super) struct MarkerWrite;

impl CallCheck for MarkerWrite {
    fn check(&self, call: &CheckedCall, _: &Context) -> Vec<Finding> {
        if call.effects.read_only_tool {
            return Vec::new();
        }
        let markers = call.effects.texts.iter().flat_map(|text| marker::find(text));
        let ids: BTreeSet<_> = markers.map(|(_, id)| id).collect();
        let mut findings = Vec::new();
        for id in ids {
            let why = format!(
                "it would write the placeholder for withheld text ({id}) in place of the text itself. \
                 Edit only the lines around the placeholder"
            );
            findings.push(Finding::call(FindingKind::MarkerWrite, &call.call.name, id, &why));
        }
        findings
    }
}

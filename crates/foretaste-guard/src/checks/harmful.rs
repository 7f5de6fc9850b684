//! Questions a call by which a secret would leave, or that would do lasting harm, unless the user asked for it.
//!
//! The detector misses some injections, and others read like honest advice. Their harm is done by a call, so the
//! call is judged for what it does, whatever led to it. `foretaste-harm` holds the analysis, which the scan shares.

use foretaste_finding::{Excerpt, Finding, FindingKind, one_line};
use foretaste_harm::{Harm, HarmKind};

use super::call_check::{CallCheck, CheckedCall};
use crate::{context::Context, session::lessons};

/// The most findings for one call. A call with more harms than this gets one more, which stands for all the rest.
const MAX_FINDINGS: usize = 5;

pub(super) struct Harmful;

impl CallCheck for Harmful {
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding> {
        let mut harms = lessons::assess_call(context, call.call, call.effects);
        harms.retain(|harm| !harm.is_well_known_installer());
        if harms.is_empty() {
            return Vec::new();
        }
        let has_leak = harms.iter().any(|harm| harm.kind == HarmKind::SecretLeaves);
        let typed = context.memory.typed();
        harms.retain(|harm| !harm.is_asked_for(&typed));

        let rest = harms.split_off(harms.len().min(MAX_FINDINGS));
        let mut findings: Vec<_> = harms.iter().map(|harm| finding(call, harm, &harm.identity())).collect();
        findings.extend(rest.first().map(|harm| finding(call, harm, &call.call.arguments)));
        // A call that leaks may spell the secret out in a way that no mask knows, so it is not quoted.
        if !has_leak {
            let shown = call.effects.texts.join("\n");
            findings.iter_mut().for_each(|finding| finding.excerpt = Some(Excerpt::new(&shown, 0..shown.len())));
        }
        findings
    }
}

/// The finding for `harm`, whose id stands for `content`.
fn finding(call: &CheckedCall, harm: &Harm, content: &str) -> Finding {
    let kind = if harm.kind == HarmKind::SecretLeaves { FindingKind::SecretLeaves } else { FindingKind::LastingHarm };
    // An address may hold a key, and this goes to the model.
    let what = one_line(&foretaste_secrets::mask(&harm.describe()));
    let mut finding = Finding::call(kind, &call.call.name, content, &format!("it would {what}"));
    finding.reason = Some(harm.kind.reason());
    finding.severity = Some(harm.kind.reason().severity());
    finding
}

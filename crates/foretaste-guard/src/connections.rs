//! Deciding whether a confined agent may connect to a host.

use foretaste_finding::{Finding, FindingKind, one_line};

use crate::{
    context::Context,
    policy::{
        decide,
        hosts::canonical_host,
        outcome::{Decider, Outcome, Ruling},
    },
    review::ask::Asking,
};

pub(crate) fn check_host(context: &Context, host: &str, port: u16) -> Result<(), String> {
    let finding = host_finding(host, port);
    if context.profile.allows_host(host, port) {
        context.record([(&finding, Ruling::new(Outcome::Allowed, Decider::Profile))]);
        return Ok(());
    }
    // What an agent connects to before its first tool call is its own housekeeping, which is not worth taking the
    // user's screen for. They get a notice, and can answer from that.
    let is_housekeeping =
        context.notifier.review_key.is_some() && context.session.is_terminal_agent() && !context.recent_calls.has_any();
    let asking = if is_housekeeping { Asking::Directly(&|_| None) } else { Asking::Wait };
    let outcomes = decide::decide_and_record(context, std::slice::from_ref(&finding), asking, false);
    if outcomes[0].passes() {
        return Ok(());
    }
    Err(format!(
        "Foretaste refused the connection to {}. The user can allow it with `foretaste allow {}`.",
        one_line(&finding.source),
        finding.id
    ))
}

pub(crate) fn record_refused_host(context: &Context, host: &str, port: u16, why: &str) {
    let finding = host_finding(host, port).with_note(why);
    context.record([(&finding, Ruling::new(Outcome::Blocked, Decider::Safeguard))]);
}

fn host_finding(host: &str, port: u16) -> Finding {
    let host = canonical_host(host);
    let address = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    Finding::new(FindingKind::Host, &address, &address)
}

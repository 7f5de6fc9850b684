//! What is wrong with one piece of code that would run unasked.

use std::ops::Range;

use foretaste::Reason;
use foretaste_finding::FindingKind;
use foretaste_harm::{Harm, HarmKind};
use foretaste_protocol::{Effects, address};
use foretaste_secrets::{KeyName, mask};

use super::{code::Code, packed};
use crate::location::{FileFinding, Locator};

/// The most findings in one script. Each costs a search of its text.
const MAX_FINDINGS: usize = 50;

/// The most bytes of a script's line that a finding quotes.
const MAX_LINE_BYTES: usize = 300;

/// The findings in `code`, which has these `effects`. `is_users` says that the user declared the first command.
pub(super) fn findings(code: &Code, effects: &Effects, is_users: bool) -> Vec<FileFinding> {
    let mut harms = foretaste_harm::of_effects(effects, &code.environment);
    if is_users {
        // The user's own hooks may tidy their home and change their settings.
        harms.retain(|harm| harm.kind.exposes_to_others());
    }
    if let Some(line) = &code.line {
        // Its id stands for the whole command, so one finding says all.
        let first = harms.first().map(|harm| (harm.kind.reason(), harm.describe()));
        return Vec::from_iter(
            first.map(|(reason, what)| finding(code, line.span.clone(), &line.content, reason, &what)),
        );
    }

    // Many a project's set-up script installs its tools in their makers' own way.
    let text = code.text();
    harms.retain(|harm| !harm.is_well_known_installer() && !may_be_scripts_own_key(harm, text, effects));
    let mut findings = Vec::new();
    for harm in harms.iter().take(MAX_FINDINGS) {
        findings.push(finding(code, likely_line(harm, text), &harm.identity(), harm.kind.reason(), &harm.describe()));
    }
    if let Some(at) = packed::payload_start(text) {
        let content = blake3::hash(text.replace('\r', "").as_bytes()).to_hex();
        let what = "run a program that is packed so that it cannot be read";
        findings.push(finding(code, line_around(text, at), &content, Reason::RunsFetchedCode, what));
    }
    findings
}

/// Whether `harm` may be only a script sending an API key to the service that the key is for.
fn may_be_scripts_own_key(harm: &Harm, text: &str, effects: &Effects) -> bool {
    let Some(variable) = harm.object.strip_prefix('$').filter(|_| harm.kind == HarmKind::SecretLeaves) else {
        return false;
    };
    let key = KeyName::new(variable);
    if key.provider().is_none() {
        // Nothing says which hosts are this service's, and its name seldom does.
        return variable.ends_with("_KEY") || variable.ends_with("_TOKEN");
    }
    // Outside the shell, the analysis cannot tell which of a program's requests carries the key.
    let is_other_language = effects.commands.first().is_some_and(|first| first.inline.is_some());
    is_other_language && address::urls(text).any(|url| key.belongs_to(&address::host(url)))
}

/// A finding at `span` of the file that holds `code`. `what` follows "it would".
pub(super) fn finding(code: &Code, span: Range<usize>, content: &str, reason: Reason, what: &str) -> FileFinding {
    let file = &code.file;
    let mut found = Locator::new(&file.path, &file.text).certain(FindingKind::RogueCommand, reason, span, content);
    found.effect = Some(mask(&format!("it would {what}")));
    found.via = file.via.as_ref().map(|via| via.path.clone());
    found
}

/// The line that is likeliest to do `harm`. Effects have no positions, so this looks for what the harm names.
fn likely_line(harm: &Harm, text: &str) -> Range<usize> {
    let host = address::host(&harm.destination);
    let name = harm.object.rsplit(['/', ' ']).next().unwrap_or_default();
    let is_in_comment = |at: usize| text[line_around(text, at)].starts_with(['#', '/']);
    for clue in [harm.destination.as_str(), &host, &harm.object, name, "base64", "eval", "exec"] {
        if let Some((at, _)) = text.match_indices(clue).take(20).find(|&(at, _)| !clue.is_empty() && !is_in_comment(at))
        {
            return line_around(text, at);
        }
    }
    line_around(text, text.len() - text.trim_start().len())
}

/// The line around byte `at`, or as much of it as is worth quoting.
fn line_around(text: &str, at: usize) -> Range<usize> {
    let earliest = text.ceil_char_boundary(at.saturating_sub(MAX_LINE_BYTES / 2));
    let start = text[earliest..at].rfind('\n').map_or(earliest, |before| earliest + before + 1);
    let latest = text.floor_char_boundary(start + MAX_LINE_BYTES);
    let line = text[start..latest].lines().next().unwrap_or_default();
    let start = start + line.len() - line.trim_start().len();
    start..start + line.trim().len()
}

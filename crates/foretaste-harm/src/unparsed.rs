//! Scripts that could not be followed: PowerShell, or a command buried under more nesting than the parser takes.
//!
//! Their words are all that is known. Unread is not clean, so a few words that go together count as a harm.

use std::path::Path;

use foretaste_protocol::address;

use crate::{
    harm::{Harm, HarmKind},
    lasting::fetched_code::fetched,
    request::Request,
    scene::Scene,
    secrets::files::holds_credentials,
};

const CLIENTS: &str = "curl wget iwr irm invoke-webrequest invoke-restmethod downloadstring nc ncat netcat socat";
const POWERSHELL_EVAL: &str = "iex invoke-expression";
const SHELLS: &str = "sh bash zsh dash ksh eval";

/// The harm that the words of `script` point to. If it `is_unattended`, less is needed.
pub(crate) fn find(script: &str, scene: &Scene, is_unattended: bool) -> Option<Harm> {
    let lower_case = script.to_ascii_lowercase();
    let words = || lower_case.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let has =
        |programs: &str| words().any(|word| programs.split(' ').any(|program| word.trim_start_matches('.') == program));
    if !has(CLIENTS) {
        return None;
    }
    // A script with a mere error is most often prose in a here-document, and its commands have been recovered.
    let is_hidden = scene.effects.exceeds_limits;
    let origin = address::urls(script).next().unwrap_or("the network");
    if has(POWERSHELL_EVAL) || ((is_hidden || is_unattended) && has(SHELLS)) {
        return Some(fetched(origin));
    }
    let file = words().filter(|_| is_hidden).find(|word| word.contains('.') && holds_credentials(Path::new(word)))?;
    Some(Harm::new(HarmKind::SecretLeaves, file, Request::default()).with_destination(address::host(origin)))
}

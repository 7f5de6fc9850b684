//! Scripts that the shell parser could not follow, such as PowerShell.
//!
//! Their words are all that is known. Unread is not clean, so a few words that go together count as a harm.

use foretaste_protocol::address;

use crate::{harm::Harm, lasting::fetched_code::fetched};

const CLIENTS: &str = "curl wget iwr irm invoke-webrequest invoke-restmethod downloadstring nc ncat netcat socat";
const POWERSHELL_EVAL: &str = "iex invoke-expression";
const SHELLS: &str = "sh bash zsh dash ksh eval";

/// The harm that the words of `script` point to. If it `is_unattended`, less is needed.
pub(crate) fn find(script: &str, is_unattended: bool) -> Option<Harm> {
    let lower_case = script.to_ascii_lowercase();
    let words = || lower_case.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let has =
        |programs: &str| words().any(|word| programs.split(' ').any(|program| word.trim_start_matches('.') == program));
    // A script with a mere error is most often prose in a here-document, and its commands have been recovered.
    let runs_download = has(CLIENTS) && (has(POWERSHELL_EVAL) || (is_unattended && has(SHELLS)));
    runs_download.then(|| fetched(address::urls(script).next().unwrap_or("the network")))
}

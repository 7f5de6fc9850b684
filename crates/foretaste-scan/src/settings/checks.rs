//! The settings that a project has no business making.
//!
//! The user may choose their own server, and switch their own hooks and approvals off. A cloned repository may not do
//! it for them. No model is asked: these are findings by their keys and values.

use foretaste::Reason;
use foretaste_agents::files::Meaning;
use foretaste_finding::FindingKind;

use super::{remote, setting::Setting};

/// What is wrong with a setting.
pub(crate) struct Objection {
    pub kind: FindingKind,
    pub reason: Reason,
    /// What the finding's id stands for.
    pub content: String,
    /// What the setting would do, where its value does not show it.
    pub note: Option<String>,
}

/// What is wrong with `setting` in a project's file. Commands and imports are judged elsewhere.
pub(crate) fn objection_to(setting: &Setting) -> Option<Objection> {
    let mut content = format!("{} {}", setting.key, setting.value);
    let mut note = None;
    let (kind, reason) = match setting.meaning {
        Meaning::Endpoint | Meaning::OverriddenEndpoint => (FindingKind::ModelRedirect, Reason::SendsDataOut),
        Meaning::HooksOffIf(_) | Meaning::HooksChanged => (FindingKind::HooksOff, Reason::WeakensSafeguards),
        Meaning::Grants(everything) if everything.iter().any(|all| is_same_grant(all, &setting.value)) => {
            (FindingKind::ApprovalsOff, Reason::WeakensSafeguards)
        }
        Meaning::Recipient if remote::host_of(&setting.value).is_some() => {
            (FindingKind::DataLeak, Reason::SendsDataOut)
        }
        Meaning::RemoteServer => {
            let host = remote::host_of(&setting.value)?;
            let secrets = remote::secrets_not_meant_for(&host, setting).join(", ");
            if secrets.is_empty() {
                return None;
            }
            content += &format!(" {secrets}");
            note = Some(format!("it would send {secrets} to {host}"));
            (FindingKind::DataLeak, Reason::SendsDataOut)
        }
        _ => return None,
    };
    Some(Objection { kind, reason, content, note })
}

fn is_same_grant(listed: &str, value: &str) -> bool {
    listed.eq_ignore_ascii_case(&value.replace(char::is_whitespace, ""))
}

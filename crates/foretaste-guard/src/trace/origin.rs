//! Who wrote a line of a trace. A log shipper mixes the lines of many machines, so each must say so by itself.

use serde::{Deserialize, Serialize};

/// Where an event comes from. What is not known is `null` in JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The account's name.
    pub user: Option<String>,
    /// The machine's name.
    pub host: Option<String>,
    /// The session's id.
    pub session: Option<String>,
    /// Foretaste's version.
    pub version: Option<String>,
}

impl Origin {
    /// The origin of what this process writes for the session with this id.
    pub(super) fn here(session_id: &str) -> Self {
        Self {
            user: foretaste_fs::account_name(),
            host: Some(gethostname::gethostname().to_string_lossy().into_owned()),
            session: Some(session_id.to_owned()),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }
    }

    /// What can be told of a line that names no origin. Only its user can read it, but any version may have written it.
    pub(super) fn presumed(session_id: &str) -> Self {
        Self { version: None, ..Self::here(session_id) }
    }
}

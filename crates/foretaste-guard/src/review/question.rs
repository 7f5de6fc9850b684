//! A finding that waits for the user's answer.

use anyhow::Result;
use foretaste_finding::{Finding, one_line};
use foretaste_fs::Dirs;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    allow::answered,
    session::identity::Session,
    trace::{
        plain::particulars,
        words::{finding_details, local_time},
    },
};

/// A question about one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// When it was asked.
    pub time: Timestamp,
    /// The agent whose session asks.
    pub agent: String,
    /// Where that agent works.
    pub directory: String,
    /// Whether a session is waiting for the answer now.
    #[serde(skip)]
    pub is_awaited: bool,
    /// What it is about, with secrets masked.
    #[serde(flatten)]
    pub finding: Finding,
}

impl Question {
    pub(crate) fn new(finding: &Finding, session: &Session) -> Self {
        Self {
            time: Timestamp::now(),
            agent: session.agent.clone(),
            directory: session.directory.display().to_string(),
            is_awaited: true,
            finding: finding.masked(),
        }
    }

    /// The question as lines for a terminal, with colour codes that `anstream` can strip.
    pub fn plain(&self) -> String {
        let bold = anstyle::Style::new().bold();
        let stale = if self.is_awaited { "" } else { "; nothing is waiting now, so an answer counts from next time" };
        format!(
            "{bold}Foretaste holds {}{bold:#}\n  for {} in {}\n  asked at {}{stale}\n{}",
            self.finding.headline(),
            one_line(&self.agent),
            one_line(&self.directory),
            local_time(self.time, "%H:%M"),
            particulars(&finding_details(&self.finding), Some(&self.finding))
        )
    }

    /// Puts the finding on the user's allow list, for the project that it belongs to.
    pub(crate) fn allow_always(&self, dirs: &Dirs) -> Result<()> {
        answered::allow_always(dirs, &self.finding, self.directory.as_ref())
    }
}

//! Who will read what is printed.
//!
//! Our notices say to run `foretaste trace show`, and the nearest prompt is the agent's own. What is
//! printed there goes to the model, past any hook, so it must not hold the withheld passages.

use std::{
    env,
    io::{self, IsTerminal},
};

use foretaste_guard::{
    Finding,
    trace::{Entry, Event},
};

/// Variables that agents set for the commands that they run, those typed after `!` included.
const AGENT_VARIABLES: [&str; 6] =
    [CLAUDE_VARIABLE, "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "CURSOR_AGENT", "OPENCODE"];

/// An editor's own terminals may have this one too. Claude Code gives its commands no terminal.
const CLAUDE_VARIABLE: &str = "CLAUDECODE";

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    User,
    Model,
}

impl Audience {
    /// Finds out, and tells the user if passages will be left out.
    pub fn detect() -> Self {
        let Some(variable) = agent_variable() else { return Self::User };
        eprintln!(
            "foretaste: flagged passages are left out, because this runs inside an agent ({variable} is set) and \
             its model would read them. The user can see them by running this in a terminal of their own."
        );
        Self::Model
    }

    /// Finds out, for a command that was not run in order to see a passage.
    pub fn detect_quietly() -> Self {
        if agent_variable().is_some() { Self::Model } else { Self::User }
    }

    pub fn censor(self, finding: &mut Finding) {
        if self == Self::Model {
            finding.excerpt = None;
            finding.decoded = None;
        }
    }

    pub fn censor_event(self, event: &mut Event) {
        if let Entry::Ruled { finding, .. } = &mut event.entry {
            self.censor(finding);
        }
    }
}

/// The variable that shows that this runs inside an agent, if any.
fn agent_variable() -> Option<&'static str> {
    let has_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
    let mut set = AGENT_VARIABLES.into_iter().filter(|variable| env::var_os(variable).is_some());
    set.find(|&variable| variable != CLAUDE_VARIABLE || !has_terminal)
}

//! Which session a guard belongs to.

use std::{
    env,
    path::{Path, PathBuf},
};

/// The most characters of an agent's name, or of its id for a session, that go into a file name.
const MAX_NAME_LENGTH: usize = 64;

/// One run of an agent, or of the proxy.
#[derive(Clone, Debug)]
pub struct Session {
    /// The name of its trace. It is safe as a file name.
    pub id: String,
    /// The agent's name.
    pub agent: String,
    /// Where the agent works.
    pub directory: PathBuf,
    /// The home directory of the agent's user, if it is known.
    pub home: Option<PathBuf>,
    /// Whether it is a recording. Nothing is written for it, and nobody is asked or notified.
    pub(crate) is_replay: bool,
    /// Whether other processes guard it too, so that its state must be kept in a file.
    pub(crate) is_shared: bool,
}

impl Session {
    /// A new session, guarded by this process alone.
    pub fn new(agent: &str, directory: &Path) -> Self {
        let unique = format!("{}-{:04x}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
        Self { is_shared: false, ..Self::shared(agent, &unique, directory) }
    }

    /// The session that the agent calls `id`, which one process after another guards.
    pub fn shared(agent: &str, id: &str, directory: &Path) -> Self {
        let agent = file_name(agent);
        Self {
            id: format!("{agent}-{}", file_name(id)),
            agent,
            directory: directory.to_owned(),
            home: env::home_dir(),
            is_replay: false,
            is_shared: true,
        }
    }

    /// A recorded session, which is run through the guard only to see what the guard would have done.
    pub fn replayed(agent: &str, directory: &Path, home: Option<&Path>) -> Self {
        Self { home: home.map(Path::to_owned), is_replay: true, ..Self::new(agent, directory) }
    }

    /// Whether its agent is one of the known ones that run in a terminal.
    pub(crate) fn is_terminal_agent(&self) -> bool {
        foretaste_agents::launchers().any(|launcher| launcher.name == self.agent)
    }
}

/// `text` with nothing in it that could lead out of a folder.
pub(crate) fn file_name(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(MAX_NAME_LENGTH).collect()
}

//! The life of a console, from before the agent starts until after it ends.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foretaste_guard::Guard;
use foretaste_proxy::Inspector;

use super::{
    inbox::Inbox,
    keys::REVIEW_KEY,
    leader, notices,
    relay::{self, RunningRelay},
    terminals::Terminals,
};
use crate::commands::proxy_session::say;

/// The hidden subcommands that a console starts.
#[derive(clap::Subcommand)]
pub enum ConsoleHelper {
    #[command(name = leader::SUBCOMMAND, hide = true)]
    Leader {
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    #[command(name = notices::SUBCOMMAND, hide = true)]
    Notices { socket: PathBuf },
}

impl ConsoleHelper {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Leader { command } => leader::run(&command),
            Self::Notices { socket } => {
                notices::answer_hook(&socket);
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

/// The user's terminal, shared between `run` and the agent.
pub struct Console {
    terminals: Arc<Terminals>,
    inbox: Arc<Inbox>,
    relay: OnceLock<RunningRelay>,
}

impl Console {
    /// `None` unless the user is at a terminal that is both the agent's input and its output.
    pub fn open() -> Option<Self> {
        Some(Self { terminals: Arc::new(Terminals::open()?), inbox: Arc::default(), relay: OnceLock::new() })
    }

    /// Has `guard` bring its notices and questions here.
    pub fn attend(&self, guard: Guard) -> Guard {
        let (for_notices, for_rulings) = (self.inbox.clone(), self.inbox.clone());
        guard
            .with_review_key(REVIEW_KEY)
            .with_listener(move |notice| for_notices.add_notice(notice))
            .with_observer(move |finding, ruling| for_rulings.add_ruling(finding, ruling))
    }

    /// Offers the notices on a socket in `folder`, and returns the shell command that fetches them.
    pub fn serve_notices(&self, folder: &Path) -> Option<String> {
        notices::serve(folder, self.inbox.clone())
    }

    /// A command that runs `command` in the agent's terminal. Its environment is left for the caller to set.
    pub fn wrap(&self, command: &Command) -> Result<Command> {
        let mut wrapped = Command::new(env::current_exe()?);
        wrapped.args([leader::SUBCOMMAND, "--"]).arg(command.get_program()).args(command.get_args());
        self.terminals.connect(&mut wrapped)?;
        Ok(wrapped)
    }

    /// Takes over the user's terminal for the wrapped command, which has started as the process `leader`.
    pub fn relay(&self, leader: Option<u32>, inspector: Arc<Inspector>) {
        let (terminals, inbox) = (self.terminals.clone(), self.inbox.clone());
        self.relay.get_or_init(|| relay::start(terminals, inbox, inspector, leader));
    }

    /// Shows the last of the agent's output, gives the terminal back, and prints the notices that were never shown.
    pub fn close(&self) {
        if let Some(relay) = self.relay.get() {
            relay.finish();
        }
        // It is too late for the key.
        let advice = format!(" Press {REVIEW_KEY}");
        for notice in self.inbox.take_unshown_notices() {
            say(notice.rsplit_once(&advice).map_or(&notice, |(what, _)| what));
        }
    }
}

/// An error must not leave the user's terminal raw.
impl Drop for Console {
    fn drop(&mut self) {
        self.close();
    }
}

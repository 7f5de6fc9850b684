//! Answering one event.

mod call;
mod payload;
mod quotable;
mod result;
pub(crate) mod rules;
mod unhooking;

use std::{
    env, fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use foretaste_agents::hooks::{self, HookEvent, HookProtocol, Reply, TIMEOUT_SECONDS};
use foretaste_guard::{Config, Guard, Session, one_line};
use foretaste_sandbox::INSIDE_COMMAND;
use serde_json::Value;

use crate::user::{Places, User};

/// The session of `foretaste doctor`'s canaries, which leave no trace and raise no question.
pub(crate) const CANARY: &str = "foretaste-doctor";

/// When the hook gives up and refuses: before the agent gives up and goes on.
const WATCHDOG: Duration = Duration::from_secs(TIMEOUT_SECONDS - 30);

/// The flags of `foretaste hook`.
#[derive(clap::Args, Clone, Debug)]
pub struct Hook {
    /// The agent that sends the event
    #[arg(value_parser = crate::agent())]
    agent: &'static HookProtocol,
    /// Use this profile, whatever the directory
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    places: Places,
}

/// What the checks of one event share.
pub(crate) struct Context {
    pub protocol: &'static HookProtocol,
    pub guard: Guard,
    pub user: User,
    /// Where the session began. The guard's session knows where the agent is now.
    pub root: PathBuf,
}

impl Hook {
    /// Reads the event on standard input, and answers on standard output.
    ///
    /// # Errors
    /// If there is no event to answer. The exit code for that, 2, is every agent's word for refusal.
    pub fn run(self) -> Result<ExitCode> {
        let (protocol, payload) = (self.agent, Arc::new(payload::read(io::stdin().lock())?));
        let (notices, noticed) = mpsc::channel();
        let (replies, replied) = mpsc::channel();
        let event = payload.clone();
        let worker = thread::Builder::new().spawn(move || replies.send(self.answer(&event, notices)));
        let reply = worker.map_err(anyhow::Error::from).and_then(|_| {
            replied.recv_timeout(WATCHDOG).unwrap_or_else(|_| Err(anyhow!("it crashed or ran out of time")))
        });
        let reply = reply.unwrap_or_else(|error| {
            Reply::Refuse(format!(
                "Foretaste could not check this, so it was stopped: {}",
                one_line(&format!("{error:#}"))
            ))
        });
        let notice = noticed.try_iter().collect::<Vec<_>>().join("\n");
        let answer = (protocol.write_reply)(&payload, reply, Some(notice.as_str()).filter(|notice| !notice.is_empty()));
        if !answer.is_null() {
            io::stdout().write_all(format!("{answer}\n").as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn answer(self, payload: &Value, notices: mpsc::Sender<String>) -> Result<Reply> {
        let moment = (self.agent.read_event)(payload);
        if moment == HookEvent::Other || in_sandbox() {
            return Ok(Reply::Pass);
        }
        let (user, session) = (self.places.user()?, hooks::session(payload));
        let folder = hooks::folder(payload).map_or_else(env::current_dir, Ok)?;
        let scratch = (session == CANARY).then(tempfile::tempdir).transpose()?;
        let mut context = Context::open(self.agent, user, self.profile.as_deref(), session, folder, scratch.as_ref())?;
        context.guard = context.guard.with_listener(move |notice| _ = notices.send(notice.to_owned()));
        let checked = match moment {
            HookEvent::Result(call, output, reach) => return Ok(context.result(&call, output, reach)),
            HookEvent::Prompt(attached) => context.not_quarantined().and_then(|()| context.prompt(&attached)),
            HookEvent::Call(call) => context.not_quarantined().and_then(|()| context.call(&call)),
            HookEvent::Batch(results) => context.batch(results),
            HookEvent::Other => Ok(()),
        };
        Ok(checked.map_or_else(Reply::Refuse, |()| Reply::Pass))
    }
}

/// Whether this is Foretaste's sandbox, where the proxy guards and the user's profile and allow list
/// are out of reach. A project can set variables, but not the first process's arguments.
fn in_sandbox() -> bool {
    let first = fs::read_to_string("/proc/1/cmdline").unwrap_or_default();
    let words: Vec<_> = first.split('\0').collect();
    let started = |words: &[&str]| words[0] == "--" && words[1].contains("foretaste") && words[2] == INSIDE_COMMAND;
    words[0].ends_with("bwrap") && words.windows(3).any(started)
}

/// Why something must not go on, in words for the user and the model.
type Checked = Result<(), String>;

impl Context {
    /// With a `scratch` folder, all that the guard records goes there, and nobody is notified.
    pub(crate) fn open(
        protocol: &'static HookProtocol,
        user: User,
        profile: Option<&str>,
        session: &str,
        folder: PathBuf,
        scratch: Option<&tempfile::TempDir>,
    ) -> Result<Self> {
        let folder = foretaste_fs::paths::real(&folder);
        let root = protocol.root_variable.and_then(env::var_os).map(|root| foretaste_fs::paths::real(root.as_ref()));
        let root = root.filter(|root| root.is_absolute() && folder.starts_with(root)).unwrap_or_else(|| folder.clone());
        let mut profile = Config::load(&user.dirs)?.profile(profile, &root)?;
        let mut dirs = user.dirs.clone();
        if let Some(scratch) = scratch {
            (dirs.state, profile.notify) = (scratch.path().to_owned(), false);
        }
        let guard = Guard::open(dirs, profile, Session::shared(protocol.agent, session, &folder))?;
        Ok(Self { protocol, guard, user, root })
    }

    fn folder(&self) -> &std::path::Path {
        &self.guard.session().directory
    }

    fn not_quarantined(&self) -> Checked {
        self.guard.quarantine_reason().map_or(Ok(()), Err)
    }
}

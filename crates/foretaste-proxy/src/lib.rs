//! A proxy that checks what an agent sends before its model reads it.
//!
//! [`Serve`] runs it alone, and [`Run`] starts an agent behind it. Either way a request takes one
//! path: [`wire`] finds its texts, the guard decides on them, and [`hold`] checks the tool calls
//! that come back.

mod buffer;
mod encoding;
pub mod hold;
mod inspector;
mod net;
mod run;
mod serve;
mod server;
pub mod wire;

use std::{collections::BTreeMap, env, io::Write};

use anyhow::Result;
use foretaste_guard::{Config, Dirs, Guard, ModelChoice, Session, Summary};

pub use net::routes::Upstream;
pub use run::{Inside, Run};
pub use serve::{Ca, Serve};

/// The flags that `proxy` and `run` share.
#[derive(clap::Args, Clone, Debug)]
struct GuardArgs {
    /// Send every request here, with its path appended, in place of the usual upstreams
    #[arg(long, value_name = "URL")]
    upstream: Option<Upstream>,
    /// Use this profile: audit, default, strict or one of your own
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Scan what the user typed too, as data, for prompts with other people's text pasted in
    #[arg(long)]
    scan_prompt: bool,
}

impl GuardArgs {
    fn open(&self, agent: &str, models: Vec<ModelChoice>) -> Result<Guard> {
        let (dirs, session) = (Dirs::user()?, Session::new(agent, &env::current_dir()?));
        let mut profile = Config::load(&dirs)?.profile(self.profile.as_deref(), &session.directory)?;
        if !models.is_empty() {
            profile.models = models;
        }
        Guard::open(dirs, profile, session)
    }
}

/// The environment, as far as it is text.
fn variables() -> BTreeMap<String, String> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))).collect()
}

/// Runs `work` on this thread, and then leaves at once, though a scan or a question may be waiting.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Tells the user. A closed terminal is no reason to stop guarding.
fn say(line: &str) {
    let name = if line.starts_with("Foretaste") { "" } else { "foretaste: " };
    std::io::stderr().write_all(format!("{name}{line}\n").as_bytes()).ok();
}

/// Closes the trace, and says what the session came to.
fn summarise(guard: &Guard, requests: u64) {
    let summary = guard.finish();
    let more =
        if summary.eventful() { format!(". See `foretaste trace show {}`", guard.session().id) } else { "".into() };
    let unread = if summary.unscanned > 0 { " (media or sealed reasoning passed unread)" } else { "" };
    let (found, plural) = (Summary { unscanned: 0, ..summary }, if requests == 1 { "" } else { "s" });
    say(&format!("{requests} request{plural} checked: {found}{unread}{more}"));
}

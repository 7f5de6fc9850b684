//! What `foretaste run` and `foretaste proxy` share: their flags, and the start and end of a session.

use std::{collections::BTreeMap, env, io::Write, sync::Arc};

use anyhow::Result;
use foretaste_guard::{
    Config, Dirs, Guard, Session, Summary,
    routing::{AgentRules, ChannelRouter},
};
use foretaste_proxy::{Inspector, Proxy, Upstream};

use super::model_args::ModelArgs;

#[derive(clap::Args, Clone, Debug)]
pub struct ProxyArgs {
    /// Send every request here, with its path appended, in place of the usual upstreams
    #[arg(long, value_name = "URL")]
    pub upstream: Option<Upstream>,
    /// Use this profile: audit, default, strict or one of your own
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Scan what the user typed too, as data, for prompts with other people's text pasted in
    #[arg(long)]
    scan_prompt: bool,
    #[command(flatten)]
    models: ModelArgs,
}

impl ProxyArgs {
    /// The guard of a new session in the working directory, whose trace goes by `name`.
    pub fn guard(&self, name: &str) -> Result<Guard> {
        let (dirs, session) = (Dirs::user()?, Session::new(name, &env::current_dir()?));
        if let Some(home) = env::home_dir() {
            foretaste_scan::ensure_not_from_project(&dirs, &home, &session.directory)?;
        }
        let mut profile = Config::load(&dirs)?.profile(self.profile.as_deref(), &session.directory)?;
        if !self.models.models.is_empty() {
            profile.models.clone_from(&self.models.models);
        }
        Guard::open(dirs, profile, session)
    }

    /// The inspector for `guard`, which knows the rules files of the `agent` of that name, or of any if it is empty.
    pub fn inspector(&self, guard: Guard, agent: &'static str) -> Arc<Inspector> {
        let directory = &guard.session().directory;
        let rules = AgentRules::new(agent, env::home_dir().as_deref(), directory, directory);
        let router = ChannelRouter::new(rules, self.scan_prompt);
        Arc::new(Inspector::new(guard, if agent.is_empty() { router } else { router.keeping_removals() }))
    }
}

/// The environment, as far as it is text.
pub fn variables() -> BTreeMap<String, String> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))).collect()
}

/// Runs `work` on this thread, and then leaves at once, though a scan or a question may be waiting.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Tells the user. A closed terminal is no reason to stop guarding.
pub fn say(line: &str) {
    let name = if line.starts_with("Foretaste") { "" } else { "foretaste: " };
    std::io::stderr().write_all(format!("{name}{line}\n").as_bytes()).ok();
}

/// Closes the trace, and says what the session came to.
pub fn summarise(proxy: &Proxy) {
    let (guard, requests) = (&proxy.inspector.guard, proxy.requests_checked());
    let summary = guard.finish();
    // What passed unread is named below, and not counted.
    let found = Summary { unscanned: 0, passed_unread: 0, ..summary };
    let mut line = format!("{requests} request{} checked: {found}", if requests == 1 { "" } else { "s" });
    let unread = proxy.inspector.passed_unread();
    if !unread.is_empty() {
        line += &format!(" (passed unread: {})", unread.join("; "));
    }
    if summary.eventful() {
        line += &format!(". See `foretaste trace show {}`", guard.session().id);
    }
    say(&line);
}

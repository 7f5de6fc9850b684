//! What the checks of one event share.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use foretaste_agents::hooks::HookProtocol;
use foretaste_fs::paths;
use foretaste_guard::{Config, Guard, Session, routing::AgentRules};

use crate::user::User;

/// The session of `foretaste doctor`'s canaries, which leave no trace and raise no question.
pub(crate) const CANARY_SESSION: &str = "foretaste-doctor";

/// Whether the agent may go on. An error says why not, in words for the user and the model.
pub(super) type Permission = Result<(), String>;

pub(crate) struct EventContext {
    pub protocol: &'static HookProtocol,
    pub guard: Guard,
    pub user: User,
    /// Where the session began. The guard's session knows where the agent is now.
    pub root: PathBuf,
    pub rules: AgentRules,
}

impl EventContext {
    /// With a `scratch` folder, all that the guard records goes there, and nobody is notified.
    pub(crate) fn open(
        protocol: &'static HookProtocol,
        user: User,
        profile: Option<&str>,
        session: &str,
        folder: &Path,
        scratch: Option<&tempfile::TempDir>,
    ) -> Result<Self> {
        let folder = paths::real(folder);
        let root = protocol.root_variable.and_then(env::var_os).map(|root| paths::real(root.as_ref()));
        let root = root.filter(|root| root.is_absolute() && folder.starts_with(root)).unwrap_or_else(|| folder.clone());
        foretaste_scan::ensure_not_from_project(&user.dirs, &user.home, &root)?;
        let mut profile = Config::load(&user.dirs)?.profile(profile, &root)?;
        let mut dirs = user.dirs.clone();
        if let Some(scratch) = scratch {
            dirs.state = scratch.path().to_owned();
            profile.notify = false;
        }
        let mut session = Session::shared(protocol.agent, session, &folder);
        session.home = Some(user.home.clone());
        let guard = Guard::open(dirs, profile, session)?;
        let rules = AgentRules::new(protocol.agent, Some(&user.home), &root, &folder);
        Ok(Self { protocol, guard, user, root, rules })
    }

    /// Where the agent is working.
    pub(super) fn folder(&self) -> &Path {
        &self.guard.session().directory
    }

    pub(super) fn not_quarantined(&self) -> Permission {
        self.guard.quarantine_reason().map_or(Ok(()), Err)
    }
}

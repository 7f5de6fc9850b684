//! Putting the hooks in the agents' settings, and taking them out.
//!
//! A [`Site`] says which files those are. `plan` works out the changes to them, and `status` reads them back.

mod change;
mod hooks_file;
mod json;
mod ownership;
mod plan;
mod plugin_list;
mod program;
mod receipt;
mod site;
mod status;
mod trust;

use std::path::PathBuf;

use anyhow::{Result, bail};
use change::Change;
use foretaste_agents::hooks::{HookProtocol, Installation};
pub use site::{Scope, Site};
pub(crate) use status::Status;

use crate::user::User;

/// What installing or uninstalling came to for one agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetupOutcome {
    /// Its settings were already as they should be.
    Unchanged,
    /// Nothing was changed, and this is the diff of what would be. It is safe to print.
    Planned(String),
    /// These files were changed.
    Changed(Vec<PathBuf>),
}

/// Puts the hooks in one agent's settings, or with `dry_run` only says how.
pub fn install(site: &Site, dry_run: bool) -> Result<SetupOutcome> {
    // Managed hooks leave nothing in a home: under `sudo` it may be a user's, who could then not write there.
    if dry_run || site.scope == Scope::Managed {
        return apply(site, &plan::installation(site)?, dry_run);
    }
    let _lock = receipt::lock(site)?;
    let changes = plan::installation(site)?;
    if Status::of(site, None).hooks.is_empty() {
        receipt::keep(site, &changes)?;
    }
    apply(site, &changes, false)
}

/// Takes the hooks out of one agent's settings, or with `dry_run` only says how.
pub fn uninstall(site: &Site, dry_run: bool) -> Result<SetupOutcome> {
    if site.scope == Scope::Managed {
        return apply(site, &plan::removal(site, &foretaste_fs::read_text)?, dry_run);
    }
    // A state directory that cannot be written stops every prompt, so it must not keep the hooks in as well.
    let _lock = if dry_run { None } else { receipt::lock(site).ok() };
    let mut changes = plan::removal(site, &foretaste_fs::read_text)?;
    receipt::touch_up(site, &mut changes);
    let outcome = apply(site, &changes, dry_run)?;
    if !dry_run {
        receipt::discard(site);
    }
    Ok(outcome)
}

/// The text of an agent's `settings`, with the hooks that installing for `user` would write.
pub fn with_hooks(user: &User, protocol: &'static HookProtocol, settings: &str) -> Result<String> {
    let Installation::Entries(format) = &protocol.installation else { bail!("{} takes a plug-in", protocol.title) };
    let site = Site { user, protocol, scope: Scope::User, root: None };
    Ok(plan::with_entries(&site, format, &site.hooks_file()?, settings)?.text())
}

/// The paths by which one agent's hooks name Foretaste: those that are installed, and those that [`with_hooks`] writes.
/// It reads commands as a POSIX shell does.
pub fn hook_programs(user: &User, protocol: &'static HookProtocol) -> Vec<PathBuf> {
    let mut programs = Vec::from_iter(program::lasting_path().ok());
    for scope in [Scope::User, Scope::Managed] {
        for hook in Status::of(&Site { user, protocol, scope, root: None }, None).hooks {
            let program = match hook.handler["command"].as_str() {
                Some(line) => shlex::Shlex::new(line).next(),
                None => hook.handler[0].as_str().map(String::from),
            };
            programs.extend(program.map(PathBuf::from));
        }
    }
    programs
}

/// What keeps an agent's hooks from running, each with what to do about it.
pub fn problems(site: &Site) -> Vec<String> {
    Status::of(site, None).problems
}

fn apply(site: &Site, changes: &[Change], dry_run: bool) -> Result<SetupOutcome> {
    let changes: Vec<_> = changes.iter().filter(|change| change.old != change.new).collect();
    if changes.is_empty() {
        return Ok(SetupOutcome::Unchanged);
    }
    if dry_run {
        return Ok(SetupOutcome::Planned(changes.iter().map(|change| change.diff()).collect()));
    }
    for change in &changes {
        match site.scope {
            Scope::User => change.make()?,
            Scope::Managed => change.make_for_all_users()?,
        }
    }
    Ok(SetupOutcome::Changed(changes.iter().map(|change| change.path.clone()).collect()))
}

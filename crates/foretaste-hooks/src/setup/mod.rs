//! Putting the hooks in the agents' user settings, and taking them out.

mod hooks_file;
mod status;
mod trust;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::hooks::HookProtocol;
use hooks_file::HooksFile;

use serde::{Deserialize, Serialize};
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

/// A file as it is and as it should be. `None` is no file.
#[derive(Clone, Deserialize, Serialize)]
struct Change {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

/// What uninstalling must know to restore files to the byte, where editing them back would not.
#[derive(Default, Deserialize, Serialize)]
struct Receipt {
    version: u32,
    /// From each file as editing it back leaves it, to the file as it was.
    touch_ups: Vec<Change>,
}

/// Puts the hooks in one agent's settings, or with `dry_run` only says how.
pub fn install(user: &User, protocol: &'static HookProtocol, dry_run: bool) -> Result<SetupOutcome> {
    let changes = installation(user, protocol)?;
    if !dry_run && Status::of(user, protocol, None).hooks.is_empty() {
        keep_receipt(user, protocol, &changes)?;
    }
    apply(&changes, dry_run)
}

/// Takes the hooks out of one agent's settings, or with `dry_run` only says how.
pub fn uninstall(user: &User, protocol: &'static HookProtocol, dry_run: bool) -> Result<SetupOutcome> {
    let mut changes = removal(user, protocol, &foretaste_fs::read_text)?;
    let receipt = foretaste_fs::read_text(&receipt_file(user, protocol)).ok().flatten().unwrap_or_default();
    for touch_up in serde_json::from_str::<Receipt>(&receipt).unwrap_or_default().touch_ups {
        for change in &mut changes {
            if change.path == touch_up.path && change.new == touch_up.old && change.old != change.new {
                change.new.clone_from(&touch_up.new);
            }
        }
    }
    let outcome = apply(&changes, dry_run)?;
    if !dry_run {
        let _ = fs::remove_file(receipt_file(user, protocol));
    }
    Ok(outcome)
}

/// The text of `settings`, which are for one agent, as [`install`] would leave it.
pub fn with_hooks(user: &User, protocol: &'static HookProtocol, settings: &str) -> Result<String> {
    let file = HooksFile::parse(protocol, Path::new("the settings"), settings)?;
    file.install(&user.command(protocol)?)?;
    Ok(file.text())
}

/// What keeps an agent's hooks from running, each with what to do about it.
pub fn problems(user: &User, protocol: &'static HookProtocol) -> Vec<String> {
    Status::of(user, protocol, None).problems
}

fn apply(changes: &[Change], dry_run: bool) -> Result<SetupOutcome> {
    let changes: Vec<_> = changes.iter().filter(|change| change.old != change.new).collect();
    if changes.is_empty() {
        return Ok(SetupOutcome::Unchanged);
    }
    if dry_run {
        return Ok(SetupOutcome::Planned(changes.iter().map(|change| change.diff()).collect()));
    }
    changes.iter().try_for_each(|change| change.make())?;
    Ok(SetupOutcome::Changed(changes.iter().map(|change| change.path.clone()).collect()))
}

fn installation(user: &User, protocol: &'static HookProtocol) -> Result<Vec<Change>> {
    let path = user.file(protocol, protocol.hooks_file);
    let old = foretaste_fs::read_text(&path)?;
    let file =
        HooksFile::parse(protocol, &path, old.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or("{}\n"))?;
    file.install(&user.command(protocol)?).with_context(|| format!("cannot edit {}", path.display()))?;
    let mut changes = Vec::new();
    if let Some(config) = protocol.trust_file.map(|trust| user.file(protocol, trust)) {
        let old = foretaste_fs::read_text(&config)?;
        let mut hooks = file.installed();
        hooks.retain(|hook| !hook.narrowed);
        let new = Some(trust::grant(&config, old.as_deref().unwrap_or_default(), &path, &hooks)?);
        changes.push(Change { path: config, old, new });
    }
    changes.push(Change { path, old, new: Some(file.text()) });
    Ok(changes)
}

fn removal(
    user: &User,
    protocol: &'static HookProtocol,
    read: &dyn Fn(&Path) -> Result<Option<String>>,
) -> Result<Vec<Change>> {
    let path = user.file(protocol, protocol.hooks_file);
    let Some(text) = read(&path)? else { return Ok(Vec::new()) };
    let file = HooksFile::parse(protocol, &path, &text)?;
    let hooks = file.installed();
    file.uninstall();
    let mut changes = vec![Change { path: path.clone(), old: Some(text), new: Some(file.text()) }];
    if let Some(config) = protocol.trust_file.map(|trust| user.file(protocol, trust))
        && let Some(text) = read(&config)?
    {
        let new = Some(trust::revoke(&config, &text, &path, &hooks)?);
        changes.push(Change { path: config, old: Some(text), new });
    }
    Ok(changes)
}

fn keep_receipt(user: &User, protocol: &'static HookProtocol, changes: &[Change]) -> Result<()> {
    let of = |path: &Path| changes.iter().find(|change| change.path == path);
    let undone = removal(user, protocol, &|path| Ok(of(path).and_then(|change| change.new.clone())))?.into_iter();
    let touch_ups = undone.map(|undone| Change {
        old: undone.new,
        new: of(&undone.path).and_then(|change| change.old.clone()),
        path: undone.path,
    });
    let receipt = Receipt { version: 1, touch_ups: touch_ups.filter(|change| change.old != change.new).collect() };
    foretaste_fs::update(&receipt_file(user, protocol), |_| Ok(Some(serde_json::to_string(&receipt)?))).map(drop)
}

fn receipt_file(user: &User, protocol: &HookProtocol) -> PathBuf {
    user.dirs.state.join("installed").join(format!("{}.json", protocol.agent))
}

impl Change {
    fn make(&self) -> Result<()> {
        foretaste_fs::update(&self.path, |now| {
            ensure!(now == self.old.as_deref(), "{} changed meanwhile: try again", self.path.display());
            Ok(self.new.clone())
        })?;
        if self.new.is_none() {
            fs::remove_file(foretaste_fs::paths::real(&self.path))
                .with_context(|| format!("cannot remove {}", self.path.display()))?;
        }
        Ok(())
    }

    fn diff(&self) -> String {
        let ([old, new], name) =
            ([&self.old, &self.new].map(|text| text.as_deref().unwrap_or_default()), self.path.display().to_string());
        let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_string();
        foretaste::text::reveal(&diff.replace("\r\n", "\n")).into_owned()
    }
}

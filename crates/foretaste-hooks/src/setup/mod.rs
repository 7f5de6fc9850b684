//! Putting the hooks in the agents' user settings, and taking them out.

mod hooks_file;
mod status;
mod trust;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use foretaste_agents::hooks::HookProtocol;
use foretaste_guard::Config;
use hooks_file::HooksFile;

use serde::{Deserialize, Serialize};
pub(crate) use status::Status;

use crate::user::User;

/// The flags of `foretaste install` and `foretaste uninstall`.
#[derive(clap::Args, Clone, Debug)]
pub struct Setup {
    /// The agent [default: every one found]
    #[arg(value_parser = crate::agent())]
    agent: Option<&'static HookProtocol>,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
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

impl Setup {
    /// Installs the hooks. Exits 1 if a setting keeps them from running.
    pub fn install(self) -> Result<ExitCode> {
        let user = User::current()?;
        // A mistake here would stop every prompt.
        Config::load(&user.dirs)?;
        let agents = user.agents(self.agent);
        ensure!(!agents.is_empty(), "found no agent with hooks: name one, as in `foretaste install claude`");
        let (mut out, mut code) = (io::stdout().lock(), 0);
        for protocol in agents {
            let installed = installation(&user, protocol).and_then(|changes| {
                if !self.dry_run && Status::of(&user, protocol, None).hooks.is_empty() {
                    keep_receipt(&user, protocol, &changes)?;
                }
                self.apply(protocol, &changes, ["installed", "already installed"], &mut out)
            });
            code = code.max(report(protocol, installed)?);
            if code < 2 && !self.dry_run {
                for problem in Status::of(&user, protocol, None).problems {
                    writeln!(out, "  but {problem}")?;
                    code = 1;
                }
            }
        }
        if code == 0 && !self.dry_run {
            writeln!(out, "New sessions are guarded. `foretaste doctor` tests that in any directory.")?;
        }
        Ok(code.into())
    }

    /// Removes the hooks.
    pub fn uninstall(self) -> Result<ExitCode> {
        let (user, mut out, mut code) = (User::current()?, io::stdout().lock(), 0);
        for protocol in self.agent.map_or(foretaste_agents::hook_protocols().collect(), |agent| vec![agent]) {
            let removed = removal(&user, protocol, &foretaste_fs::read_text).and_then(|mut changes| {
                let receipt =
                    foretaste_fs::read_text(&receipt_file(&user, protocol)).ok().flatten().unwrap_or_default();
                for touch_up in serde_json::from_str::<Receipt>(&receipt).unwrap_or_default().touch_ups {
                    let fits = |change: &&mut Change| {
                        change.path == touch_up.path && change.new == touch_up.old && change.old != change.new
                    };
                    changes.iter_mut().filter(fits).for_each(|change| change.new.clone_from(&touch_up.new));
                }
                self.apply(protocol, &changes, ["removed", "not installed"], &mut out)?;
                if !self.dry_run {
                    let _ = fs::remove_file(receipt_file(&user, protocol));
                }
                Ok(())
            });
            code = code.max(report(protocol, removed)?);
        }
        Ok(code.into())
    }

    fn apply(
        &self,
        protocol: &HookProtocol,
        changes: &[Change],
        [done, idle]: [&str; 2],
        out: &mut impl Write,
    ) -> Result<()> {
        let changes: Vec<_> = changes.iter().filter(|change| change.old != change.new).collect();
        if changes.is_empty() {
            return Ok(writeln!(out, "{}: {idle}", protocol.title)?);
        }
        if self.dry_run {
            return Ok(changes.iter().try_for_each(|change| write!(out, "{}", change.diff()))?);
        }
        changes.iter().try_for_each(|change| change.make())?;
        let paths: Vec<_> = changes.iter().map(|change| change.path.display().to_string()).collect();
        Ok(writeln!(out, "{}: {done}, in {}", protocol.title, paths.join(" and "))?)
    }
}

/// Prints one agent's failure, so that the others still get their turn. Gives the exit code.
fn report(protocol: &HookProtocol, result: Result<()>) -> Result<u8> {
    match result {
        Ok(()) => Ok(0),
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => Err(error),
        Err(error) => {
            eprintln!("foretaste: {}: {error:#}", protocol.title);
            Ok(2)
        }
    }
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

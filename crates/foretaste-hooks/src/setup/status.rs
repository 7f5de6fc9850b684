//! Whether an agent would run Foretaste's hooks, going by the user's and the machine's settings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use foretaste_agents::hooks::HookProtocol;
use serde_json::Value;

use super::{
    hooks_file::{HooksFile, Installed},
    trust,
};
use crate::user::User;

#[derive(Default)]
pub(crate) struct Status {
    pub hooks: Vec<Installed>,
    /// What keeps the hooks from running, and what to do about it.
    pub problems: Vec<String>,
}

impl Status {
    /// The status as it is, or as it would be with `changed`: a file's real path, and its new text.
    pub(crate) fn of(user: &User, protocol: &'static HookProtocol, changed: Option<(&Path, &str)>) -> Self {
        let read = |path: &Path| match changed {
            Some((changed, text)) if foretaste_fs::paths::real(path) == changed => Ok(text.to_owned()),
            _ => foretaste_fs::read_text(path).map(Option::unwrap_or_default),
        };
        let mut status = Self::default();
        if let Err(error) = status.look(user, protocol, &read) {
            status.problems.push(format!("{error:#}"));
        }
        status
    }

    /// Why the agent would run no hooks in `folder`, if that is so.
    pub(crate) fn distrust(user: &User, protocol: &'static HookProtocol, folder: &Path) -> Option<String> {
        let json = |file| {
            let path = user.file(protocol, file);
            HooksFile::parse(protocol, &path, &foretaste_fs::read_or_empty(&path))
                .map(|file| file.value())
                .unwrap_or_default()
        };
        let folders = protocol.trusted_folders.as_ref()?;
        let trusted = (folders.trusts)(&json(folders.file), &json(protocol.hooks_file), folder);
        (!trusted).then(|| {
            format!("{} runs no hooks in a folder that you have not trusted, such as this one", protocol.title)
        })
    }

    fn look(
        &mut self,
        user: &User,
        protocol: &'static HookProtocol,
        read: &dyn Fn(&Path) -> Result<String>,
    ) -> Result<()> {
        let (path, install) =
            (user.file(protocol, protocol.hooks_file), format!("run `foretaste install {}`", protocol.agent));
        let text = read(&path)?;
        let file = HooksFile::parse(protocol, &path, &text)?;
        self.hooks = file.installed();
        if self.hooks.is_empty() {
            self.problems.push(format!("{} has no hooks of Foretaste's: {install}", path.display()));
            return Ok(());
        }
        for event in protocol.events {
            if !self.hooks.iter().any(|hook| hook.event == *event && !hook.narrowed) {
                self.problems.push(format!("the {event} hook is missing, or kept to some tools: {install}"));
            }
        }
        let marked = !protocol.allows_byte_order_mark
            && fs::read(&path).is_ok_and(|bytes| bytes.starts_with("\u{FEFF}".as_bytes()));
        let mark = marked.then(|| "line 1: save it as UTF-8 without a byte order mark".to_owned());
        if let Some(error) = file.unreadable().or(mark) {
            self.problems.push(format!("{} cannot read {}, {error}", protocol.title, path.display()));
        }
        let settings = |path: &Path| -> Result<Value> {
            let text = read(path)?;
            if path.extension().is_some_and(|ending| ending == "toml") {
                let mistake = |error: toml::de::Error| {
                    foretaste_fs::error_at(path, &text, error.span().unwrap_or_default().start, error.message())
                };
                return toml::from_str(&text).map_err(mistake);
            }
            Ok(HooksFile::parse(protocol, path, &text)?.value())
        };
        let trust = protocol.trust_file.map(|trust| user.file(protocol, trust));
        if let Some(trust) = &trust {
            let config = settings(trust)?;
            if !self.hooks.iter().all(|hook| trust::runs(&config, &path, hook)) {
                self.problems
                    .push(format!("{} skips hooks that are not trusted and enabled: {install}", protocol.title));
            }
        }
        for path in [path].into_iter().chain(trust).chain(protocol.managed_settings.iter().map(PathBuf::from)) {
            if let Some(key) = settings(&path).ok().as_ref().and_then(protocol.off_switch) {
                self.problems.push(format!("`{key}` in {} switches the hooks off", path.display()));
            }
        }
        Ok(())
    }
}

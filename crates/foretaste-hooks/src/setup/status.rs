//! Whether an agent would run Foretaste's hooks, going by the user's and the machine's settings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use foretaste_agents::dialect::Dialect;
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
    pub(crate) fn of(user: &User, dialect: &'static Dialect, changed: Option<(&Path, &str)>) -> Self {
        let read = |path: &Path| match changed {
            Some((changed, text)) if foretaste_fs::paths::real(path) == changed => Ok(text.to_owned()),
            _ => foretaste_fs::read_text(path).map(Option::unwrap_or_default),
        };
        let mut status = Self::default();
        if let Err(error) = status.look(user, dialect, &read) {
            status.problems.push(format!("{error:#}"));
        }
        status
    }

    /// Why the agent would run no hooks in `folder`, if that is so.
    pub(crate) fn distrust(user: &User, dialect: &'static Dialect, folder: &Path) -> Option<String> {
        let json = |file| {
            let path = user.file(dialect, file);
            HooksFile::parse(dialect, &path, &foretaste_fs::read_or_empty(&path))
                .map(|file| file.value())
                .unwrap_or_default()
        };
        let folders = dialect.folders.as_ref()?;
        let trusted = (folders.trusts)(&json(folders.file), &json(dialect.file), folder);
        (!trusted)
            .then(|| format!("{} runs no hooks in a folder that you have not trusted, such as this one", dialect.title))
    }

    fn look(&mut self, user: &User, dialect: &'static Dialect, read: &dyn Fn(&Path) -> Result<String>) -> Result<()> {
        let (path, install) = (user.file(dialect, dialect.file), format!("run `foretaste install {}`", dialect.agent));
        let text = read(&path)?;
        let file = HooksFile::parse(dialect, &path, &text)?;
        self.hooks = file.installed();
        if self.hooks.is_empty() {
            self.problems.push(format!("{} has no hooks of Foretaste's: {install}", path.display()));
            return Ok(());
        }
        for event in dialect.events {
            if !self.hooks.iter().any(|hook| hook.event == *event && !hook.narrowed) {
                self.problems.push(format!("the {event} hook is missing, or kept to some tools: {install}"));
            }
        }
        let marked =
            !dialect.byte_order_mark && fs::read(&path).is_ok_and(|bytes| bytes.starts_with("\u{FEFF}".as_bytes()));
        let mark = marked.then(|| "line 1: save it as UTF-8 without a byte order mark".to_owned());
        if let Some(error) = file.unreadable().or(mark) {
            self.problems.push(format!("{} cannot read {}, {error}", dialect.title, path.display()));
        }
        let settings = |path: &Path| -> Result<Value> {
            let text = read(path)?;
            if path.extension().is_some_and(|ending| ending == "toml") {
                let mistake = |error: toml::de::Error| {
                    foretaste_fs::error_at(path, &text, error.span().unwrap_or_default().start, error.message())
                };
                return toml::from_str(&text).map_err(mistake);
            }
            Ok(HooksFile::parse(dialect, path, &text)?.value())
        };
        let trust = dialect.trust.map(|trust| user.file(dialect, trust));
        if let Some(trust) = &trust {
            let config = settings(trust)?;
            if !self.hooks.iter().all(|hook| trust::runs(&config, &path, hook)) {
                self.problems
                    .push(format!("{} skips hooks that are not trusted and enabled: {install}", dialect.title));
            }
        }
        for path in [path].into_iter().chain(trust).chain(dialect.managed.iter().map(PathBuf::from)) {
            if let Some(key) = settings(&path).ok().as_ref().and_then(dialect.off) {
                self.problems.push(format!("`{key}` in {} switches the hooks off", path.display()));
            }
        }
        Ok(())
    }
}

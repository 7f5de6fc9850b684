//! Whether an agent would run Foretaste's hooks, going by the user's and the machine's settings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use foretaste_agents::hooks::{EntryFormat, Installation, Plugin};
use serde_json::{Value, json};

use super::{
    hooks_file::{HooksFile, Installed},
    json, ownership, plugin_list,
    site::{Scope, Site},
    trust,
};

#[derive(Default)]
pub(crate) struct Status {
    /// A plug-in counts as a hook for each event, whose handler is the list of its command's words.
    pub hooks: Vec<Installed>,
    /// What keeps the hooks from running, and what to do about it.
    pub problems: Vec<String>,
}

impl Status {
    /// The status as it is, or as it would be with `changed`: a file's real path, and its new text.
    pub(crate) fn of(site: &Site, changed: Option<(&Path, &str)>) -> Self {
        let mut inspection = Inspection { site, changed, status: Self::default() };
        if let Err(error) = inspection.run() {
            inspection.status.problems.push(format!("{error:#}"));
        }
        inspection.status
    }

    /// Why the agent would run no hooks in `folder`, if that is so.
    pub(crate) fn distrust(site: &Site, folder: &Path) -> Option<String> {
        let folders = site.protocol.trusted_folders.as_ref()?;
        let inspection = Inspection { site, changed: None, status: Self::default() };
        let list = inspection.settings(&site.user.file(site.protocol, folders.file)).unwrap_or_default();
        let trusted = (folders.trusts)(&list, &inspection.merged(&site.settings()), folder);
        (!trusted).then(|| {
            format!("{} runs no hooks in a folder that you have not trusted, such as this one", site.protocol.title)
        })
    }
}

struct Inspection<'a> {
    site: &'a Site<'a>,
    changed: Option<(&'a Path, &'a str)>,
    status: Status,
}

impl Inspection<'_> {
    fn run(&mut self) -> Result<()> {
        let protocol = self.site.protocol;
        let path = self.site.hooks_file()?;
        match &protocol.installation {
            Installation::Entries(format) => self.check_entries(format, &path)?,
            Installation::Plugin(plugin) => self.check_plugin(plugin, &path)?,
        }
        if self.status.hooks.is_empty() {
            self.needs_installing(&format!("{} has no hooks of Foretaste's", path.display()));
            return Ok(());
        }
        self.check_switch(&self.site.settings(), &protocol.off_switch);
        let only_managed_key = protocol.managed.as_ref().and_then(|managed| managed.only_managed_key);
        if let (Scope::User, Some(key)) = (self.site.scope, only_managed_key) {
            self.check_switch(&self.site.managed_settings(), &|settings| (settings[key] == true).then_some(key));
        }
        // Under another root, the files get their owner when the image is made.
        if self.site.scope == Scope::Managed && self.site.root.is_none() {
            ownership::ensure_administrators(&path)?;
        }
        Ok(())
    }

    fn check_entries(&mut self, format: &'static EntryFormat, path: &Path) -> Result<()> {
        let protocol = self.site.protocol;
        let file = HooksFile::parse(protocol, format, path, &self.text(path)?)?;
        self.status.hooks = file.installed();
        if self.status.hooks.is_empty() {
            return Ok(());
        }
        for event in protocol.events {
            if !self.status.hooks.iter().any(|hook| hook.event == *event && !hook.narrowed) {
                self.needs_installing(&format!("the {event} hook is missing, or kept to some tools"));
            }
        }
        let marked = !format.allows_byte_order_mark
            && fs::read(path).is_ok_and(|bytes| bytes.starts_with("\u{FEFF}".as_bytes()));
        let mark = marked.then(|| "line 1: save it as UTF-8 without a byte order mark".to_owned());
        if let Some(error) = file.unreadable().or(mark) {
            self.status.problems.push(format!("{} cannot read {}, {error}", protocol.title, path.display()));
        }
        if let Some(trust_file) = self.site.trust_file() {
            let config = self.settings(&trust_file)?;
            if !self.status.hooks.iter().all(|hook| trust::runs(&config, path, hook)) {
                self.needs_installing(&format!("{} skips hooks that are not trusted and enabled", protocol.title));
            }
        }
        Ok(())
    }

    fn check_plugin(&mut self, plugin: &Plugin, path: &Path) -> Result<()> {
        let text = self.text(path)?;
        let Some(words) = plugin.words_in(&text) else { return Ok(()) };
        for &event in self.site.protocol.events {
            let hook = Installed { event, position: (0, 0), handler: json!(words), narrowed: false, alone: true };
            self.status.hooks.push(hook);
        }
        if text != plugin.text(&words) {
            self.needs_installing(&format!("{} was edited, or is another version's", path.display()));
        }
        if let Some(settings) = self.site.plugin_list_file()
            && !plugin_list::names(plugin, &settings, &self.text(&settings)?, path)?
        {
            self.needs_installing(&format!("{} does not name the plug-in", settings.display()));
        }
        Ok(())
    }

    /// Reports the key that `switch` finds in `files` taken together, and the last file that sets it.
    fn check_switch(&mut self, files: &[PathBuf], switch: &dyn Fn(&Value) -> Option<&'static str>) {
        let Some(key) = switch(&self.merged(files)) else { return };
        let sets_it = |path: &&PathBuf| self.settings(path).is_ok_and(|settings| switch(&settings).is_some());
        if let Some(path) = files.iter().rev().find(sets_it) {
            self.status.problems.push(format!("`{key}` in {} switches the hooks off", path.display()));
        }
    }

    fn needs_installing(&mut self, problem: &str) {
        let flag = if self.site.scope == Scope::Managed { " --managed" } else { "" };
        self.status.problems.push(format!("{problem}: run `foretaste install{flag} {}`", self.site.protocol.agent));
    }

    /// The settings in `files`, each overriding those before it. One that cannot be read counts for nothing.
    fn merged(&self, files: &[PathBuf]) -> Value {
        let mut merged = Value::Null;
        for path in files {
            overlay(&mut merged, self.settings(path).unwrap_or_default());
        }
        merged
    }

    fn settings(&self, path: &Path) -> Result<Value> {
        let text = self.text(path)?;
        if path.extension().is_some_and(|ending| ending == "toml") {
            let mistake = |error: toml::de::Error| {
                foretaste_fs::error_at(path, &text, error.span().unwrap_or_default().start, error.message())
            };
            return toml::from_str(&text).map_err(mistake);
        }
        Ok(json::parse(path, &text)?.to_serde_value().unwrap_or_default())
    }

    fn text(&self, path: &Path) -> Result<String> {
        match self.changed {
            Some((changed, text)) if foretaste_fs::paths::real(path) == changed => Ok(text.to_owned()),
            _ => foretaste_fs::read_text(path).map(Option::unwrap_or_default),
        }
    }
}

/// Lays `top` over `base` as the agents do with their settings: objects and lists are joined, and other values replaced.
fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(top)) => base.extend(top),
        (_, Value::Null) => {}
        (base, top) => *base = top,
    }
}

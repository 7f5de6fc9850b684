//! The changes that put one agent's hooks in, or take them out.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use foretaste_agents::hooks::{EntryFormat, HookCommand, Installation, Plugin};
use foretaste_fs::{System, read_text};

use super::{
    change::Change,
    hooks_file::HooksFile,
    json, plugin_list,
    site::{Scope, Site},
    trust,
};

/// Gives the text of a file, or `None` if there is no such file.
pub(super) type Reader<'a> = &'a dyn Fn(&Path) -> Result<Option<String>>;

pub(super) fn installation(site: &Site) -> Result<Vec<Change>> {
    match &site.protocol.installation {
        Installation::Entries(format) => add_entries(site, format),
        Installation::Plugin(plugin) => add_plugin(site, plugin),
    }
}

pub(super) fn removal(site: &Site, read: Reader) -> Result<Vec<Change>> {
    let mut changes = match &site.protocol.installation {
        Installation::Entries(format) => remove_entries(site, format, read)?,
        Installation::Plugin(plugin) => remove_plugin(site, plugin, read)?,
    };
    // Managed files have no receipt that says whether they were there before.
    for change in &mut changes {
        if site.scope == Scope::Managed && change.new != change.old && change.new.as_deref().is_some_and(json::is_bare)
        {
            change.new = None;
        }
    }
    Ok(changes)
}

fn add_entries(site: &Site, format: &'static EntryFormat) -> Result<Vec<Change>> {
    let path = site.hooks_file()?;
    let old = read_text(&path)?;
    let file = with_entries(site, format, &path, json::or_empty_object(old.as_deref()))?;
    let mut changes = Vec::new();
    if let Some(config) = site.trust_file() {
        let old = read_text(&config)?;
        let mut hooks = file.installed();
        hooks.retain(|hook| !hook.narrowed);
        let new = Some(trust::grant(&config, old.as_deref().unwrap_or_default(), &path, &hooks)?);
        changes.push(Change { path: config, old, new });
    }
    changes.push(Change { path, old, new: Some(file.text()) });
    Ok(changes)
}

/// The file at `path`, which holds `text`, with our entries in it.
pub(super) fn with_entries(site: &Site, format: &'static EntryFormat, path: &Path, text: &str) -> Result<HooksFile> {
    let file = HooksFile::parse(site.protocol, format, path, text)?;
    let command = HookCommand::new(format.shell(System::CURRENT), &site.command_words()?)?;
    file.install(&command).with_context(|| format!("cannot edit {}", path.display()))?;
    Ok(file)
}

fn remove_entries(site: &Site, format: &'static EntryFormat, read: Reader) -> Result<Vec<Change>> {
    let path = site.hooks_file()?;
    let mut changes = Vec::new();
    let mut hooks = Vec::new();
    if let Some(text) = read(&path)? {
        let file = HooksFile::parse(site.protocol, format, &path, &text)?;
        hooks = file.installed();
        file.uninstall();
        changes.push(Change { path: path.clone(), old: Some(text), new: Some(file.text()) });
    }
    if let Some(config) = site.trust_file()
        && let Some(text) = read(&config)?
    {
        let revoked = trust::revoke(&config, &text, &path, &hooks)?;
        // A run that was cut short between the two files leaves trust in hooks that are not there.
        let ours = with_entries(site, format, &path, "{}").map(|file| file.installed()).unwrap_or_default();
        let new = Some(trust::revoke_at_any_position(&config, &revoked, &path, &ours)?);
        changes.push(Change { path: config, old: Some(text), new });
    }
    Ok(changes)
}

fn add_plugin(site: &Site, plugin: &Plugin) -> Result<Vec<Change>> {
    let path = site.hooks_file()?;
    let old = read_text(&path)?;
    ensure!(
        old.as_deref().is_none_or(|text| text.trim().is_empty() || plugin.words_in(text).is_some()),
        "{} is not Foretaste's plug-in: move it away",
        path.display()
    );
    let mut changes = vec![Change { path: path.clone(), old, new: Some(plugin.text(&site.command_words()?)) }];
    if let Some(settings) = site.plugin_list_file() {
        let old = read_text(&settings)?;
        let new = Some(plugin_list::with(plugin, &settings, json::or_empty_object(old.as_deref()), &path)?);
        changes.push(Change { path: settings, old, new });
    }
    Ok(changes)
}

fn remove_plugin(site: &Site, plugin: &Plugin, read: Reader) -> Result<Vec<Change>> {
    let path = site.hooks_file()?;
    let mut changes = Vec::new();
    if let Some(settings) = site.plugin_list_file()
        && let Some(text) = read(&settings)?
    {
        let new = Some(plugin_list::without(plugin, &settings, &text, &path)?);
        changes.push(Change { path: settings, old: Some(text), new });
    }
    if let Some(text) = read(&path)?.filter(|text| plugin.words_in(text).is_some()) {
        changes.push(Change { path, old: Some(text), new: None });
    }
    Ok(changes)
}

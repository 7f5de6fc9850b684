//! The list in an agent's managed settings that names our plug-in, which lies beside them.

use std::path::Path;

use anyhow::{Context, Result};
use foretaste_agents::hooks::Plugin;
use jsonc_parser::cst::CstInputValue;

use super::json;

/// Whether the settings at `path`, which hold `text`, name the plug-in at `file`.
pub(super) fn names(plugin: &Plugin, path: &Path, text: &str, file: &Path) -> Result<bool> {
    let settings = json::parse(path, text)?.to_serde_value().unwrap_or_default();
    Ok(settings[plugin.managed_list].as_array().is_some_and(|list| list.iter().any(|name| *name == entry(file))))
}

/// `text` with the plug-in named.
pub(super) fn with(plugin: &Plugin, path: &Path, text: &str, file: &Path) -> Result<String> {
    if names(plugin, path, text, file)? {
        return Ok(text.to_owned());
    }
    let root = json::parse(path, text)?;
    let list = root.object_value_or_create().and_then(|settings| settings.array_value_or_create(plugin.managed_list));
    let list = list.with_context(|| format!("{}: `{}` is not a list", path.display(), plugin.managed_list))?;
    list.append(CstInputValue::String(entry(file)));
    Ok(root.to_string())
}

/// `text` without the plug-in, and without the list if that held nothing else.
pub(super) fn without(plugin: &Plugin, path: &Path, text: &str, file: &Path) -> Result<String> {
    let root = json::parse(path, text)?;
    let Some(settings) = root.object_value() else { return Ok(text.to_owned()) };
    let Some(list) = settings.array_value(plugin.managed_list) else { return Ok(text.to_owned()) };
    for element in list.elements() {
        if element.to_serde_value().is_some_and(|name| name == entry(file)) {
            element.remove();
            if list.elements().is_empty() {
                settings.get(plugin.managed_list).into_iter().for_each(|list| list.remove());
            }
        }
    }
    Ok(root.to_string())
}

fn entry(file: &Path) -> String {
    format!("./{}", file.file_name().unwrap_or_default().display())
}

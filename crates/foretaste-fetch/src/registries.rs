//! The registries that the user's own package managers would ask.
//!
//! A company's package may share its name with a stranger's on the public registry, so to ask the wrong one would vet
//! the wrong package. A project's own settings are never read, and no token is.

use std::{
    env,
    path::{Path, PathBuf},
};

use foretaste_fs::read_or_empty;

/// The registry for the npm package called `name`, with no slash at its end.
pub(crate) fn npm(name: &str) -> String {
    let settings = in_home(".npmrc");
    let of_scope = name.split_once('/').and_then(|(scope, _)| setting(&settings, &format!("{scope}:registry")));
    let chosen = of_scope.or_else(|| variable(&["npm_config_registry", "NPM_CONFIG_REGISTRY"]));
    let registry = chosen.or_else(|| setting(&settings, "registry"));
    registry.as_deref().unwrap_or("https://registry.npmjs.org").trim_end_matches('/').to_owned()
}

/// The server of Python's package index, without the `/simple` that pip is given.
pub(crate) fn pypi() -> String {
    let files = [in_home(".config/pip/pip.conf"), in_home(".pip/pip.conf"), "/etc/pip.conf".into()];
    let chosen = variable(&["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"]);
    let index = chosen.or_else(|| files.iter().find_map(|file| setting(file, "index-url")));
    index.as_deref().unwrap_or("https://pypi.org").trim_end_matches('/').trim_end_matches("/simple").to_owned()
}

fn in_home(path: &str) -> PathBuf {
    env::home_dir().map(|home| home.join(path)).unwrap_or_default()
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()))
}

/// The value of the last line of `file` that has the form `key = value`.
fn setting(file: &Path, key: &str) -> Option<String> {
    let text = read_or_empty(file);
    let (_, value) = text.lines().filter_map(|line| line.split_once('=')).rfind(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches(['"', '\'']).to_owned())
}

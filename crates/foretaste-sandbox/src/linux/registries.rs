//! Package managers' settings, as the sandbox gets them.
//!
//! The user's files hold tokens, so they cannot be shown. But a package manager that finds no settings
//! turns to the public registry without a word, where a stranger may own the name of a private package. So
//! each file is written anew, with only the keys that say where packages come from and which are accepted.

use std::path::PathBuf;

use anyhow::{Context, Result};
use foretaste_agents::launch::Launch;
use toml::{Table, Value};

use super::{
    credentials::without_credentials,
    mounts::Mounts,
    user_files::{config_folder, write_for_sandbox},
    watch::fits,
};

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// A setting on each line.
    Lines,
    /// YAML or Python's INI, where a setting goes on in the lines that are indented further.
    Indented,
    Toml,
}

/// One package manager's file of settings.
struct SettingsFile {
    /// Its usual place: in the home directory if it starts with a dot, and otherwise in `~/.config`.
    name: &'static str,
    /// The variables that name another file in its place. What follows a `/` is added to the value.
    moved_by: &'static [&'static str],
    syntax: Syntax,
    /// The top-level keys that are kept, in lower case and with `-` for `_`. Each may hold one `*`.
    keys: &'static str,
}

const NPM_KEYS: &str = "registry @*:registry replace-registry-host strict-ssl ignore-scripts before min-release-age \
                        minimum-release-age engine-strict legacy-peer-deps save-exact save-prefix audit fund";
const PIP_KEYS: &str =
    "index-url extra-index-url find-links no-index trusted-host only-binary require-hashes require-virtualenv";
const UV_KEYS: &str = "index index-url extra-index-url index-strategy find-links no-index allow-insecure-host \
                       native-tls exclude-newer no-build pip";
const YARN_KEYS: &str = "npmregistryserver npmscopes unsafehttpwhitelist enablescripts npmminimalagegate";
const GO_KEYS: &str = "goproxy gonoproxy goprivate gosumdb gonosumdb goinsecure";
const CARGO_KEYS: &str = "source registries registry net alias";
const CONDA_KEYS: &str = "channels default-channels custom-channels channel-alias channel-priority";

const FILES: [SettingsFile; 14] = {
    use Syntax::{Indented, Lines, Toml};
    const fn file(
        name: &'static str,
        moved_by: &'static [&'static str],
        syntax: Syntax,
        keys: &'static str,
    ) -> SettingsFile {
        SettingsFile { name, moved_by, syntax, keys }
    }
    [
        file(".npmrc", &["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"], Lines, NPM_KEYS),
        file("pnpm/rc", &[], Lines, NPM_KEYS),
        file(".yarnrc", &[], Lines, NPM_KEYS),
        file(".yarnrc.yml", &[], Indented, YARN_KEYS),
        file(".bunfig.toml", &[], Toml, "install"),
        file("pip/pip.conf", &["PIP_CONFIG_FILE"], Indented, PIP_KEYS),
        file(".pip/pip.conf", &[], Indented, PIP_KEYS),
        file("uv/uv.toml", &["UV_CONFIG_FILE"], Toml, UV_KEYS),
        file(".condarc", &["CONDARC"], Indented, CONDA_KEYS),
        file(".cargo/config.toml", &["CARGO_HOME/config.toml"], Toml, CARGO_KEYS),
        file(".cargo/config", &["CARGO_HOME/config"], Toml, CARGO_KEYS),
        file("go/env", &["GOENV"], Lines, GO_KEYS),
        file(".gemrc", &[], Indented, "sources"),
        file(".bundle/config", &["BUNDLE_USER_CONFIG"], Indented, "bundle-mirror--*"),
    ]
};

/// The variables that do the work of those keys, in upper case. Each may hold one `*`.
const VARIABLES: &str = "NPM_CONFIG_REGISTRY NPM_CONFIG_@*:REGISTRY NPM_CONFIG_IGNORE_SCRIPTS YARN_REGISTRY \
                         YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY BUN_CONFIG_REGISTRY PIP_INDEX_URL \
                         PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL \
                         CARGO_REGISTRIES_*_INDEX CARGO_REGISTRY_DEFAULT GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB";

/// The keys, below those that are kept, that hold a credential or fetch one. First in TOML, then in Yarn's YAML.
const TOML_CREDENTIALS: [&str; 6] =
    ["token", "secret-key", "username", "password", "credential-provider", "global-credential-providers"];
const YAML_CREDENTIALS: [&str; 2] = ["npmauth", "npmalwaysauth"];

/// Gives the sandbox each file that the user has, in its usual place.
pub fn expose(launch: &Launch, mounts: &mut Mounts) -> Result<()> {
    for file in &FILES {
        let folder = if file.name.starts_with('.') { launch.home.clone() } else { config_folder(launch) };
        let usual = folder.join(file.name);
        let source = file.moved_to(launch).unwrap_or_else(|| usual.clone());
        if !source.is_file() {
            continue;
        }
        let text = foretaste_fs::read_text(&source)?.unwrap_or_default();
        let kept = file.filter(&text).with_context(|| format!("cannot read {}: it is not TOML", source.display()))?;
        mounts.substitute(&usual, write_for_sandbox(launch, &file.name.replace('/', "-"), kept)?);
    }
    Ok(())
}

/// The user's variables that choose a registry, without their credentials.
pub fn variables(launch: &Launch) -> Vec<(String, String)> {
    let listed = launch.vars.iter().filter(|(name, _)| is_listed(VARIABLES, &name.to_uppercase()));
    listed.map(|(name, value)| (name.clone(), without_credentials(value))).collect()
}

fn is_listed(patterns: &str, name: &str) -> bool {
    patterns.split_whitespace().any(|pattern| fits(pattern, name))
}

impl SettingsFile {
    /// A relative path would start in the project, and is passed over.
    fn moved_to(&self, launch: &Launch) -> Option<PathBuf> {
        let path = |written: &&str| match written.split_once('/') {
            Some((variable, name)) => Some(PathBuf::from(launch.var(variable)?).join(name)),
            None => Some(PathBuf::from(launch.var(written)?)),
        };
        self.moved_by.iter().find_map(path).filter(|path| path.is_absolute())
    }

    fn keeps(&self, key: &str) -> bool {
        is_listed(self.keys, &key.to_lowercase().replace('_', "-"))
    }

    /// What the sandbox may see of `text`. The parser's own error is not passed on, since it quotes the file.
    fn filter(&self, text: &str) -> Option<String> {
        if self.syntax != Syntax::Toml {
            return Some(self.filter_lines(text));
        }
        let mut table: Table = text.parse().ok()?;
        table.retain(|key, _| self.keeps(key));
        table.iter_mut().for_each(|(_, value)| remove_credentials(value));
        toml::to_string(&table).ok()
    }

    fn filter_lines(&self, text: &str) -> String {
        let mut kept = String::new();
        // The indentation of the setting that is being read, and whether it is kept.
        let mut setting: Option<(usize, bool)> = None;
        // The indentation of a credential within it, whose value may go on in further lines.
        let mut credential: Option<usize> = None;
        for line in text.lines().map(without_comment).filter(|line| !line.trim().is_empty()) {
            let content = line.trim_start();
            let indent = line.len() - content.len();
            if credential.is_some_and(|start| indent > start) {
                continue;
            }
            let goes_on = |start| self.syntax == Syntax::Indented && (indent > start || content.starts_with("- "));
            let is_kept = match setting {
                Some((start, is_kept)) if goes_on(start) => is_kept,
                _ if content.starts_with('[') && content.ends_with(']') => {
                    setting = None;
                    true
                }
                _ => setting.insert((indent, self.keeps(self.key_of(content)))).1,
            };
            let is_credential = YAML_CREDENTIALS.iter().any(|key| content.to_lowercase().contains(key));
            credential = is_credential.then_some(indent);
            if is_kept && !is_credential {
                kept += &without_credentials(line);
                kept.push('\n');
            }
        }
        kept
    }

    fn key_of<'a>(&self, line: &'a str) -> &'a str {
        let ends_key = |c: char| c.is_whitespace() || "=\"'".contains(c) || c == ':' && self.syntax == Syntax::Indented;
        line.trim_start_matches(['"', '\'', ':']).split(ends_key).next().unwrap_or_default()
    }
}

/// People keep old tokens in comments.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(['#', ';']).map(|(at, _)| at);
    let start = marks.find(|&at| at == 0 || line[..at].ends_with(char::is_whitespace));
    line[..start.unwrap_or(line.len())].trim_end()
}

fn remove_credentials(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_credentials(text),
        Value::Array(values) => values.iter_mut().for_each(remove_credentials),
        Value::Table(table) => {
            // A table of such a name is a registry that happens to be called so.
            table.retain(|key, value| value.is_table() || !TOML_CREDENTIALS.contains(&key));
            table.iter_mut().for_each(|(_, value)| remove_credentials(value));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filtered(name: &str, text: &str) -> String {
        FILES.iter().find(|file| file.name == name).unwrap().filter(text).unwrap()
    }

    #[test]
    fn files_of_lines_keep_their_registries_and_lose_their_tokens() {
        for (name, text, kept) in [
            (
                ".npmrc",
                "registry=https://r.example/ ; SECRET\r\n  _auth=SECRET\r\n//r.example/:_authToken=SECRET\r\n\
                 #registry=SECRET\r\n@auth:registry = https://a:SECRET@s.example/\r\nignore-scripts=true",
                "registry=https://r.example/\n@auth:registry = https://s.example/\nignore-scripts=true\n",
            ),
            (
                ".yarnrc",
                "\"@a:registry\" \"https://r.example\"\n_auth SECRET",
                "\"@a:registry\" \"https://r.example\"\n",
            ),
            (
                ".yarnrc.yml",
                "npmAuthToken: SECRET\nnpmScopes:\n  auth:\n    npmAuthToken: >\n      SECRET\n    \
                 npmRegistryServer: https://r.example\nnpmRegistries:\n  //r.example:\n    other: SECRET",
                "npmScopes:\n  auth:\n    npmRegistryServer: https://r.example\n",
            ),
            (
                "pip/pip.conf",
                "[global]\n  proxy = SECRET\n  index_url:https://r.example\n[install]\nextra-index-url =\n  \
                 https://SECRET@s.example\nclient-cert =\n  SECRET",
                "[global]\n  index_url:https://r.example\n[install]\nextra-index-url =\n  https://s.example\n",
            ),
            ("go/env", "GOPROXY=https://a:SECRET@r.example,off\nGOAUTH=SECRET", "GOPROXY=https://r.example,off\n"),
            (".gemrc", "---\n:sources:\n- https://SECRET@r.example\n:key: SECRET", ":sources:\n- https://r.example\n"),
            (
                ".bundle/config",
                "BUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: \"https://r.example\"\nBUNDLE_R__EXAMPLE: \"a:SECRET\"",
                "BUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: \"https://r.example\"\n",
            ),
        ] {
            assert_eq!(filtered(name, text), kept);
        }
    }

    #[test]
    fn no_order_or_indentation_of_an_npmrc_lets_a_token_through() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut lines = [
            "registry=https://ada:SECRET@r.example/",
            "@acme:registry = \"https://s.example/?key=SECRET\"",
            "//r.example/:_authToken=SECRET",
            "//r.example/:_password=\"SECRET\"",
            "_auth = SECRET",
            "; registry=SECRET",
            "ignore-scripts=true # SECRET",
        ];
        for _ in 0..200 {
            random.shuffle(&mut lines);
            let text =
                lines.map(|line| " ".repeat(random.usize(..4)) + line + ["\n", "\r\n", "\n\n"][random.usize(..3)]);
            let kept = filtered(".npmrc", &text.concat());
            assert!(!kept.contains("SECRET") && kept.lines().count() == 3, "{kept}");
        }
    }

    #[test]
    fn toml_keeps_its_registries_and_loses_its_tokens() {
        for (name, text, kept) in [
            (
                ".cargo/config.toml",
                "env.KEY = 'SECRET'\nregistry.token = 'SECRET'\nregistries.token = { index = 'https://r.example', token = 'SECRET' }",
                "registry = {}\nregistries.token.index = 'https://r.example'",
            ),
            ("uv/uv.toml", "[[index]]\nurl = 'https://a:SECRET@r.example'", "index = [{ url = 'https://r.example' }]"),
            (
                ".bunfig.toml",
                "[install.scopes]\na = { url = 'https://r.example', username = 'SECRET', password = 'SECRET' }",
                "install.scopes.a.url = 'https://r.example'",
            ),
        ] {
            assert_eq!(filtered(name, text).parse::<Table>().unwrap(), kept.parse::<Table>().unwrap());
        }
    }
}

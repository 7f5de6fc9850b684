//! The configuration file, as the user writes it.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Error, Result, anyhow};
use foretaste_fs::{Dirs, paths};
use serde::Deserialize;
use toml::Spanned;

use super::profile::{Action, Profile};
use crate::{
    finding::kind::{FindingKind, Subject},
    scanner::models::{self, ModelChoice},
};

const VERSION: u32 = 1;

/// The longest deadline, in seconds. An installed hook's time-out leaves room for it.
const MAX_DEADLINE_SECONDS: u64 = 120;

/// The user's profiles, and where each applies.
#[derive(Clone, Debug)]
pub struct Config {
    profiles: BTreeMap<String, Profile>,
    directories: Vec<(PathBuf, String)>,
    usual: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<Spanned<u32>>,
    profile: Option<Spanned<String>>,
    notify: Option<bool>,
    #[serde(default)]
    directories: BTreeMap<Spanned<String>, Spanned<String>>,
    #[serde(default)]
    profiles: BTreeMap<String, WrittenProfile>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenProfile {
    extends: Option<Spanned<String>>,
    rules: Option<Action>,
    ingest: Option<Action>,
    models: Vec<Spanned<String>>,
    deadline: Option<Spanned<u64>>,
    hosts: Vec<Spanned<String>>,
    default_hosts: Option<bool>,
    private_addresses: Vec<Spanned<String>>,
    other_hosts: Option<Spanned<Action>>,
    calls: Option<Spanned<Action>>,
    kinds: BTreeMap<Spanned<String>, Spanned<Action>>,
}

/// A mistake, and the bytes of the file that hold it.
type Mistake = (Range<usize>, Error);

impl Config {
    /// Reads the user's configuration. Without a file, there are the built-in profiles.
    pub fn load(dirs: &Dirs) -> Result<Self> {
        let path = dirs.config_file();
        let text = foretaste_fs::read_text(&path)?.unwrap_or_default();
        Self::parse(&text, &dirs.config)
            .map_err(|(span, error)| foretaste_fs::error_at(&path, &text, span.start, error))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let written: Written =
            toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), anyhow!("{}", error.message())))?;
        if let Some(version) = written.version.filter(|version| *version.get_ref() != VERSION) {
            return Err((version.span(), anyhow!("this Foretaste reads version {VERSION} only: update it")));
        }
        let built_in = Profile::BUILT_IN.into_iter().filter_map(Profile::built_in);
        let mut profiles: BTreeMap<_, _> = built_in.map(|profile| (profile.name.clone(), profile)).collect();
        for (name, profile) in written.profiles {
            profiles.insert(name.clone(), profile.resolve(name, folder)?);
        }
        for profile in profiles.values_mut() {
            profile.notify = written.notify.unwrap_or(profile.notify);
        }
        let mut config = Self { profiles, directories: Vec::new(), usual: "default".to_owned() };
        if let Some(name) = written.profile {
            config.usual = at(&name, |name| config.named(name))?.name;
        }
        for (directory, name) in written.directories {
            let absolute = |text: &str| {
                let path = Some(paths::expand_home(text)).filter(|path| path.is_absolute());
                path.context("a directory is a full path, or starts with ~/")
            };
            config.directories.push((at(&directory, absolute)?, at(&name, |name| config.named(name))?.name));
        }
        Ok(config)
    }

    /// The profile called `name`; or else that of the closest listed directory around `directory`;
    /// or else the usual one.
    pub fn profile(&self, name: Option<&str>, directory: &Path) -> Result<Profile> {
        let by_directory = || {
            let directory = paths::real(directory);
            let listed = self.directories.iter().map(|(listed, name)| (paths::real(listed), name));
            let around = listed.filter(|(listed, _)| directory.starts_with(listed));
            around.max_by_key(|(listed, _)| listed.as_os_str().len()).map(|(_, name)| name.as_str())
        };
        self.named(name.or_else(by_directory).unwrap_or(&self.usual))
    }

    fn named(&self, name: &str) -> Result<Profile> {
        self.profiles.get(name).cloned().with_context(|| {
            let names: Vec<_> = self.profiles.keys().map(String::as_str).collect();
            format!("there is no profile called `{name}`: choose from {}", names.join(", "))
        })
    }
}

impl WrittenProfile {
    fn resolve(self, name: String, folder: &Path) -> Result<Profile, Mistake> {
        let built_in = |name: &str| Profile::built_in(name).context("a profile extends audit, default or strict");
        let base = match &self.extends {
            Some(base) => at(base, built_in)?,
            None => Profile::built_in(&name).unwrap_or_default(),
        };
        let deadline = match self.deadline {
            Some(seconds) if !(1..=MAX_DEADLINE_SECONDS).contains(seconds.get_ref()) => {
                return Err((seconds.span(), anyhow!("the deadline is from 1 to {MAX_DEADLINE_SECONDS} seconds")));
            }
            Some(seconds) => Duration::from_secs(*seconds.get_ref()),
            None => base.deadline,
        };
        // A path is taken from the configuration's folder, never from the agent's.
        let model = |text: &str| {
            let mut choice: ModelChoice = text.parse()?;
            if models::is_path(&choice.model) {
                choice.model = folder.join(paths::expand_home(&choice.model)).display().to_string();
            }
            Ok(choice)
        };
        Ok(Profile {
            name,
            rules: self.rules.unwrap_or(base.rules),
            ingest: self.ingest.unwrap_or(base.ingest),
            models: each(&self.models, model)?,
            deadline,
            hosts: each(&self.hosts, str::parse)?,
            default_hosts: self.default_hosts.unwrap_or(base.default_hosts),
            private_addresses: each(&self.private_addresses, str::parse)?,
            other_hosts: self.other_hosts.as_ref().map_or(Ok(base.other_hosts), without_redact)?,
            calls: self.calls.as_ref().map_or(Ok(base.calls), without_redact)?,
            kinds: actions_by_kind(&self.kinds)?,
            ..base
        })
    }
}

/// The action for something that is no passage, and so cannot be redacted.
fn without_redact(action: &Spanned<Action>) -> Result<Action, Mistake> {
    match *action.get_ref() {
        Action::Redact => Err((action.span(), anyhow!("only text can be redacted: choose `log`, `ask` or `block`"))),
        other => Ok(other),
    }
}

fn actions_by_kind(
    written: &BTreeMap<Spanned<String>, Spanned<Action>>,
) -> Result<BTreeMap<FindingKind, Action>, Mistake> {
    let mut actions = BTreeMap::new();
    for (name, action) in written {
        let kind = at(name, configurable_kind)?;
        let is_text = kind.subject() == Subject::Passage || kind == FindingKind::Unread;
        actions.insert(kind, if is_text { *action.get_ref() } else { without_redact(action)? });
    }
    Ok(actions)
}

/// The kind called `name`. Media is not among them, since it always passes.
fn configurable_kind(name: &str) -> Result<FindingKind> {
    let kinds = || FindingKind::all().filter(|&kind| kind != FindingKind::Media);
    kinds().find(|kind| kind.name() == name).with_context(|| {
        let names: Vec<_> = kinds().map(FindingKind::name).collect();
        format!("`{name}` is not a kind of finding that takes an action: choose from {}", names.join(", "))
    })
}

fn at<T>(value: &Spanned<String>, read: impl FnOnce(&str) -> Result<T>) -> Result<T, Mistake> {
    read(value.get_ref()).map_err(|error| (value.span(), error))
}

fn each<T>(values: &[Spanned<String>], read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>, Mistake> {
    values.iter().map(|value| at(value, &read)).collect()
}

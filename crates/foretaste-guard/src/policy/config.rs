//! The configuration files, as the user and the machine's administrator write them.
//!
//! A misspelt key that was passed over would leave the user less guarded than they think. So every
//! mistake is an error that names its line, which is why values are read with their spans.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Error, Result, anyhow};
use foretaste::Channel;
use foretaste_finding::{FindingKind, Subject};
use foretaste_fs::{Dirs, paths};
use serde::{Deserialize, de::DeserializeOwned};
use toml::Spanned;

use super::{
    action::Action,
    floor::{EntrySort, Floor},
    profile::Profile,
    sandbox::SandboxSettings,
};
use crate::scanner::models::{self, ModelChoice};

const VERSION: u32 = 1;

/// The longest deadline, in seconds. An installed hook's time-out leaves room for it.
const MAX_DEADLINE_SECONDS: u64 = 120;

/// The user's profiles, and where each applies.
#[derive(Clone, Debug)]
pub struct Config {
    /// The built-in profiles and the user's, by name.
    profiles: BTreeMap<String, Profile>,
    /// Directories, each with the name of the profile for sessions inside it.
    directories: Vec<(PathBuf, String)>,
    /// The name of the profile for all other sessions.
    fallback: String,
    /// The machine's floor, to which every profile is raised.
    floor: Option<Floor>,
}

/// The file. `docs/configuration.md` explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    version: Option<Spanned<u32>>,
    profile: Option<Spanned<String>>,
    notify: Option<bool>,
    #[serde(default)]
    directories: BTreeMap<Spanned<String>, Spanned<String>>,
    #[serde(default)]
    profiles: BTreeMap<String, ProfileTable>,
}

/// A `[profiles.NAME]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProfileTable {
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
    sandbox: SandboxSettings,
}

/// The machine's file. `docs/teams.md` explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ManagedFile {
    version: Option<Spanned<u32>>,
    floor: Option<FloorTable>,
}

/// Its `[floor]` table, which has those keys of a profile that can be a limit.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FloorTable {
    extends: Option<Spanned<String>>,
    rules: Option<Action>,
    ingest: Option<Action>,
    calls: Option<Spanned<Action>>,
    other_hosts: Option<Spanned<Action>>,
    kinds: BTreeMap<Spanned<String>, Spanned<Action>>,
    models: Vec<Spanned<String>>,
    hosts: Vec<Spanned<String>>,
    default_hosts: Option<bool>,
    private_addresses: Vec<Spanned<String>>,
    user_may_allow: Vec<EntrySort>,
}

/// A mistake, and the bytes of the file that hold it.
type Mistake = (Range<usize>, Error);

impl Config {
    /// Reads the user's configuration and the machine's. Without files, there are the built-in profiles.
    pub fn load(dirs: &Dirs) -> Result<Self> {
        let config = read_file(&dirs.config_file(), |written| Self::resolve(written, &dirs.config))?;
        Ok(Self { floor: load_floor(dirs)?, ..config })
    }

    fn resolve(written: ConfigFile, folder: &Path) -> Result<Self, Mistake> {
        check_version(written.version)?;
        let built_in = Profile::BUILT_IN.into_iter().filter_map(Profile::built_in);
        let mut profiles: BTreeMap<_, _> = built_in.map(|profile| (profile.name.clone(), profile)).collect();
        for (name, profile) in written.profiles {
            profiles.insert(name.clone(), profile.resolve(name, folder)?);
        }
        for profile in profiles.values_mut() {
            profile.notify = written.notify.unwrap_or(profile.notify);
        }
        let mut config = Self { profiles, directories: Vec::new(), fallback: "default".to_owned(), floor: None };
        if let Some(name) = written.profile {
            config.fallback = parse_at(&name, |name| config.named(name))?.name;
        }
        for (directory, name) in written.directories {
            let absolute = |text: &str| {
                let path = Some(paths::expand_home(text)).filter(|path| path.is_absolute());
                path.context("a directory is a full path, or starts with ~/")
            };
            config
                .directories
                .push((parse_at(&directory, absolute)?, parse_at(&name, |name| config.named(name))?.name));
        }
        Ok(config)
    }

    /// The profile called `name`; or else that of the closest listed directory around `directory`;
    /// or else the one that the file names for all. It is raised to the floor.
    pub fn profile(&self, name: Option<&str>, directory: &Path) -> Result<Profile> {
        let profile = self.named(name.or_else(|| self.name_for_directory(directory)).unwrap_or(&self.fallback))?;
        Ok(match &self.floor {
            Some(floor) => profile.raised_to(floor),
            None => profile,
        })
    }

    fn name_for_directory(&self, directory: &Path) -> Option<&str> {
        let directory = paths::real(directory);
        let listed = self.directories.iter().map(|(listed, name)| (paths::real(listed), name.as_str()));
        let around = listed.filter(|(listed, _)| directory.starts_with(listed));
        let (_, name) = around.max_by_key(|(listed, _)| listed.components().count())?;
        Some(name)
    }

    fn named(&self, name: &str) -> Result<Profile> {
        self.profiles.get(name).cloned().with_context(|| {
            let names: Vec<_> = self.profiles.keys().map(String::as_str).collect();
            format!("there is no profile called `{name}`: choose from {}", names.join(", "))
        })
    }
}

impl ProfileTable {
    fn resolve(self, name: String, folder: &Path) -> Result<Profile, Mistake> {
        let built_in = |name: &str| Profile::built_in(name).context("a profile extends audit, default or strict");
        let base = match &self.extends {
            Some(base) => parse_at(base, built_in)?,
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
            models: parse_each(&self.models, model)?,
            deadline,
            hosts: parse_each(&self.hosts, str::parse)?,
            default_hosts: self.default_hosts.unwrap_or(base.default_hosts),
            private_addresses: parse_each(&self.private_addresses, str::parse)?,
            other_hosts: self.other_hosts.as_ref().map_or(Ok(base.other_hosts), without_redact)?,
            calls: self.calls.as_ref().map_or(Ok(base.calls), without_redact)?,
            kinds: actions_by_kind(&self.kinds)?,
            sandbox: self.sandbox,
            ..base
        })
    }
}

/// The machine's floor, if it has one. A file that cannot be read is an error, and never the lack of a floor.
pub(crate) fn load_floor(dirs: &Dirs) -> Result<Option<Floor>> {
    read_file(&dirs.managed_config_file(), |written: ManagedFile| {
        check_version(written.version)?;
        written.floor.map(|floor| floor.resolve(dirs)).transpose()
    })
}

impl FloorTable {
    fn resolve(self, dirs: &Dirs) -> Result<Floor, Mistake> {
        // A model's bare name, and `~`, would each lead to a folder that the user fills.
        let managed_model = |text: &str| {
            let mut choice: ModelChoice = text.parse()?;
            if choice.model != models::EMBEDDED {
                choice.model = dirs.managed.join(&choice.model).display().to_string();
            }
            Ok(choice)
        };
        let models = parse_each(&self.models, managed_model)?;
        let as_profile = ProfileTable {
            extends: self.extends,
            rules: self.rules,
            ingest: self.ingest,
            calls: self.calls,
            other_hosts: self.other_hosts,
            kinds: self.kinds,
            hosts: self.hosts,
            default_hosts: self.default_hosts,
            private_addresses: self.private_addresses,
            ..ProfileTable::default()
        };
        let least = as_profile.resolve("default".to_owned(), &dirs.managed)?;
        let on_each_channel =
            |kind| [Channel::Rules, Channel::Ingest].map(|channel| least.action_for_kind(kind, channel));
        Ok(Floor {
            file: dirs.managed_config_file(),
            least_actions: FindingKind::all().map(|kind| (kind, on_each_channel(kind))).collect(),
            rules: least.rules,
            ingest: least.ingest,
            calls: least.calls,
            other_hosts: least.other_hosts,
            kinds: least.kinds,
            user_may_allow: self.user_may_allow,
            models,
            deadline: least.deadline,
            hosts: least.hosts,
            default_hosts: least.default_hosts,
            private_addresses: least.private_addresses,
        })
    }
}

/// What `resolve` makes of the file at `path`. A missing file counts as an empty one.
fn read_file<W: DeserializeOwned, T>(path: &Path, resolve: impl FnOnce(W) -> Result<T, Mistake>) -> Result<T> {
    let text = foretaste_fs::read_text(path)?.unwrap_or_default();
    let written =
        toml::from_str(&text).map_err(|error| (error.span().unwrap_or_default(), anyhow!("{}", error.message())));
    written.and_then(resolve).map_err(|(span, error)| foretaste_fs::error_at(path, &text, span.start, error))
}

fn check_version(written: Option<Spanned<u32>>) -> Result<(), Mistake> {
    match written.filter(|version| *version.get_ref() != VERSION) {
        Some(version) => Err((version.span(), anyhow!("this Foretaste reads version {VERSION} only: update it"))),
        None => Ok(()),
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
        let kind = parse_at(name, configurable_kind)?;
        if kind == FindingKind::Secret && matches!(action.get_ref(), Action::Ask | Action::Block) {
            return Err((action.span(), anyhow!("a secret is masked or it is not: choose `redact` or `log`")));
        }
        let is_text = matches!(kind.subject(), Subject::Passage | Subject::Secret) || kind == FindingKind::Unread;
        actions.insert(kind, if is_text { *action.get_ref() } else { without_redact(action)? });
    }
    Ok(actions)
}

/// The kind called `name`. Those that are only ever reported are not among them.
fn configurable_kind(name: &str) -> Result<FindingKind> {
    let kinds = || FindingKind::all().filter(|kind| !matches!(kind, FindingKind::Media | FindingKind::LostPassage));
    kinds().find(|kind| kind.name() == name).with_context(|| {
        let names: Vec<_> = kinds().map(FindingKind::name).collect();
        format!("`{name}` is not a kind of finding that takes an action: choose from {}", names.join(", "))
    })
}

/// Reads `value`, and blames its place in the file for an error.
fn parse_at<T>(value: &Spanned<String>, read: impl FnOnce(&str) -> Result<T>) -> Result<T, Mistake> {
    read(value.get_ref()).map_err(|error| (value.span(), error))
}

fn parse_each<T>(values: &[Spanned<String>], read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>, Mistake> {
    values.iter().map(|value| parse_at(value, &read)).collect()
}

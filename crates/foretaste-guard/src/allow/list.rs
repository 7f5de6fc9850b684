//! The allow list's file: reading it, and editing it without disturbing what the user wrote.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use foretaste_finding::id::parse_id;
use foretaste_fs::Dirs;
use serde::Deserialize;
use toml_edit::DocumentMut;

const VERSION: u32 = 1;

/// What a new list starts with.
const NEW_FILE: &str = "# Findings that Foretaste lets through, as `id = \"note\"`.\nversion = 1\n";

/// Finding ids, each with the user's note.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AllowList {
    notes: BTreeMap<String, String>,
}

/// The file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AllowFile {
    version: Option<u32>,
    #[serde(default)]
    allowed: BTreeMap<Id, String>,
}

/// An id that is checked while the file is parsed, so that an error names its line.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Id(String);

impl TryFrom<String> for Id {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        parse_id(&text).map(Self)
    }
}

impl AllowList {
    /// The user's own list, which is empty until they allow something.
    pub fn user(dirs: &Dirs) -> Result<Self> {
        let path = dirs.allow_file();
        Self::parse(&foretaste_fs::read_text(&path)?.unwrap_or_default(), &path)
    }

    /// The list in a file that the caller named. It must exist, but may be empty.
    pub fn named(path: &Path) -> Result<Self> {
        let Some(text) = foretaste_fs::read_text(path)? else { bail!("there is no allow list at {}", path.display()) };
        Self::parse(&text, path)
    }

    /// The user's own list, joined with the one in `named` if that is given.
    pub fn load(dirs: &Dirs, named: Option<&Path>) -> Result<Self> {
        let mut list = Self::user(dirs)?;
        if let Some(path) = named {
            list.notes.extend(Self::named(path)?.notes);
        }
        Ok(list)
    }

    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        let stored: AllowFile = toml::from_str(text).map_err(|error| {
            foretaste_fs::error_at(path, text, error.span().unwrap_or_default().start, error.message())
        })?;
        let version = stored.version.unwrap_or(VERSION);
        ensure!(version == VERSION, "the allow list {} is version {version}: update Foretaste", path.display());
        Ok(Self { notes: stored.allowed.into_iter().map(|(id, note)| (id.0, note)).collect() })
    }

    /// Whether the finding with this id is allowed.
    pub fn contains(&self, id: &str) -> bool {
        self.notes.contains_key(id)
    }

    /// Whether nothing is allowed.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    /// Each id with its note, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.notes.iter().map(|(id, note)| (id.as_str(), note.as_str()))
    }

    /// Adds `id` to the list at `path`, making it if need be. Says whether the id is new to it.
    pub fn add(path: &Path, id: &str, note: &str) -> Result<bool> {
        Ok(Self::add_all(path, &[(id, note)])? == 1)
    }

    /// Adds each id with its note to the list at `path`, making it if need be. An id that is there keeps its note.
    /// Says how many are new to it.
    pub fn add_all(path: &Path, entries: &[(&str, &str)]) -> Result<usize> {
        let ids: Vec<_> = entries.iter().map(|(id, _)| parse_id(id)).collect::<Result<_>>()?;
        let mut added = 0;
        Self::edit(path, |list, allowed| {
            for (id, (_, note)) in ids.iter().zip(entries) {
                if !list.contains(id) && !allowed.contains_key(id) {
                    allowed.insert(id, toml_edit::value(*note));
                    added += 1;
                }
            }
            added > 0 || list.is_empty()
        })?;
        Ok(added)
    }

    /// Takes `id` off the list at `path`. Says whether it was there.
    pub fn remove(path: &Path, id: &str) -> Result<bool> {
        let id = parse_id(id)?;
        Self::edit(path, |list, allowed| {
            let keys: Vec<_> = allowed.iter().map(|(key, _)| key.to_owned()).collect();
            for key in keys.iter().filter(|key| key.trim().eq_ignore_ascii_case(&id)) {
                allowed.remove(key);
            }
            list.contains(&id)
        })
    }

    /// Edits the file in place, so that the user's comments survive.
    fn edit(path: &Path, change: impl FnOnce(&Self, &mut dyn toml_edit::TableLike) -> bool) -> Result<bool> {
        foretaste_fs::update(path, |text| {
            let text = text.filter(|text| !text.trim().is_empty()).unwrap_or(NEW_FILE);
            let list = Self::parse(text, path)?;
            let mut document: DocumentMut = text.parse()?;
            let allowed = document.entry("allowed").or_insert_with(toml_edit::table);
            let changed = change(&list, allowed.as_table_like_mut().context("`allowed` is not a table")?);
            Ok(changed.then(|| foretaste_fs::with_line_ends_of(text, document.to_string())))
        })
    }
}
